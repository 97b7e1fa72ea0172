"""Takes the App that GitHub has created, stores its secrets, and starts it."""

import hashlib
import hmac
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

import structlog

from planharden import wiring
from planharden.github import registration
from planharden.ports.github import GitHubError
from planharden.server.setup import credentials
from planharden.settings import Settings

log = structlog.get_logger()

Start = Callable[[Settings], Awaitable[None]]


@dataclass(frozen=True)
class Received:
    """GitHub hands an App's secrets out once, so they are held until they are stored and in use."""

    app: registration.Created
    server_url: str
    api_url: str


@dataclass(frozen=True)
class LastPage:
    """What the last page says. It is stored, as that page has the operator restart the server."""

    name: str
    install: str
    lacking_events: list[str]


async def receive(settings: Settings, server_url: str, code: str) -> Received:
    is_told = "github_api_url" in settings.model_fields_set
    api_url = settings.github_api_url if is_told else registration.api_url_of(server_url)
    return Received(await registration.convert(api_url, code), server_url, api_url)


async def put_to_work(settings: Settings, received: Received, token: str, start: Start) -> str:
    """Gives the reason if GitHub could not be told the webhook secret."""
    app = received.app
    credentials.store(
        settings,
        github_app_id=app.id,
        github_private_key=app.private_key,
        github_webhook_secret=app.webhook_secret,
        github_server_url=received.server_url,
        github_api_url=received.api_url,
        setup_token_sha256=_digest(token),
        setup_app_name=app.name,
        setup_install_url=app.install_url,
        setup_lacking_events=" ".join(event for event in registration.OPTIONAL_EVENTS if event not in app.events),
    )
    settings, problem = credentials.with_stored(settings), ""
    secret = settings.github_webhook_secret.get_secret_value()
    # The operator's own GITHUB_WEBHOOK_SECRET wins over the one that GitHub chose.
    if not app.has_secret or secret != app.webhook_secret:
        try:
            async with wiring.github_app(settings).api() as api:
                await registration.set_webhook_secret(api, secret)
        except GitHubError as error:
            problem = str(error)
    await start(settings)
    log.info("set up", install=app.install_url)
    return problem


def last_page_for(settings: Settings, token: str) -> LastPage | None:
    """Only for the link by which the App in use was set up."""
    stored = {} if credentials.names_an_app(settings) else credentials.read_stored(settings)
    if not hmac.compare_digest(stored.get("setup_token_sha256", ""), _digest(token)):
        return None
    return LastPage(stored["setup_app_name"], stored["setup_install_url"], stored["setup_lacking_events"].split())


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
