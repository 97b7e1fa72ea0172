"""A request that has given the password, and what every page of the dashboard needs."""

import hmac
from dataclasses import dataclass
from datetime import date
from urllib.parse import urlencode

from starlette.requests import Request
from starlette.responses import Response

from planharden.render.escape import printable
from planharden.server.pages import page
from planharden.server.runtime import Engine
from planharden.settings import Settings


@dataclass(frozen=True)
class Visit:
    request: Request
    settings: Settings
    engine: Engine

    @property
    def token(self) -> str:
        """A browser adds the password to another site's form too, but does not let that site read this from ours."""
        secret, password = self.settings.github_webhook_secret, self.settings.planharden_dashboard_password
        key = f"dashboard\0{secret.get_secret_value()}\0{password.get_secret_value()}"
        return hmac.new(key.encode(), b"forms", "sha256").hexdigest()

    def text(self, name: str) -> str:
        return printable(self.request.query_params.get(name, "")).strip()

    def whole(self, name: str) -> int:
        given = self.text(name).removeprefix("#")
        return int(given) if given.isdecimal() and len(given) < 16 else 0

    def day(self, name: str) -> date | None:
        try:
            return date.fromisoformat(self.text(name))
        except ValueError:
            return None

    def link(self, section: str, **changes: object) -> str:
        """This page with some of its choices changed."""
        choices = {**self.request.query_params, **changes}
        return f"?{urlencode({name: value for name, value in choices.items() if value})}#{section}"

    def page(self, name: str, /, **values: object) -> Response:
        server = self.settings.github_server_url
        return page(name, server=server, token=self.token, link=self.link, **values)
