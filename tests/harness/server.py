"""`planharden serve` as a process, with a cleared environment, against the fakes."""

import json
import re
import subprocess
import sys
import time
import urllib.error
import urllib.request
from urllib.parse import urlsplit

from tests.isolation import child_environment


def app_environment(github, model, folder, **more):
    settings = {
        "GITHUB_APP_ID": str(github.app_id),
        "GITHUB_PRIVATE_KEY": github.private_key,
        "GITHUB_WEBHOOK_SECRET": github.webhook_secret,
        "GITHUB_API_URL": github.api_url,
        "GITHUB_SERVER_URL": github.server_url,
        "ANTHROPIC_API_KEY": model.api_key,
        "ANTHROPIC_BASE_URL": model.url,
        "PLANHARDEN_DEBOUNCE_SECONDS": "0",
        "PLANHARDEN_WRITES_PER_MINUTE": "1000000",
        "PLANHARDEN_DATA_DIR": str(folder / "data"),
    }
    return child_environment(folder, **(settings | more))


def eventually(condition, seconds=60):
    """The limit only keeps a broken test from hanging."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
    return result


def finished(pull):
    return any(run.head_sha == pull.head and run.status == "completed" for run in pull.check_runs)


class Server:
    def __init__(self, github, model, folder, quiet=False, **more):
        self.quiet = quiet
        self.folder = folder
        folder.mkdir(exist_ok=True)
        self.environment = app_environment(github, model, folder, **more)
        self.log_path = folder / "server.log"
        self.port = 0

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()
        if not self.quiet:
            print(self.log_path.read_text())

    def start(self):
        starts = len(self._addresses())
        with self.log_path.open("a") as log:
            command = [sys.executable, "-m", "planharden", "serve", "--port", str(self.port)]
            self.process = subprocess.Popen(command, env=self.environment, cwd=self.folder, stdout=log, stderr=log)
        eventually(lambda: len(self._addresses()) > starts or self.process.poll() is not None)
        assert self.process.poll() is None, self.log_path.read_text()
        # The setup page's, if the server has no credentials.
        self.link = self._addresses()[-1]
        self.port = urlsplit(self.link).port
        self.url = f"http://127.0.0.1:{self.port}"
        self.webhook = f"{self.url}/webhook"

    def _addresses(self):
        log = self.log_path.read_text() if self.log_path.exists() else ""
        return re.findall(r'(?:"webhook": "|, open )(http://[^"\s]+)["\n]', log)

    def deliver(self, delivery):
        request = urllib.request.Request(self.webhook, delivery.body, delivery.headers)
        try:
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
                return response.status
        except urllib.error.HTTPError as refusal:
            with refusal:
                return refusal.code

    def kill(self):
        self.process.kill()
        self.process.wait()

    def logged(self, event):
        lines = self.log_path.read_text().split("\n")[:-1] if self.log_path.exists() else []
        return [
            entry for entry in (json.loads(line) for line in lines if line.startswith("{")) if entry["event"] == event
        ]
