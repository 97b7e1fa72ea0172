"""Enough GraphQL to check a document against a schema and answer it: no named fragments, aliases or object literals."""

import json
import re

from ..wire import ApiError, json_response

TOKEN = re.compile(r'"[^"]*"|\.\.\.|\[\w+!]|\$?\w+|[^\s,]')


class GraphError(ApiError):
    """Comes with HTTP 200. An error in the document itself has no type."""

    def __init__(self, message, kind=None, headers=None):
        super().__init__(200, message)
        error = {"message": message} | ({"type": kind} if kind else {})
        self.response = json_response({"errors": [error]}, headers=headers)


class Parser:
    def __init__(self, document, variables):
        self.tokens, self.variables = TOKEN.findall(document), variables
        self.declared, self.used = set(), set()

    def take(self, expected=None):
        if not self.tokens or expected not in (None, self.tokens[0]):
            raise GraphError(f"Parse error on {self.tokens[:1]}")
        return self.tokens.pop(0)

    def skip(self, token):
        return self.tokens[:1] == [token] and bool(self.take())

    def operation(self):
        kind = "Mutation" if self.skip("mutation") else "Query"
        self.skip("query")
        if self.skip("("):
            while not self.skip(")"):
                name, _, _ = self.take()[1:], self.take(":"), self.take()
                self.declared.add(name)
                if self.skip("!") and self.variables.get(name) is None:
                    raise GraphError(f"Variable ${name} was provided invalid value")
        self.take("{")
        selection = self.selection()
        if self.tokens:
            raise GraphError(f"Parse error on {self.tokens[:1]}")
        if odd := self.declared ^ self.used:
            raise GraphError(f"Variable ${min(odd)} must be both declared and used")
        return kind, selection

    def selection(self):
        fields = []
        while not self.skip("}"):
            name, arguments = self.take(), {}
            if name == "...":
                name = f"{self.take('on')} {self.take()}"
            if self.skip("("):
                while not self.skip(")"):
                    key, _ = self.take(), self.take(":")
                    arguments[key] = self.value()
            fields.append((name, arguments, self.selection() if self.skip("{") else []))
        return fields

    def value(self):
        token = self.take()
        if token.startswith("$"):
            self.used.add(token[1:])
            return self.variables.get(token[1:])
        try:
            return json.loads(token)
        except ValueError:
            raise GraphError(f"Parse error on {token}") from None


def check_input(given, expected, where):
    """`expected` is a Python type, a list of one item's type, or fields by name, with ! on those required."""
    if type(given) is not (expected if isinstance(expected, type) else type(expected)):
        raise GraphError(f"{where} was provided invalid value")
    if isinstance(expected, list):
        for item in given:
            check_input(item, expected[0], where)
    elif isinstance(expected, dict):
        if extra := set(given) - {key.rstrip("!") for key in expected}:
            raise GraphError(f"{where} doesn't accept '{min(extra)}'")
        for key, kind in expected.items():
            value = given.get(key.rstrip("!"))
            if value is not None or key.endswith("!"):
                check_input(value, kind, f"{where}.{key.rstrip('!')}")


def check(selection, type_name, types):
    fields = types[type_name] | {"__typename": None}
    for name, arguments, inner in selection:
        if name not in fields:
            raise GraphError(f"Field '{name}' doesn't exist on type '{type_name}'")
        result, expected = fields[name] if isinstance(fields[name], tuple) else (fields[name], {})
        check_input(arguments, expected, name)
        if bool(result) != bool(inner):
            raise GraphError(f"Field '{name}' must {'' if result else 'not '}have selections")
        if result:
            check(inner, result, types)


def select(value, selection):
    if value is None or not selection:
        return value
    if isinstance(value, list):
        return [select(item, selection) for item in value]
    selected = {}
    for name, arguments, inner in selection:
        if name.startswith("on "):
            selected |= select(value, inner)
        else:
            selected[name] = select(value[name](**arguments) if callable(value[name]) else value[name], inner)
    return selected


def execute(document, variables, types, roots):
    kind, selection = Parser(document, variables).operation()
    check(selection, kind, types)
    return select(roots[kind], selection)
