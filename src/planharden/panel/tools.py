"""The read-only tools that critics are given, and the files that no tool or prompt may show."""

import re
from typing import Any

_SECRET_NAME = re.compile(
    r"""
      \.env(rc)?([._-].*)? | .*\.env | \.dev\.vars(\..*)? | \.flaskenv
    | .*\.(pem|key|p8|p12|pfx|pkcs12|ppk|jks|keystore|crt|cer|der|gpg|pgp|asc|kdbx?|keychain(-db)?|keytab|ovpn)
    | .*\.(tfstate(\..*)?|tfvars(\.json)?|kubeconfig|secrets?|publishsettings)
    | id_(rsa|dsa|ecdsa|ed25519)([_-][^.]*)?
    | \.(npmrc|yarnrc(\.yml)?|pypirc|netrc|pgpass|my\.cnf|htpasswd|git-credentials|dockercfg|s3cfg|boto|terraformrc)
    | _netrc | kubeconfig | \.vault[_-](token|pass.*) | \.\w*_history | wp-config\.php
    | (auth|token|local\.settings)\.json | (key|keystore|signing)\.properties
    | (.*[._-])?(secrets?|credentials?)([._-].*)?\.(json|ya?ml|toml|ini|cfg|conf|xml|properties|csv|enc)
    | \.?(secrets?|credentials?)(\.txt)? | .*(service[_-]?account|adminsdk).*\.json
    """,
    re.VERBOSE | re.DOTALL,
)
# Copies of a secret file are as secret as the file.
_BACKUP = re.compile(r"(\.(bak|backup|old|orig|save)|~)$")
_STAND_INS = frozenset({"example", "sample", "template", "tmpl", "dist"})
_SECRET_FOLDERS = frozenset({".git", ".ssh", ".aws", ".azure", ".gnupg", ".kube", ".secrets", ".env", ".envs"})
# These may be a package that handles secrets, so only what is not code or prose is withheld there.
_SUSPECT_FOLDERS = frozenset({"secrets", "credentials"})
_DATA_NAME = re.compile(r"[^.]*|.*\.(json|ya?ml|toml|ini|cfg|conf|xml|properties|csv|txt|enc)", re.DOTALL)


def _tool(name: str, description: str, **fields: tuple[str, str]) -> dict[str, Any]:
    properties = {field: {"type": kind, "description": said} for field, (kind, said) in fields.items()}
    schema = {"type": "object", "properties": properties, "required": list(fields), "additionalProperties": False}
    return {"name": name, "description": description, "strict": True, "input_schema": schema}


REPOSITORY_TOOLS: tuple[dict[str, Any], ...] = (
    _tool(
        "list_files",
        "Lists the files and folders directly in one folder of the repository, with each folder's number of files.",
        folder=("string", "The path from the repository's root. An empty string is the root."),
        start=("integer", "The first entry to show. Use 1 unless an earlier result gave another number."),
    ),
    _tool(
        "search",
        "Finds lines in the repository that hold a piece of text, in any letter case, as path:line: text. "
        "It does not search file names, binary files or files that may hold secrets.",
        text=("string", "Literal text on one line, such as a function's name. It is not a regular expression."),
        folder=("string", "The folder or file to search in. An empty string is the whole repository."),
    ),
    _tool(
        "read_file",
        "Reads about 6,000 characters of a text file in the repository. Files that the plan has yet to create "
        "are not there, and files that may hold secrets are refused.",
        path=("string", "The path from the repository's root."),
        start_line=("integer", "The first line to show. Lines count from 1."),
    ),
)


def looks_secret(path: str) -> bool:
    """By the path alone. Masking is what catches a credential in any other file."""
    *folders, name = path.lower().split("/")
    if not _STAND_INS.isdisjoint(name.split(".")[1:]):
        return False
    if _SECRET_NAME.fullmatch(_BACKUP.sub("", name)) or not _SECRET_FOLDERS.isdisjoint(folders):
        return True
    holds_secrets = not _SUSPECT_FOLDERS.isdisjoint(folders[-2:]) or folders[-1:] == [".docker"]
    return holds_secrets and bool(_DATA_NAME.fullmatch(name))
