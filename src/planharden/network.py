"""Proxies and private CAs. Every HTTP client, and git, reads them from the environment, so they are mended there."""

import ipaddress
import os
import re
import ssl
from collections.abc import Iterable, MutableMapping
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from planharden.errors import InputError

_PROXIES = ("https_proxy", "http_proxy", "all_proxy")
_SCHEMES = ("http", "https", "socks5", "socks5h")
_HOST = re.compile(r"(\w+://)?[\w.*-]+(:\d+)?/?", re.ASCII)


def mend_environment(environment: MutableMapping[str, str], addresses: Iterable[str]) -> None:
    """`addresses` are those that will be called. Raises InputError at a variable with which no client can be built."""
    hosts = [urlsplit(address).hostname or "" for address in addresses]
    for name in [name for name in environment if name.lower() == "no_proxy"]:
        entries = re.split(r"[,\s]+", environment[name])
        environment[name] = ",".join(dict.fromkeys(each for entry in entries for each in _exempted(entry, hosts)))
    proxies = _proxies(environment)
    for kind, name in proxies.items():
        if _is_a_proxy(environment[name]):
            continue
        if kind != "all_proxy" or len(proxies) < len(_PROXIES):
            # Its value may hold a password.
            raise InputError(f"{name} must be a proxy's address that starts with http://, https:// or socks5://.")
        # The other two leave it nothing to do, but clients would refuse it.
        environment[name.lower()] = ""
    _check_certificates(environment)


def why_unreachable(error: BaseException | None, environment: MutableMapping[str, str] = os.environ) -> str:
    """The likely cause of a failed connection, with its remedy. Empty if neither a certificate nor a proxy is one."""
    while error:
        if isinstance(error, ssl.SSLCertVerificationError):
            return (
                f"its certificate was refused: {error.verify_message.rstrip('.')}. "
                "If a private CA signed it, set SSL_CERT_FILE to a bundle that includes that CA"
            )
        error = error.__cause__ or error.__context__
    names = " and ".join(_proxies(environment).values())
    return f"a proxy is set, so check {names}, or name the host in NO_PROXY" if names else ""


def _proxies(environment: MutableMapping[str, str]) -> dict[str, str]:
    """The variable that counts for each kind. Lower case wins, even if it is empty."""
    names = {kind: kind if kind in environment else kind.upper() for kind in _PROXIES}
    return {kind: name for kind, name in names.items() if environment.get(name)}


def _is_a_proxy(address: str) -> bool:
    try:
        parts = urlsplit(address if "://" in address else f"http://{address}")
        return parts.scheme in _SCHEMES and bool(parts.hostname) and parts.port != 0 and address.isprintable()
    except ValueError:
        return False


def _exempted(entry: str, hosts: list[str]) -> list[str]:
    """httpx matches no range and raises at an IPv6 one, so a range is given as those of our hosts that lie in it."""
    try:
        network = ipaddress.ip_network(entry.strip("[]"), strict=False)
    except ValueError:
        return [entry] if _HOST.fullmatch(entry) else []
    if network.num_addresses == 1:
        return [str(network.network_address).partition("%")[0]]
    kept = [entry] if network.version == 4 else []
    for host in hosts:
        with suppress(ValueError):
            kept += [host] if ipaddress.ip_address(host) in network else []
    return kept


def _check_certificates(environment: MutableMapping[str, str]) -> None:
    if bundle := environment.get("SSL_CERT_FILE"):
        try:
            ssl.create_default_context(cafile=bundle)
        except OSError:
            raise InputError(f"SSL_CERT_FILE must name a readable file of PEM certificates; {bundle} is not.") from None
        # git runs in another folder.
        environment["SSL_CERT_FILE"] = str(Path(bundle).absolute())
