from viz_transformer.ui.runs import _bounded


def test_a_cache_is_bounded_in_bytes_and_keeps_an_oversized_entry_alone():
    made = []

    @_bounded(100, len)
    def block(size):
        made.append(size)
        return bytes(size)

    for size in (40, 41, 40, 42, 41, 500, 500, 42):
        block(size)
    assert made == [40, 41, 42, 41, 500, 42]
