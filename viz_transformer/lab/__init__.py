"""The training lab. A `plan` is a folder; `jobs` starts a `worker` process on it, and the page reads its snapshots.

Training has a process of its own so that the page, and other visitors, never wait for it.
"""
