"""HTML pages. They hold no script and load nothing, and every value in them is escaped."""

import re
from functools import cache

from jinja2 import Environment
from markupsafe import Markup
from starlette.responses import HTMLResponse

from planharden.render import escape, phrases
from planharden.render.causes import explained
from planharden.resources import templates_in
from planharden.text.strings import counted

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


def _finalize(value: object) -> str:
    """Jinja escapes the HTML in what is not Markup."""
    return value if isinstance(value, Markup) else escape.revealed(str(value))


def _with_code(text: str) -> Markup:
    """What stands between backticks is set as code. Nothing else is markup."""
    parts = re.split(r"`([^`\n]+)`", escape.revealed(text))
    return Markup("").join(Markup("<code>{}</code>").format(part) if n % 2 else part for n, part in enumerate(parts))


def _duration(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds < 59.95 else "{} min {} s".format(*divmod(round(seconds), 60))


@cache
def _environment() -> Environment:
    environment = templates_in("pages", _finalize)
    environment.filters.update(counted=counted, dollars=phrases.dollars, duration=_duration, with_code=_with_code)
    environment.globals.update(words=phrases, explained=explained)
    return environment
