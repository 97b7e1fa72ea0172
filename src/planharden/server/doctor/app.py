"""For `doctor`: the App's key, what GitHub has granted it, and whether its webhooks arrive."""

import time
from collections import Counter
from collections.abc import Mapping
from typing import Any

import httpx

from planharden import wiring
from planharden.errors import InputError
from planharden.github.api import Api
from planharden.github.deliveries import deliveries_since
from planharden.github.registration import OPTIONAL_EVENTS, wanted
from planharden.ports.github import GitHubError
from planharden.server.doctor.machine import Result
from planharden.server.setup.credentials import missing_credentials, names_an_app
from planharden.server.setup.form import is_private_to, out_of_reach
from planharden.server.webhook import signature_of
from planharden.settings import Settings

_LEVELS = ("", "read", "write", "admin")
# An App that was made before they were asked for goes on working without them.
_LATER_EVENTS = {"merge_group": "a merge queue gets no check", "pull_request_review": "a command in a review waits"}
_LATER_PERMISSIONS = {"merge_queues": _LATER_EVENTS["merge_group"]}
_PAGES_OF_DELIVERIES = 3
_IN_SETTINGS = "in the App's settings on GitHub"
_ANSWERS = {
    0: f"Start the server, and its tunnel or proxy. If its address has changed, change it {_IN_SETTINGS}.",
    401: f"Make the webhook secret {_IN_SETTINGS} the same as the running server's GITHUB_WEBHOOK_SECRET.",
    404: f"The address {_IN_SETTINGS} must lead to this server and end in /webhook.",
    413: "Let the proxy pass bodies of up to 25 MiB.",
    503: "The server could not store the job, or is not running behind its proxy. Look at its log and /readyz.",
}


async def of_the_app(settings: Settings) -> list[Result]:
    try:
        if missing := missing_credentials(settings):
            remedy = "Set them; docs/install.md says where GitHub shows them."
            remedy = remedy if names_an_app(settings) else "Run `planharden serve`, and open the link that it prints."
            return [Result("FAIL", "App", f"Not set: {', '.join(missing)}.", remedy)]
        app = wiring.github_app(settings)
    except InputError as error:
        return [Result("FAIL", "Private key", str(error), f"Generate a private key {_IN_SETTINGS}, and give it whole.")]
    results: list[Result] = []
    try:
        async with app.api() as api:
            known = await api.get("/app")
            results += [Result("ok", "App", f"{known['slug']}, id {known['id']}; its key is accepted"), *_asked(known)]
            installations = await api.pages("/app/installations")
            results += _installations(known, installations) + _unserved(installations, settings)
            results.append(await _webhook(await api.get("/app/hook/config"), settings))
            results.append(await _deliveries(api))
    except GitHubError as error:
        results.append(Result("FAIL", "GitHub", f"{error}.", _remedy(error)))
    return results


def _remedy(error: GitHubError) -> str:
    if "'iat'" in str(error) or "'exp'" in str(error):
        return "Set this machine's clock."
    if error.status in (401, 404):
        return "GITHUB_APP_ID and the private key must be of one App, on the server that GITHUB_API_URL names."
    return "Check the network, and GITHUB_API_URL. For Enterprise Server it ends in /api/v3."


def _asked(known: dict[str, Any]) -> list[Result]:
    where = "under Permissions & events " + _IN_SETTINGS
    permissions = Result("ok", "Permissions", ", ".join(f"{n}: {v}" for n, v in sorted(known["permissions"].items())))
    if lacking := _lacking(known["permissions"]):
        permissions = _lack("Permissions", "Missing:", lacking, f"Grant them {where}.")
    events = Result("ok", "Events", "all that are used")
    if unheard := [event for event in wanted()["default_events"] if event not in known["events"]]:
        found, remedy = f"Not subscribed to: {', '.join(unheard)}.", f"Tick them {where}."
        found += "".join(f" Without {name}, {_LATER_EVENTS[name]}." for name in unheard if name in _LATER_EVENTS)
        if set(unheard).intersection(OPTIONAL_EVENTS):
            found += " A map is not updated when a ticket is linked to it or blocked, but at its next event."
            remedy = f"Tick those that GitHub offers, {where}."
        is_slight = {*OPTIONAL_EVENTS, *_LATER_EVENTS}.issuperset(unheard)
        events = Result("note" if is_slight else "FAIL", "Events", found, remedy)
    return [permissions, events]


def _lacking(granted: Mapping[str, str]) -> dict[str, str]:
    needed = wanted()["default_permissions"].items()
    return {name: level for name, level in needed if _LEVELS.index(granted.get(name, "")) < _LEVELS.index(level)}


