"""The subset of JSON Schema that structured outputs accept, and the values that fit a schema."""

import functools
import json

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

KEYWORDS = {
    *("type", "enum", "const", "anyOf", "allOf", "$ref", "$defs", "definitions", "$schema"),
    *("title", "description", "default", "pattern", "format"),
    *("properties", "required", "additionalProperties", "items", "minItems"),
}
FORMATS = {"date-time", "time", "date", "duration", "email", "hostname", "uri", "ipv4", "ipv6", "uuid"}
EMPTY = {"string": "", "integer": 0, "number": 0, "boolean": False, "null": None, "array": [], "object": {}}
MAX_OPTIONAL = 24
MAX_UNIONS = 16
_MISSING = object()


def problems(schemas):
    """Yield what is wrong with one request's schemas. The limits apply to all of them together."""
    optional = unions = 0
    for root in schemas:
        if malformed := _malformation(json.dumps(root)):
            yield f"invalid schema: {malformed.message}"
            return
        for node in _nodes(root):
            yield from _node_problems(node, root)
            for name, child in node.get("properties", {}).items():
                optional += name not in node.get("required", [])
                unions += "anyOf" in child or isinstance(child.get("type"), list)
        if _recurses(root, root, ()):
            yield "recursive schemas are not supported"
    if optional > MAX_OPTIONAL:
        yield f"too many optional properties: {optional}, limit {MAX_OPTIONAL}"
    if unions > MAX_UNIONS:
        yield f"too many union-typed properties: {unions}, limit {MAX_UNIONS}"


@functools.cache
def _malformation(schema_text):
    """Nearly every request repeats an earlier one's schema, and the meta-schema is slow to apply."""
    return best_match(Draft202012Validator(Draft202012Validator.META_SCHEMA).iter_errors(json.loads(schema_text)))


def _nodes(node):
    yield node
    children = [*node.get("anyOf", []), *node.get("allOf", []), *([node["items"]] if "items" in node else [])]
    for group in ("properties", "$defs", "definitions"):
        children += node.get(group, {}).values()
    for child in children:
        yield from _nodes(child)


def _types(node):
    declared = node.get("type", [])
    return [declared] if isinstance(declared, str) else declared


def _target(reference, root):
    if not reference.startswith("#"):
        return None
    node = root
    for part in reference.split("/")[1:]:
        node = (node or {}).get(part)
    return node


def _node_problems(node, root):
    for keyword in sorted(node.keys() - KEYWORDS):
        yield f"the keyword '{keyword}' is not supported"
    if not node.keys() & {"type", "enum", "const", "anyOf", "allOf", "$ref"}:
        yield "every schema needs a type"
    if "object" in _types(node) and node.get("additionalProperties") is not False:
        yield "objects must set additionalProperties to false"
    if "anyOf" in node and "type" in node:
        yield "anyOf is not supported beside type"
    if node.get("minItems", 0) > 1:
        yield "minItems must be 0 or 1"
    if "format" in node and node["format"] not in FORMATS:
        yield f"the format '{node['format']}' is not supported"
    if any(isinstance(value, dict | list) for value in [*node.get("enum", []), node.get("const")]):
        yield "enum and const take primitive values only"
    if "$ref" in node and _target(node["$ref"], root) is None:
        yield f"$ref '{node['$ref']}' does not point inside the schema"


def _recurses(node, root, followed):
    references = {child["$ref"] for child in _nodes(node) if "$ref" in child}
    return any(
        reference in followed or _recurses(_target(reference, root) or {}, root, (*followed, reference))
        for reference in references
    )


def violation(value, schema):
    error = best_match(Draft202012Validator(schema).iter_errors(value))
    return error and f"{error.json_path}: {error.message}"


def filled(schema, value=_MISSING):
    """`value` with every missing required field made empty; with no value, the emptiest one that fits."""
    return _fill(value, schema, schema)


def _fill(value, node, root):
    if "$ref" in node:
        return _fill(value, _target(node["$ref"], root), root)
    if "anyOf" in node:
        validator = Draft202012Validator(root).evolve(schema=node)
        variants = sorted(node["anyOf"], key=lambda variant: "null" not in _types(variant))
        candidates = [_fill(value, variant, root) for variant in variants]
        return next(filter(validator.is_valid, candidates), candidates[-1])
    for part in node.get("allOf", []):
        value = _fill(value, part, root)
    if value is _MISSING:
        value = _emptiest(node)
    if isinstance(value, dict):
        properties = node.get("properties", {})
        given = dict.fromkeys(node.get("required", []), _MISSING) | value
        return {name: _fill(item, properties.get(name, {}), root) for name, item in given.items()}
    if isinstance(value, list | tuple):
        return [_fill(item, node.get("items", {}), root) for item in value]
    return value


def _emptiest(node):
    if "const" in node:
        return node["const"]
    if "enum" in node:
        return min(node["enum"], key=bool)
    if node.get("minItems"):
        return [_MISSING]
    types = _types(node)
    return None if not types or "null" in types else EMPTY[types[0]]
