"""What git is told. Its environment is built from nothing, so no credential or GIT_DIR reaches it by accident."""

import base64
import os
from collections.abc import Mapping

PROXIES = ("http_proxy", "https_proxy", "all_proxy", "no_proxy")
NETWORK = (
    *PROXIES,
    *(name.upper() for name in PROXIES),
    *("SSL_CERT_FILE", "SSL_CERT_DIR", "GIT_SSL_CAINFO", "GIT_SSL_CAPATH"),
)
VARIABLES = {
    # English messages, by which failures are told apart, and letter case beyond ASCII.
    "LC_ALL": "C.UTF-8",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_NO_REPLACE_OBJECTS": "1",
    # No transport at all: a partial clone would otherwise fetch what it lacks, running what its config names.
    "GIT_ALLOW_PROTOCOL": "",
    "GIT_NO_LAZY_FETCH": "1",
}
CONFIG = {
    "core.fsmonitor": "false",
    "core.hooksPath": os.devnull,
    "submodule.recurse": "false",
    "grep.fullName": "false",
    "grep.column": "false",
}
FETCH_CONFIG = {
    "credential.helper": "",
    # git cannot follow redirects on one host only, and it would send the token along.
    "http.followRedirects": "false",
    # Ends a stalled fetch whose parent was killed.
    "http.lowSpeedLimit": "1",
    "http.lowSpeedTime": "60",
    "gc.auto": "0",
    "maintenance.auto": "false",
    # Packs only, so that the size of one folder is the size of the repository.
    "fetch.unpackLimit": "1",
    # What a power cut damages is fetched again.
    "core.fsync": "none",
}


def for_checkout(environment: Mapping[str, str]) -> dict[str, str]:
    """The user's own config is read, for the files that it ignores and the folders that it trusts."""
    return _build(environment, ("HOME", "XDG_CONFIG_HOME"), CONFIG)


def for_cache(environment: Mapping[str, str]) -> dict[str, str]:
    return _bare(_build(environment, (), CONFIG))


def for_fetch(environment: Mapping[str, str], url: str, token: str) -> dict[str, str]:
    config = CONFIG | FETCH_CONFIG
    if token:
        login = base64.b64encode(f"x-access-token:{token}".encode()).decode()
        config[f"http.{url}.extraHeader"] = f"Authorization: Basic {login}"
    variables = _bare(_build(environment, NETWORK, config)) | {"GIT_ALLOW_PROTOCOL": "http:https"}
    # git gives curl its own idea of the bundle, which ignores the variable that the other adapters honour.
    if bundle := environment.get("SSL_CERT_FILE"):
        variables.setdefault("GIT_SSL_CAINFO", bundle)
    elif folder := environment.get("SSL_CERT_DIR"):
        variables.setdefault("GIT_SSL_CAPATH", folder)
    return variables


def _bare(variables: dict[str, str]) -> dict[str, str]:
    # With HOME unset, curl would find the account's .netrc by itself.
    alone = {"HOME": os.devnull, "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    # Naming the folder keeps git from taking a repository above a damaged one for it.
    return variables | alone | {"GIT_DIR": "."}


def _build(environment: Mapping[str, str], passed: tuple[str, ...], config: Mapping[str, str]) -> dict[str, str]:
    variables = {name: environment[name] for name in passed if name in environment} | VARIABLES
    # git starts inside the repository, where a relative entry would find the repository's own programs.
    folders = [folder for folder in environment.get("PATH", "").split(os.pathsep) if folder.startswith(os.sep)]
    variables["PATH"] = os.pathsep.join(folders) or os.defpath
    variables["GIT_CONFIG_COUNT"] = str(len(config))
    for index, (key, value) in enumerate(config.items()):
        variables[f"GIT_CONFIG_KEY_{index}"], variables[f"GIT_CONFIG_VALUE_{index}"] = key, value
    return variables
