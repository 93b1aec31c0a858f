"""Where the files that live outside the package are."""

import os
from pathlib import Path

from platformdirs import user_data_path

_PACKAGE = Path(__file__).parent
# A wheel carries app.py, its settings and the samples in `bundled`; a checkout has them at the top.
HOME = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent
SAMPLES = HOME / "sample_models"


def data_folder() -> Path:
    """For the user's saved models and lab runs."""
    return Path(os.environ.get("VIZ_TRANSFORMER_HOME") or user_data_path("viz_transformer", appauthor=False))
