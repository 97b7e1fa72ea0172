"""Finds critics/, templates/ and app.yml, inside the wheel or at the top of a checkout, and loads the templates."""

from collections.abc import Callable
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

_PACKAGE = Path(__file__).parent
_ROOT = _PACKAGE / "packaged" if (_PACKAGE / "packaged").is_dir() else _PACKAGE.parents[1]

CRITICS = _ROOT / "critics"
TEMPLATES = _ROOT / "templates"
MANIFEST = _ROOT / "app.yml"
# Only a checkout has these.
CASES = _ROOT / "tests" / "evals"


def templates_in(folder: str, escape: Callable[[object], object] | None = None) -> Environment:
    """Every value goes through `escape`. Macros then return Markup, by which it can tell what is escaped already."""
    return Environment(
        loader=FileSystemLoader(TEMPLATES / folder),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        autoescape=escape is not None,
        finalize=escape,
    )
