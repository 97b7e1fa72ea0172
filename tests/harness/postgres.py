"""A Postgres server of the test's own, on a loopback port."""

import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

from tests.isolation import child_environment

MISSING = "Postgres is not installed, so several workers were not tested."


def programs():
    """Debian keeps the server's programs off the PATH."""
    found = [*sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")), shutil.which("initdb")]
    return next((Path(path).resolve().parent for path in reversed(found) if path), None)


class Postgres:
    def __init__(self, durable=False):
        self._durable = durable

    def __enter__(self):
        # Postgres refuses to run as root, and pytest's folders are closed to other users.
        self._user = "nobody" if os.geteuid() == 0 else None
        self._folder = Path(tempfile.mkdtemp(prefix="planharden-postgres-"))
        if self._user:
            shutil.chown(self._folder, self._user)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self._port = free.getsockname()[1]
        self.password = "dummy-database-password"
        self.url = f"postgresql://test:{self.password}@127.0.0.1:{self._port}/postgres"
        self._run("initdb", "--no-sync", "--auth=trust", "--username=test", "--encoding=UTF8", "data")
        self.start()
        return self

    def __exit__(self, *_):
        if (self._folder / "data/postmaster.pid").exists():
            self.stop()
        shutil.rmtree(self._folder)

    def start(self):
        options = f"-h 127.0.0.1 -p {self._port} -k '' -c fsync={self._durable}"
        self._run("pg_ctl", "start", "--wait", "-D", "data", "-l", "log", "-o", options)

    def stop(self):
        self._run("pg_ctl", "stop", "--wait", "-D", "data", "-m", "fast")

    def _run(self, program, *arguments):
        environment = child_environment(self._folder)
        command = [programs() / program, *arguments]
        subprocess.run(command, cwd=self._folder, env=environment, user=self._user, capture_output=True, check=True)
