"""What the setup page asks, and what is wrong with the answers."""

import ipaddress
import re
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import parse_qsl, urlsplit

_OWN_PAGE = re.compile(r"https?://[^/]+(?:/[^/]+)*?(/(?:setup|dashboard|healthz|readyz|metrics))(?:[/?#].*)?")
_SHOWN = ("public_url", "server_url", "owner", "workspace")
_GITHUB = re.compile(r"(.+\.)?(github|ghe)\.com")


@dataclass(frozen=True)
class Answers:
    public_url: str = ""
    server_url: str = ""
    owner: str = ""
    may_commit: bool = False
    workspace: str = ""
    forget_key: bool = False
    key: str = field(default="", repr=False)
    token: str = field(default="", repr=False)

    @classmethod
    def of(cls, body: bytes) -> "Answers":
        given = {name: value.strip() for name, value in parse_qsl(body.decode(errors="replace"))}
        return cls(
            public_url=_address(given.get("public_url", "")).removesuffix("/webhook"),
            server_url=_address(given.get("server_url", "")).removesuffix("/api/v3") or "https://github.com",
            owner=given.get("owner", "").removeprefix("@"),
            may_commit="may_commit" in given,
            workspace=given.get("workspace", ""),
            forget_key="forget_key" in given,
            key=given.get("key", ""),
            token=given.get("token", ""),
        )

    def to_show(self) -> "Answers":
        """Without the key, even if it was pasted into another field."""
        emptied: dict[str, Any] = dict.fromkeys(("key", "token", *self.holding_a_key()), "")
        return replace(self, **emptied)

    def holding_a_key(self) -> list[str]:
        return [name for name in _SHOWN if "sk-ant-" in getattr(self, name)]


def mistakes(answers: Answers, is_server_fixed: bool) -> dict[str, str]:
    """By the name of the field."""
    found, server_url = {}, answers.server_url
    if not is_server_fixed and (not _is_address(server_url) or urlsplit(server_url).path):
        found["server_url"] = "Give the address of the server alone, such as https://github.example.com."
    if wrong := _wrong_with(answers.public_url, "" if found else server_url):
        found["public_url"] = wrong
    if not re.fullmatch(r"([A-Za-z0-9][\w-]{0,38})?", answers.owner, re.ASCII):
        found["owner"] = "Give the organisation's name as it stands in its address, such as acme."
    return found | dict.fromkeys(answers.holding_a_key(), "This held a model key, which has a field of its own.")


def _wrong_with(public_url: str, server_url: str) -> str:
    if page := _OWN_PAGE.fullmatch(public_url):
        return f"This is one of the server's pages. End the address before {page[1]}."
    if not _is_address(public_url):
        return "Give an address such as https://planharden.example.com."
    parts = urlsplit(public_url.lower())
    if parts.netloc == urlsplit(server_url.lower()).netloc or _GITHUB.fullmatch(parts.hostname or ""):
        return "This is GitHub's address. Give the one at which planharden runs."
    if server_url and out_of_reach(public_url, server_url):
        return "GitHub cannot reach this address, which is your own machine's. Use a tunnel's."
    if is_private_to(public_url, server_url):
        return "GitHub cannot reach this address, which is on a private network. Use a tunnel's."
    return ""


def _address(typed: str) -> str:
    """A mistyped scheme is left as it is, to be refused."""
    has_scheme = "://" in typed or re.match(r"https?[:/]", typed)
    return (typed if has_scheme or not typed else f"https://{typed}").rstrip("/")


def _is_address(url: str) -> bool:
    try:
        is_plain = re.fullmatch(r"https?://([\w-]+(\.[\w-]+)*\.?|\[[\w.:]+\])(:\d+)?(/[\w.~-]+)*", url, re.ASCII)
        return bool(is_plain and urlsplit(url).hostname) and urlsplit(url).port != 0
    except ValueError:
        return False


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
    return address.is_loopback or address.is_unspecified


def out_of_reach(url: str, server_url: str) -> bool:
    return is_loopback(url) and not is_loopback(server_url)


def is_private_to(url: str, server_url: str) -> bool:
    """Only for GitHub's own cloud: an Enterprise Server may be on the same network."""
    if not re.fullmatch(r"github\.com|.+\.ghe\.com", urlsplit(server_url).hostname or ""):
        return False
    host = urlsplit(url).hostname or ""
    try:
        return not ipaddress.ip_address(host).is_global
    except ValueError:
        return "." not in host or host.endswith((".local", ".internal", ".home.arpa"))
