"""Set-up without a browser."""

import html
import re

import httpx

NOTHING = dict.fromkeys(
    ("GITHUB_APP_ID", "GITHUB_PRIVATE_KEY", "GITHUB_WEBHOOK_SECRET", "GITHUB_API_URL", "GITHUB_SERVER_URL"), ""
) | {"ANTHROPIC_API_KEY": ""}


def get(url):
    return httpx.get(url, follow_redirects=True, timeout=60)


def submit(server, github, **changes):
    answers = {"token": server.link.partition("=")[2], "public_url": server.url, "server_url": github.server_url}
    return httpx.post(f"{server.url}/setup", data=answers | changes, follow_redirects=True, timeout=60)


def leave_for_github(confirmation):
    action, manifest = map(html.unescape, re.findall(r'(?:action|value)="([^"]*)"', confirmation.text)[:2])
    return httpx.post(confirmation.url.join(action), data={"manifest": manifest}, follow_redirects=True, timeout=60)


def create_on_github(github, confirmation):
    """Gives the address to which GitHub sends the browser back."""
    offer = leave_for_github(confirmation)
    assert offer.status_code == 200
    created = httpx.post(f"{github.server_url}/settings/apps", data={"state": offer.url.params["state"]})
    return created.headers["location"]
