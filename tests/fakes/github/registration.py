"""The pages on which a person creates the App from a manifest, and installs it."""

import html
import json
import re
import secrets
from urllib.parse import parse_qsl, urlencode

from .wire import Response

FIELDS = {
    *("url", "name", "description", "hook_attributes", "redirect_url", "callback_urls", "setup_url"),
    *("setup_on_update", "public", "default_events", "default_permissions", "request_oauth_on_install"),
}


class Registration:
    def __init__(self, github):
        self.github = github
        self.owner, self.manifest, self.code = None, None, None
        self.gives_secret = True
        # Enterprise Server 3.18 has neither sub_issues nor issue_dependencies.
        self.unknown_events = set()
        self.created = []

    def answer(self, request):
        """None for a request that is for none of these pages."""
        form = dict(parse_qsl(request.body.decode()))
        new = re.fullmatch(r"(?:/organizations/([\w-]+))?/settings/apps/new", request.path)
        if new and request.method == "POST":
            return self._offer(new[1], json.loads(form["manifest"]), request.query.get("state", ""))
        if (request.method, request.path) == ("POST", "/settings/apps"):
            return self._create(form["state"], form.get("name") or self.manifest["name"])
        if request.path == f"/apps/{self.github.slug}/installations/new":
            return self._install(request.method == "POST")
        return Response(204) if request.path == "/favicon.ico" else None

    def _offer(self, owner, manifest, state):
        if set(manifest) - FIELDS or not manifest.get("url") or len(manifest.get("name", "")) > 34:
            return _page("<h1>Invalid GitHub App configuration</h1>", 422)
        if unknown := sorted(self.unknown_events.intersection(manifest["default_events"])):
            reason = f"Default events unsupported: {', '.join(unknown)}"
            return _page(f"<h1>Invalid GitHub App configuration</h1><p>{reason}</p>", 422)
        self.owner, self.manifest = owner, manifest
        fields = f'<input type="hidden" name="state" value="{html.escape(state)}">'
        fields += f'<label>GitHub App name <input name="name" value="{html.escape(manifest["name"])}"></label>'
        return _page(f'<form method="post" action="/settings/apps">{fields}<button>Create GitHub App</button></form>')

    def _create(self, state, name):
        if name in self.created:
            return _page("<h1>Name is already taken</h1>", 422)
        self.created.append(name)
        github, manifest, self.code = self.github, self.manifest, secrets.token_hex(20)
        github.slug, github.permissions = name, dict(manifest["default_permissions"])
        github.events = {*manifest["default_events"], "check_run", "check_suite"}
        github.webhook_secret = secrets.token_hex(20) if self.gives_secret else ""
        github.installations.clear()
        github.deliver_to(manifest["hook_attributes"]["url"])
        back = f"{manifest['redirect_url']}?{urlencode({'code': self.code, 'state': state})}"
        return Response(302, headers={"location": back})

    def _install(self, clicked):
        if clicked:
            self.github.installations.add(self.github.installation_id)
        return _page("<h1>Installed</h1>" if clicked else '<form method="post"><button>Install</button></form>')


def _page(body, status=200):
    return Response(status, f"<!doctype html>{body}".encode(), {"content-type": "text/html; charset=utf-8"})
