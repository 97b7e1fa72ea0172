"""Who is calling, and what they may do in a repository."""

import functools
import secrets
import time
from dataclasses import dataclass

import jwt
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from .wire import ApiError, not_found

LEVELS = {"read": 1, "write": 2, "admin": 3}
JWT_SECONDS = 600
TOKEN_SECONDS = 3600


@functools.cache
def app_key():
    return rsa.generate_private_key(public_exponent=65537, key_size=2048)


def app_key_pem():
    """In PKCS #1, the form that GitHub hands out."""
    form = serialization.PrivateFormat.TraditionalOpenSSL
    return app_key().private_bytes(serialization.Encoding.PEM, form, serialization.NoEncryption()).decode()


def covers(permissions, name, level):
    return LEVELS.get(permissions.get(name), 0) >= LEVELS[level]


@dataclass
class Caller:
    kind: str  # anonymous, user, installation or app
    login: str = ""
    permissions: dict[str, str] | None = None
    repository_ids: list[int] | None = None
    expires: float = float("inf")
    installation: int = 0

    def reaches(self, repo):
        if self.kind == "installation":
            chosen = self.repository_ids is None or repo.id in self.repository_ids
            return chosen and repo.installation == self.installation
        return self.kind == "user" and repo.role(self.login) is not None

    def require_sight(self, repo):
        # A private repository is not admitted to exist.
        if repo is None or (repo.private and not self.reaches(repo)):
            raise not_found()

    def require(self, repo, name, level):
        if level == "read" and not repo.private:
            return
        if self.kind == "anonymous":
            raise ApiError(401, "Requires authentication")
        if self.kind != "installation":
            return
        # A token loses what the installation loses, but gains nothing after it is minted.
        grants = (self.permissions, repo.github.permissions)
        if not (self.reaches(repo) and all(covers(grant, name, level) for grant in grants)):
            headers = {"x-accepted-github-permissions": f"{name}={level}"}
            raise ApiError(403, "Resource not accessible by integration", headers=headers)


class Credentials:
    def __init__(self, github):
        self.github = github
        self.tokens: dict[str, Caller] = {}

    def for_user(self, login):
        token = f"ghp_{secrets.token_hex(18)}"
        self.tokens[token] = Caller("user", login)
        return token

    def for_installation(self, installation, permissions, repository_ids):
        token = f"ghs_{self.github.app_id}_" + ".".join(secrets.token_urlsafe(size) for size in (27, 240, 64))
        expires = time.time() + TOKEN_SECONDS
        login = self.github.bot_login
        self.tokens[token] = Caller("installation", login, permissions, repository_ids, expires, installation)
        return token

    def for_workflow(self, repo, **permissions):
        """A job's GITHUB_TOKEN. Actions is an App like another, so the fake takes its name."""
        self.github.slug = "github-actions"
        self.github.permissions["statuses"] = "write"
        return self.for_installation(repo.installation, {"metadata": "read", **permissions}, [repo.id])

    def expire(self, installation=None):
        for caller in self.tokens.values():
            if caller.kind == "installation" and installation in (None, caller.installation):
                caller.expires = 0

    def holder(self, token):
        caller = self.tokens.get(token)
        if caller is None or caller.expires <= time.time():
            raise ApiError(401, "Bad credentials")
        return caller

    def identify(self, header):
        if header is None:
            return Caller("anonymous")
        scheme, _, token = header.partition(" ")
        return self.holder(token if scheme.lower() in ("bearer", "token") else None)

    def identify_app(self, header):
        scheme, _, token = (header or "").partition(" ")
        try:
            # PyJWT's own claim checks refuse the integer issuer that GitHub accepts.
            options = dict.fromkeys(("verify_exp", "verify_iat", "verify_iss"), False)
            key = app_key().public_key()
            claims = jwt.decode(token if scheme.lower() == "bearer" else "", key, ["RS256"], options=options)
        except jwt.InvalidTokenError:
            raise ApiError(401, "A JSON web token could not be decoded") from None
        issued, expires, now = claims.get("iat"), claims.get("exp"), time.time()
        if str(claims.get("iss")) not in (str(self.github.app_id), self.github.client_id):
            raise ApiError(401, "'Issuer' claim ('iss') does not name this app")
        if not isinstance(issued, int) or issued > now:
            raise ApiError(401, "'Issued at' claim ('iat') must be an Integer representing a time in the past")
        if not isinstance(expires, int) or expires <= now:
            raise ApiError(401, "'Expiration time' claim ('exp') must be a numeric value in the future")
        if expires > now + JWT_SECONDS:
            raise ApiError(401, "'Expiration time' claim ('exp') is too far in the future")
        return Caller("app", self.github.bot_login)