def _lack(topic: str, lead: str, lacking: Mapping[str, str], remedy: str) -> Result:
    found = f"{lead} {', '.join(f'{name}: {level}' for name, level in lacking.items())}."
    found += "".join(f" Without {name}, {_LATER_PERMISSIONS[name]}." for name in lacking if name in _LATER_PERMISSIONS)
    return Result("note" if lacking.keys() <= _LATER_PERMISSIONS.keys() else "FAIL", topic, found, remedy)


def _installations(known: dict[str, Any], installations: list[dict[str, Any]]) -> list[Result]:
    if not installations:
        return [Result("FAIL", "Installed", "Nowhere.", f"Open {known['html_url']}/installations/new.")]
    problems, names = [], []
    for each in installations:
        names.append(name := (each.get("account") or {}).get("login", str(each["id"])))
        if each.get("suspended_at"):
            problems.append(Result("FAIL", "Installed", f"{name} has suspended it.", f"Open {each['html_url']}."))
        elif lacking := dict(_lacking(each["permissions"]).items() - _lacking(known["permissions"]).items()):
            remedy = f"An owner must accept them at {each['html_url']}."
            problems.append(_lack("Installed", f"{name} has not accepted", dict(sorted(lacking.items())), remedy))
    return problems or [Result("ok", "Installed", _some(names))]


def _unserved(installations: list[dict[str, Any]], settings: Settings) -> list[Result]:
    allowed = settings.allowed_accounts
    logins = [login for each in installations if (login := (each.get("account") or {}).get("login"))]
    ignored = [login for login in logins if allowed and login.lower() not in allowed]
    if not ignored:
        return []
    found, remedy = f"Not served: {_some(ignored)}.", "Name those to serve in PLANHARDEN_ALLOWED_ACCOUNTS."
    return [Result("FAIL" if ignored == logins else "note", "Accounts", found, remedy)]


def _some(names: list[str]) -> str:
    return ", ".join(names[:10]) + (", and more" if len(names) > 10 else "")


async def _webhook(hook: dict[str, Any], settings: Settings) -> Result:
    """Sends the server a signed ping by its public address."""
    url, secret = hook.get("url") or "", settings.github_webhook_secret.get_secret_value().encode()
    if not url or out_of_reach(url, settings.github_server_url) or is_private_to(url, settings.github_server_url):
        remedy = f"Give a public address, such as a tunnel's, that ends in /webhook, {_IN_SETTINGS}."
        return Result("FAIL", "Webhook", f"GitHub cannot reach {url or 'an empty address'}.", remedy)
    if not hook.get("secret"):
        return Result("FAIL", "Webhook", "GitHub has no secret to sign with.", _ANSWERS[401])
    try:
        async with httpx.AsyncClient(timeout=10) as client:
            headers = {"X-GitHub-Event": "ping", "X-Hub-Signature-256": signature_of(b"{}", secret)}
            answer = await client.post(url, content=b"{}", headers=headers)
    except (httpx.HTTPError, httpx.InvalidURL):
        return Result("FAIL", "Webhook", f"{url} does not answer from this machine.", _ANSWERS[0])
    if (answer.status_code, answer.text) == (200, "Ignored."):
        return Result("ok", "Webhook", f"{url} answers a signed ping")
    status = answer.status_code
    return Result("FAIL", "Webhook", f"{url} answers {status}.", _for_status(404 if status < 400 else status))


async def _deliveries(api: Api) -> Result:
    # GitHub pings a new App before it can have its secret.
    seen = [d for d in (await deliveries_since(api, time.time() - 86400, _PAGES_OF_DELIVERIES))[0] if d.event != "ping"]
    if not seen:
        return Result("note", "Deliveries", "None in the last day. Open a pull request with a plan to get one.")
    arrived, last = {d.guid for d in seen if d.arrived}, {d.guid: d for d in reversed(seen)}
    failed = Counter(delivery.status for guid, delivery in last.items() if guid not in arrived)
    if not failed:
        return Result("ok", "Deliveries", f"the last {len(arrived)} arrived")
    status = failed.most_common(1)[0][0]
    found = f"{failed.total()} of the last {len(last)} failed, mostly with {status or 'no answer'}."
    if seen[0].arrived:
        return Result("note", "Deliveries", f"{found} The newest arrived, and the server asks again for what it needs.")
    return Result("FAIL", "Deliveries", found, _for_status(status))


def _for_status(status: int) -> str:
    return _ANSWERS.get({403: 404, 405: 404}.get(status, status), _ANSWERS[0])
