"""The App as GitHub knows it: creating it from app.yml, and reading back what it was given."""

import secrets
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote, urlsplit

import yaml

from planharden import resources
from planharden.github.api import Api, open_api

# Enterprise Server may lack them, and one event that GitHub does not know has it refuse the whole manifest.
OPTIONAL_EVENTS = ("sub_issues", "issue_dependencies")


@dataclass(frozen=True)
class Created:
    id: str
    name: str
    install_url: str
    events: tuple[str, ...]
    private_key: str = field(repr=False)
    webhook_secret: str = field(repr=False)
    # False if GitHub chose no secret, and has yet to be told ours.
    has_secret: bool


def wanted() -> dict[str, Any]:
    return dict(yaml.safe_load(resources.MANIFEST.read_text(encoding="utf-8")))


def manifest(public_url: str, redirect_url: str, suffix: str, may_commit: bool) -> dict[str, Any]:
    base = wanted()
    return base | {
        # A name is unique across GitHub, and has at most 34 characters.
        "name": f"{base['name']}-{suffix}"[:34].rstrip("-"),
        "url": public_url,
        "hook_attributes": {"url": f"{public_url}/webhook", "active": True},
        "redirect_url": redirect_url,
        "default_permissions": base["default_permissions"] | ({"contents": "write"} if may_commit else {}),
    }


def without_optional_events(manifest: dict[str, Any]) -> dict[str, Any]:
    return manifest | {"default_events": [each for each in manifest["default_events"] if each not in OPTIONAL_EVENTS]}


def creation_url(server_url: str, owner: str, state: str) -> str:
    return f"{server_url}{f'/organizations/{owner}' if owner else ''}/settings/apps/new?state={state}"


def api_url_of(server_url: str) -> str:
    parts = urlsplit(server_url)
    in_the_cloud = parts.netloc == "github.com" or parts.netloc.endswith(".ghe.com")
    return f"{parts.scheme}://api.{parts.netloc}" if in_the_cloud else f"{server_url}/api/v3"


async def convert(api_url: str, code: str) -> Created:
    """GitHub gives the App's secrets once, for a code that lasts an hour."""
    async with open_api(api_url) as api:
        app = await api.write("POST", f"/app-manifests/{quote(code, safe='')}/conversions", {}, 201)
    secret = app.get("webhook_secret")
    return Created(
        id=str(app["id"]),
        name=app["name"],
        install_url=f"{app['html_url']}/installations/new",
        events=tuple(app.get("events") or ()),
        private_key=app["pem"],
        webhook_secret=secret or secrets.token_hex(32),
        has_secret=bool(secret),
    )


async def set_webhook_secret(api: Api, secret: str) -> None:
    await api.write("PATCH", "/app/hook/config", {"secret": secret}, 200)
