"""The fake as tests see it, and the path of one request through it."""

import contextlib
import http.client
import itertools
import re
import secrets
import tempfile
import threading
import time
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

import respx
import yaml

from tests.fakes import loopback

from . import rest
from .auth import Credentials, app_key_pem
from .graphql.language import GraphError
from .records import locked
from .registration import Registration
from .repository import Repository
from .smart_http import GIT_PATH, serve_git
from .traffic import Logged, RequestLog, Trigger, is_write
from .webhooks import Delivery, Webhooks
from .wire import ApiError, as_asgi, as_side_effect, not_found

MANIFEST = Path(__file__).parents[3] / "app.yml"
API_PREFIX = "/api/v3"
PUBLIC_URLS = ("https://api.github.com", "https://github.com")


class FakeGitHub:
    def __init__(self, tmp_path):
        manifest = yaml.safe_load(MANIFEST.read_text(encoding="utf-8"))
        self.github, self.lock = self, threading.RLock()
        Path(tmp_path).mkdir(parents=True, exist_ok=True)
        self.folder = Path(tempfile.mkdtemp(prefix="github-", dir=tmp_path))
        self.api_url, self.server_url = PUBLIC_URLS
        self.app_id, self.client_id, self.installation_id = 271828, "Iv23fakeclient", 31415926
        self.slug = manifest["name"]
        self.private_key, self.webhook_secret = app_key_pem(), secrets.token_hex(20)
        self.permissions = dict(manifest["default_permissions"])
        self.events = {*manifest["default_events"], "check_run", "check_suite"}
        self.repos: dict[str, Repository] = {}
        self.former_names: dict[str, tuple[Repository, int]] = {}
        self.installations = {self.installation_id}
        self.credentials, self.webhooks = Credentials(self), Webhooks(self)
        self.registration, self.hook_url = Registration(self), ""
        # What installations have accepted, where that is less than the App asks for.
        self.accepted, self.suspended = None, False
        self.outbox: list[Delivery] = []
        # Those that were taken from the outbox.
        self.sent: list[Delivery] = []
        self.delivered: list[tuple[Delivery, int]] = []
        self.requests, self.git_requests = RequestLog(), []
        self.unknown: list[tuple[str, str]] = []
        self.git_down = False
        # False acts as an older Enterprise Server, which has neither sub-issues nor dependencies.
        self.has_sub_issues = True
        self._faults, self._write_faults, self._callbacks, self._crashes = [], [], [], []
        # GitHub's ids have outgrown 32 bits.
        self._ids = itertools.count(5_000_000_001)

    @property
    def bot_login(self):
        return f"{self.slug}[bot]"

    @property
    def reads(self):
        return self.requests.reads

    @property
    def writes(self):
        return self.requests.writes

    def find_repo(self, full_name):
        """Git and GraphQL answer to a former name as well."""
        return self.repos.get(full_name.lower()) or self.former_names.get(full_name.lower(), [None])[0]

    def next_id(self):
        return next(self._ids)

    @locked
    def create_repo(self, full_name, files=None, private=True, default_branch="main", installation=None):
        repo = self.repos[full_name.lower()] = Repository(self, full_name, files or {}, private, default_branch)
        repo.installation = installation or self.installation_id
        self.installations.add(repo.installation)
        return repo

    @locked
    def uninstall(self, installation=None):
        installation = installation or self.installation_id
        self.installations.remove(installation)
        self.credentials.expire(installation)
        for repo in self.repos.values():
            repo.installation = None if repo.installation == installation else repo.installation
        self.webhooks.emit("installation", {"action": "deleted", "installation": {"id": installation}})

    @locked
    def user_token(self, login):
        return self.credentials.for_user(login)

    @locked
    def expire_tokens(self):
        """Make every installation token minted so far answer 401."""
        self.credentials.expire()

    @locked
    def take_deliveries(self):
        taken = self.outbox[:]
        self.outbox.clear()
        self.sent += taken
        return taken

    def deliver_to(self, url):
        """POST each later delivery to `url`, in order. None stops that. Earlier ones are not sent."""
        self.webhooks.aim(url)
        self.hook_url = url or self.hook_url

    @locked
    def redeliver(self, delivery):
        """Send a delivery again, under the same X-GitHub-Delivery."""
        self.webhooks.send(delivery)

    def wait_for_deliveries(self, timeout=30):
        self.webhooks.wait(timeout)

    @locked
    def fail(self, method, path_regex, status=502, times=1, after=False, headers=None, message=None, skip=0, kind=None):
        """Answer matching API calls with an error; with `after`, once they have taken effect.

        With `kind`, such as RATE_LIMITED, it is a GraphQL error of that type, and comes with HTTP 200.
        """
        headers = {name.lower(): str(value) for name, value in (headers or {}).items()}
        error = ApiError(status, message or http.client.responses.get(status, "Error"), headers=headers)
        if kind:
            error = GraphError(message or kind, kind, headers)
        times = float("inf") if times is None else times
        self._faults.append(Trigger(method, path_regex, error.response, times, skip, after))

    @locked
    def fail_write(self, number, after=False):
        """Answer 502 to the write that will have this index in `writes`."""
        error = ApiError(502, "Bad Gateway").response
        self._write_faults.append(Trigger("*", "", error, skip=number - len(self.writes), after=after))

    @locked
    def recover(self):
        """Forget the faults that are still to come."""
        self._faults.clear()

    @locked
    def on(self, method, path_regex, callback, skip=0):
        """Call `callback()` once, just before a matching REST call. Under serve() it may block."""
        self._callbacks.append(Trigger(method, path_regex, callback, skip=skip))

    @contextlib.contextmanager
    def serve(self):
        with loopback.serve(as_asgi(self._enterprise)) as url, self._reachable(url + API_PREFIX, url):
            yield self

    @contextlib.contextmanager
    def mock(self):
        """Intercept httpx in this process. A git subprocess is not intercepted, so it needs serve()."""
        with respx.mock(assert_all_called=False) as router, self._reachable(*PUBLIC_URLS):
            router.route(scheme="https", host="api.github.com").mock(side_effect=as_side_effect(self._api))
            router.route(scheme="https", host="github.com").mock(side_effect=as_side_effect(self._web))
            router.route(host="127.0.0.1").pass_through()
            yield self

    @contextlib.contextmanager
    def _reachable(self, api_url, server_url):
        before = self.api_url, self.server_url
        self.api_url, self.server_url = api_url, server_url
        try:
            yield
        finally:
            self.api_url, self.server_url = before
            self.deliver_to(None)
            # The product would take a crash here for an outage and carry on, so the test must hear of it.
            if self._crashes:
                raise self._crashes.pop(0)

    def _enterprise(self, request):
        if request.path == "/api/graphql":
            return self._api(replace(request, path="/graphql"))
        if request.path.startswith(API_PREFIX + "/") and request.path != API_PREFIX + "/graphql":
            return self._api(replace(request, path=request.path.removeprefix(API_PREFIX)))
        return self._web(request)

    def _web(self, request):
        if not GIT_PATH.fullmatch(request.path):
            if page := self.registration.answer(request):
                return page
            self.unknown.append((request.method, request.path))
            return not_found().response
        return self._logged(self.git_requests, request, lambda: serve_git(self, request))

    def _api(self, request):
        request = replace(request, path=self._by_name(request.path))
        return self._logged(self.requests, request, lambda: self._answer(request))

    @locked
    def _by_name(self, path):
        """GitHub's Link headers name a repository by its id."""
        for repo in self.repos.values():
            path = re.sub(rf"^/repositories/{repo.id}(?=/|$)", f"/repos/{repo.full_name}", path)
        return path

    def _logged(self, log, request, answer):
        arrived = time.monotonic()
        try:
            response = answer()
        except Exception as crash:  # noqa: BLE001 - raised again when serve() or mock() ends
            self._crashes.append(crash)
            response = ApiError(500, "Server Error").response
        details = request.query, request.headers, request.body
        log.append(Logged(request.method, unquote(request.path), response.status, arrived, *details))
        return response

    def _answer(self, request):
        call = request.method, unquote(request.path)
        with self.lock:
            callbacks = [trigger.effect for trigger in self._callbacks if trigger.fires(*call)]
        for callback in callbacks:
            callback()
        with self.lock:
            faults = self._faults + (self._write_faults if is_write(*call, request.body) else [])
            fault = next((trigger for trigger in faults if trigger.fires(*call)), None)
            if fault and not fault.after:
                return fault.effect
            response = rest.dispatch(self, request)
            return fault.effect if fault else response
