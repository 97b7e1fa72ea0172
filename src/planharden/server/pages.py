"""HTML pages. They hold no script and load nothing, and every value in them is escaped."""

from functools import cache

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup
from starlette.responses import HTMLResponse

from planharden import resources
from planharden.render import escape, words
from planharden.text import counted

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'",
    # The setup page's address holds its token.
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
}


def page(name: str, status: int = 200, /, **values: object) -> HTMLResponse:
    return HTMLResponse(_environment().get_template(f"{name}.html.j2").render(values), status, _HEADERS)


def notice(status: int, title: str, text: str) -> HTMLResponse:
    return page("notice", status, title=title, text=text)


def _duration(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds < 59.95 else "{} min {} s".format(*divmod(round(seconds), 60))


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(resources.TEMPLATES / "pages"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        autoescape=True,
        finalize=lambda value: value if isinstance(value, Markup) else escape.revealed(str(value)),
    )
    environment.filters.update(counted=counted, dollars=words.dollars, duration=_duration)
    environment.globals.update(words=words)
    return environment
