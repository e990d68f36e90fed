"""Where the app's own files are, and the user's."""

import os
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).resolve().parents[1]
# Inside the package once installed, beside it in a checkout.
APP_FOLDER = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parent
ASSETS = APP_FOLDER / "assets"


def data_folder() -> Path:
    folder = os.environ.get("NCD_DATA_DIR") or platformdirs.user_data_dir("ncd-curator")
    return Path(folder).resolve()
