"""Everything between the engine and the pages: the shell, the player, files and text."""

from pathlib import Path

_HERE = Path(__file__).parent

# The folder with app.py and pages/: inside this package in a wheel, beside it in a checkout.
SITE = _HERE / "site" if (_HERE / "site").is_dir() else _HERE.parent
