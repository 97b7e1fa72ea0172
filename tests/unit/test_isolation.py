"""Outside addresses here are reserved for documentation, and go only to pure functions and mocks."""

import os
import socket
from pathlib import Path
from unittest.mock import Mock
from urllib.parse import urlsplit

import pytest

from tests import isolation

OUTSIDE = "192.0.2.1"


@pytest.mark.parametrize("host", ["127.0.0.1", "127.8.0.1", "::1", "::ffff:127.0.0.1", "LocalHost", b"localhost", None])
def test_loopback_is_local(host):
    assert isolation.is_local_host(host)


@pytest.mark.parametrize(
    "host", [OUTSIDE, f"::ffff:{OUTSIDE}", "2001:db8::1", "127.0.0.1.invalid", b"localhost.invalid", ""]
)
def test_other_hosts_are_not(host):
    assert not isolation.is_local_host(host)


def test_unix_sockets_are_local_and_unknown_families_are_not():
    assert isolation.is_local(socket.AF_UNIX, "app.sock")
    assert not isolation.is_local(socket.AF_UNSPEC, ("127.0.0.1", 80))


@pytest.mark.parametrize("name", isolation.GUARDED)
def test_the_guard_is_installed_and_passes_on_loopback_only(name, monkeypatch):
    owner, _ = isolation.GUARDED[name]
    guard = getattr(owner, name)
    assert guard is isolation.GUARDS[name]
    underlying = Mock()
    monkeypatch.setitem(isolation.UNDERLYING, name, underlying)
    sock = Mock(family=socket.AF_INET)

    def arguments(host):
        return {
            "connect": (sock, (host, 80)),
            "connect_ex": (sock, (host, 80)),
            "sendto": (sock, b"", (host, 80)),
            "getaddrinfo": (host, 80),
            "getnameinfo": ((host, 80), 0),
        }.get(name, (host,))

    with pytest.raises(isolation.NetworkBlocked):
        guard(*arguments(OUTSIDE))
    underlying.assert_not_called()
    assert guard(*arguments("127.0.0.1")) is underlying.return_value
    underlying.assert_called_once_with(*arguments("127.0.0.1"))


def test_credentials_and_proxies_are_removed(monkeypatch, tmp_path):
    names = {"ANTHROPIC_API_KEY", "github_token", "GH_HOST", "AWS_PROFILE", "GOOGLE_CLOUD_PROJECT", "GIT_DIR"}
    names |= {"CLOUD_ML_REGION", "PLANHARDEN_MODEL", "DBOS__VMID", "DATABASE_URL", "https_proxy", "ALL_PROXY"}
    for name in [*names, "UNRELATED"]:
        monkeypatch.setenv(name, "dummy")
    with isolation.isolated(tmp_path):
        left = set(os.environ)
    assert not left & names
    assert "UNRELATED" in left


def test_a_test_starts_in_empty_temporary_folders(tmp_path_factory):
    for folder in (Path.home(), Path.cwd()):
        assert folder.is_relative_to(tmp_path_factory.getbasetemp())
        assert not list(folder.iterdir())
    assert all(Path(os.environ[name]).is_relative_to(Path.home()) for name in isolation.XDG_FOLDERS)


def test_a_child_inherits_nothing_and_its_proxy_is_closed(monkeypatch, tmp_path):
    monkeypatch.setenv("UNRELATED", "dummy")
    environment = isolation.child_environment(tmp_path, PORT=8000)
    assert "UNRELATED" not in environment
    assert (environment["HOME"], environment["PORT"]) == (str(tmp_path), "8000")
    assert environment["http_proxy"] == environment["HTTPS_PROXY"]
    proxy = urlsplit(environment["HTTPS_PROXY"])
    with pytest.raises((ConnectionRefusedError, TimeoutError)):
        socket.create_connection((proxy.hostname, proxy.port), timeout=1)
