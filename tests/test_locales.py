import re
from pathlib import Path

import viz_transformer
from viz_transformer.locales import wording


def gaps(language):
    sections = wording(language).items()
    return {(name, key): set(re.findall(r"\{(\w+)", text)) for name, texts in sections for key, text in texts.items()}


def test_both_languages_have_the_same_phrases_and_gaps():
    assert gaps("zh") == gaps("en")


def test_every_phrase_that_the_code_asks_for_exists():
    package = Path(viz_transformer.__file__).parent
    python, script = ("".join(p.read_text("utf-8") for p in package.rglob(kind)) for kind in ("*.py", "*.js"))
    asked = {("errors", key) for key in re.findall(r'InputError\(\s*"(\w+)"', python)}
    asked |= set(re.findall(r'(?:words\(|say\(language, )"(\w+)\.(\w+)"', python))
    asked |= {("viewer", key) for key in re.findall(r"words\.(\w+)", script)}
    assert len(asked) > 80
    assert asked <= set(gaps("en"))
