"""Whether GitHub can be expected to reach an address."""

import ipaddress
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
