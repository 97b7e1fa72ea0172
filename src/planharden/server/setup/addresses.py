"""Whether GitHub can be expected to reach an address."""

import ipaddress
import re
from urllib.parse import urlsplit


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
