"""A Postgres server of the tests' own, on a loopback port."""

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
        self.url = f"postgresql://test:{self.password}@127.0.0.1:{self._port}/test"
        self._run("initdb", "--no-sync", "--auth=trust", "--username=test", "--encoding=UTF8", "data")
        self.reset()
        return self

    def __exit__(self, *_):
        if self._is_running():
            self.stop()
        shutil.rmtree(self._folder)

    def _is_running(self):
        return (self._folder / "data/postmaster.pid").exists()

    def reset(self):
        """Leaves the server running, with an empty database at `url` to which nobody is connected."""
        if not self._is_running():
            self.start()
        statements = ("-c", "DROP DATABASE IF EXISTS test WITH (FORCE)", "-c", "CREATE DATABASE test")
        self._run("psql", "-v", "ON_ERROR_STOP=1", *statements, self.url.removesuffix("test") + "postgres")

    def start(self):
        options = f"-h 127.0.0.1 -p {self._port} -k '' -c fsync={self._durable}"
        self._run("pg_ctl", "start", "--wait", "-D", "data", "-l", "log", "-o", options)

    def stop(self):
        self._run("pg_ctl", "stop", "--wait", "-D", "data", "-m", "fast")

    def _run(self, program, *arguments):
        environment = child_environment(self._folder)
        command = [programs() / program, *arguments]
        subprocess.run(command, cwd=self._folder, env=environment, user=self._user, capture_output=True, check=True)
