"""How every folder of templates/ is loaded."""

from collections.abc import Callable

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from planharden import resources


def templates_in(folder: str, escape: Callable[[object], object] | None = None) -> Environment:
    """Every value goes through `escape`. Macros then return Markup, by which it can tell what is escaped already."""
    return Environment(
        loader=FileSystemLoader(resources.TEMPLATES / folder),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        autoescape=escape is not None,
        finalize=escape,
    )
