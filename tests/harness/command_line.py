"""The command line in this process, inside a scratch git checkout."""

import asyncio
import io
import json
import subprocess
from dataclasses import dataclass

from planharden.cli.main import run
from tests.isolation import child_environment


@dataclass
class Result:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def report(self):
        [report] = self.json["reports"]
        return report

    @property
    def refusal(self):
        """Bad input ends with status 2 and one line."""
        assert (self.status, self.out, self.err.count("\n")) == (2, "", 1), self
        return self.err


class CommandLine:
    def __init__(self, model, folders, monkeypatch, capsys):
        self.root = folders.mktemp("checkout")
        self.home = folders.mktemp("home")
        self._monkeypatch = monkeypatch
        self._capsys = capsys
        self.git("init", "-q", "-b", "main")
        monkeypatch.chdir(self.root)
        self.set(ANTHROPIC_API_KEY=model.api_key, ANTHROPIC_BASE_URL=model.url, PLANHARDEN_DATA_DIR=str(self.home))

    def set(self, **variables):
        for name, value in variables.items():
            self._monkeypatch.setenv(name, value)

    def sign_in(self, github, login="maintainer"):
        self.set(
            GITHUB_TOKEN=github.user_token(login), GITHUB_API_URL=github.api_url, GITHUB_SERVER_URL=github.server_url
        )

    def write(self, files):
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def git(self, *arguments, stdin=None):
        identity = ["-c", "user.name=maintainer", "-c", "user.email=maintainer@example.com"]
        environment = child_environment(self.home)
        command = ["git", *identity, *arguments]
        return subprocess.run(command, cwd=self.root, env=environment, input=stdin, check=True, capture_output=True)

    def commit(self, files):
        self.write(files)
        self.git("add", "-A")
        self.git("commit", "-q", "-m", "Change files")

    async def in_a_thread(self, *arguments):
        """For a test that has an event loop already."""
        return await asyncio.to_thread(self, *arguments)

    def __call__(self, *arguments, stdin=""):
        self._monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        self._capsys.readouterr()
        status = run(list(arguments))
        return Result(status, *self._capsys.readouterr())
