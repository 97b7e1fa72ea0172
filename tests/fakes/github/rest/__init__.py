"""The REST API. Each module adds its routes to the table in `routing` when it is imported."""

from . import account, checks, contents, issues, pulls
from .routing import dispatch

__all__ = ["account", "checks", "contents", "dispatch", "issues", "pulls"]
