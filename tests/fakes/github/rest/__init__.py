"""The REST API. Each module adds its routes to the table in `routing` when it is imported."""

from . import account, checks, contents, deliveries, graphql, issues, pulls, relations
from .routing import dispatch

__all__ = ["account", "checks", "contents", "deliveries", "dispatch", "graphql", "issues", "pulls", "relations"]
