"""A pytest plugin that keeps every test off the network and away from the machine's credentials.

The socket guard covers Python code in this process. Subprocesses need `child_environment`.
"""

import atexit
import contextlib
import functools
import ipaddress
import os
import socket

import pytest

REMOVED_PREFIXES = (
    *("ANTHROPIC_", "OPENAI_", "AZURE_OPENAI_", "GITHUB_", "GH_", "AWS_", "GOOGLE_", "CLOUD_ML_"),
    *("PLANHARDEN_", "DBOS", "GIT_"),
)
XDG_FOLDERS = {
    "XDG_CONFIG_HOME": ".config",
    "XDG_CACHE_HOME": ".cache",
    "XDG_DATA_HOME": ".local/share",
    "XDG_STATE_HOME": ".local/state",
    "XDG_RUNTIME_DIR": ".run",
}


def _is_proxy(name):
    return name.upper().endswith("_PROXY")


def is_removed(name):
    # Settings are read in any letter case.
    return name.upper().startswith(REMOVED_PREFIXES) or name.upper() == "DATABASE_URL" or _is_proxy(name)


@functools.cache
def _closed_port():
    """Bound but never listening, so it refuses connections and no other process can take it."""
    holder = socket.socket()
    holder.bind(("127.0.0.1", 0))
    atexit.register(holder.close)
    return holder.getsockname()[1]


def child_environment(home, **extra) -> dict:
    """An environment built from nothing, in which a client that honours proxies reaches loopback only."""
    proxy = f"http://127.0.0.1:{_closed_port()}"
    proxies = {"HTTP_PROXY": proxy, "HTTPS_PROXY": proxy, "NO_PROXY": "127.0.0.1,localhost"}
    return {
        "PATH": os.environ.get("PATH", os.defpath),
        "HOME": str(home),
        "LANG": "C.UTF-8",
        "GIT_CONFIG_NOSYSTEM": "1",
        **proxies,
        # curl, and so git, ignores the upper-case HTTP_PROXY.
        **{name.lower(): value for name, value in proxies.items()},
        **{name: str(value) for name, value in extra.items()},
    }


class NetworkBlocked(RuntimeError):
    """Not an OSError, which clients would take for an outage and retry."""


def is_local_host(host):
    if isinstance(host, bytes):
        host = host.decode(errors="replace")
    if host is None or host.lower() == "localhost":
        return True
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return False
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


def is_local(family, address):
    if family in (socket.AF_INET, socket.AF_INET6):
        return is_local_host(address[0])
    return family == socket.AF_UNIX


# For each guarded call: where it lives, and whether its arguments stay on this machine.
GUARDED = {
    "connect": (socket.socket, lambda sock, address: is_local(sock.family, address)),
    "connect_ex": (socket.socket, lambda sock, address: is_local(sock.family, address)),
    "sendto": (socket.socket, lambda sock, *rest: is_local(sock.family, rest[-1])),
    "getaddrinfo": (socket, lambda host, *_, **__: is_local_host(host)),
    "gethostbyname": (socket, is_local_host),
    "gethostbyname_ex": (socket, is_local_host),
    "gethostbyaddr": (socket, is_local_host),
    "getnameinfo": (socket, lambda address, _: is_local_host(address[0])),
}
UNDERLYING = {name: getattr(owner, name) for name, (owner, _) in GUARDED.items()}


def _guard(name, allowed):
    def guarded(*args, **kwargs):
        if not allowed(*args, **kwargs):
            raise NetworkBlocked(f"Tests may reach loopback only, but {name} was given {args or kwargs}.")
        return UNDERLYING[name](*args, **kwargs)

    return guarded


GUARDS = {name: _guard(name, allowed) for name, (_, allowed) in GUARDED.items()}


@contextlib.contextmanager
def isolated(folder):
    home, current = folder / "home", folder / "current"
    home.mkdir()
    current.mkdir()
    # Not the `monkeypatch` fixture, whose `undo()` in a test would lift the guard.
    with pytest.MonkeyPatch.context() as patch:
        for name in list(filter(is_removed, os.environ)):
            patch.delenv(name)
        patch.setenv("HOME", str(home))
        for name, path in XDG_FOLDERS.items():
            patch.setenv(name, str(home / path))
        patch.chdir(current)
        for name, (owner, _) in GUARDED.items():
            patch.setattr(owner, name, GUARDS[name])
        yield


@pytest.fixture(autouse=True, scope="session")
def _isolated_run(tmp_path_factory):
    """Fixtures with a wider scope than one test are set up outside `_isolated_test`."""
    with isolated(tmp_path_factory.mktemp("isolated")):
        yield


@pytest.fixture(autouse=True)
def _isolated_test(tmp_path_factory):
    with isolated(tmp_path_factory.mktemp("isolated")):
        yield
