"""What the setup page asks, and what is wrong with the answers."""

import ipaddress
import re
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, urlsplit

from pydantic import SecretStr

from planharden import wiring
from planharden.ports.model import ModelError
from planharden.settings import Settings


@dataclass(frozen=True)
class Answers:
    public_url: str = ""
    server_url: str = ""
    owner: str = ""
    may_commit: bool = False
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
            key=given.get("key", ""),
            token=given.get("token", ""),
        )


async def mistakes(answers: Answers, settings: Settings) -> dict[str, str]:
    """By the name of the field."""
    found = {}
    if not _is_address(answers.server_url) or urlsplit(answers.server_url).path:
        found["server_url"] = "Give the address of the server alone, such as https://github.example.com."
    if not _is_address(answers.public_url):
        found["public_url"] = "Give an address such as https://planharden.example.com."
    elif "server_url" not in found and out_of_reach(answers.public_url, answers.server_url):
        found["public_url"] = "GitHub cannot reach this address, which is your own machine's. Use a tunnel's."
    elif "server_url" not in found and is_private_to(answers.public_url, answers.server_url):
        found["public_url"] = "GitHub cannot reach this address, which is on a private network. Use a tunnel's."
    if not re.fullmatch(r"([A-Za-z0-9][\w-]{0,38})?", answers.owner, re.ASCII):
        found["owner"] = "Give the organisation's name as it stands in its address, such as acme."
    if answers.key and not await _is_accepted(answers.key, settings):
        found["key"] = "The model service did not accept this key."
    return found


async def _is_accepted(key: str, settings: Settings) -> bool:
    """A service that cannot be reached now says nothing against the key."""
    if not re.fullmatch(r"[!-~]+", key):
        return False
    model = wiring.LazyModel(settings.model_copy(update={"anthropic_api_key": SecretStr(key)}))
    try:
        await model.probe(settings.planharden_model)
    except ModelError as error:
        return error.kind != "bad-key"
    finally:
        await model.close()
    return True


def _address(typed: str) -> str:
    return (typed if "://" in typed or not typed else f"https://{typed}").rstrip("/")


def _is_address(url: str) -> bool:
    try:
        is_plain = re.fullmatch(r"https?://[\w.:\[\]-]+(/[\w./~-]*)?", url, re.ASCII)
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
