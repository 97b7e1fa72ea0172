"""The files that no tool or prompt may show."""

import re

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


def looks_secret(path: str) -> bool:
    """By the path alone. Masking is what catches a credential in any other file."""
    *folders, name = path.lower().split("/")
    if not _STAND_INS.isdisjoint(name.split(".")[1:]):
        return False
    if _SECRET_NAME.fullmatch(_BACKUP.sub("", name)) or not _SECRET_FOLDERS.isdisjoint(folders):
        return True
    holds_secrets = not _SUSPECT_FOLDERS.isdisjoint(folders[-2:]) or folders[-1:] == [".docker"]
    return holds_secrets and bool(_DATA_NAME.fullmatch(name))
