"""Where the files that live outside the package are."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel carries app.py, its settings and the samples in `bundled`; a checkout has them at the top.
HOME = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent
SAMPLES = HOME / "sample_models"
