"""The JSON Schema of .github/planharden.yml, for editors."""

import json
from typing import Any

from planharden.config.repository import CONFIG_PATH, PathOverride, RepoConfig


def config_schema() -> str:
    keys, override = RepoConfig.model_json_schema()["properties"], PathOverride.model_json_schema()
    keys["overrides"]["items"] = {
        "type": "object",
        "required": override["required"],
        "additionalProperties": False,
        "properties": override["properties"] | {"paths": {"type": ["array", "string"], "items": {"type": "string"}}},
    }
    schema = {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": CONFIG_PATH,
        # An empty file is a valid one.
        "type": ["object", "null"],
        "additionalProperties": False,
        "properties": {name: _as_parsed(key) for name, key in keys.items()},
    }
    return json.dumps(schema, indent=2) + "\n"


def _as_parsed(key: dict[str, Any]) -> dict[str, Any]:
    """The parser takes one string for a list, and nothing at all for the default."""
    key = {name: value for name, value in key.items() if name != "title"}
    key["type"] = ["array", "string", "null"] if key["type"] == "array" else [key["type"], "null"]
    if "enum" in key:
        key["enum"] = [*key["enum"], None]
    if "propertyNames" in key:
        # Editors complete the names under `properties`.
        key["properties"] = dict.fromkeys(key.pop("propertyNames")["enum"], key["additionalProperties"])
        key["additionalProperties"] = False
    return key
