"""Finds critics/, templates/ and app.yml: inside the wheel, or at the top of a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
_ROOT = _PACKAGE / "packaged" if (_PACKAGE / "packaged").is_dir() else _PACKAGE.parents[1]

CRITICS = _ROOT / "critics"
TEMPLATES = _ROOT / "templates"
MANIFEST = _ROOT / "app.yml"
# Only a checkout has these.
CASES = _ROOT / "tests" / "evals"
