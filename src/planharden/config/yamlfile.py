"""YAML that people write, checked against a model, with every problem reported at its line."""

import difflib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from planharden import limits
from planharden.errors import InputError, UnreadableError
from planharden.text.credentials import masked_line
from planharden.text.decode import decode

ModelT = TypeVar("ModelT", bound=BaseModel)

# The parser is slow, so a file within the size limit could still take seconds.
MOST_VALUES = 5_000
_LONGEST_NUMBER = 100
_MOST_PROBLEMS = 50
_TOO_DEEP = f"nested more than {limits.NESTING} deep"
_TOO_MANY = f"it holds more than {MOST_VALUES:,} values"


@dataclass(frozen=True)
class Problem:
    path: str
    line: int
    message: str

    def __post_init__(self) -> None:
        # The message may quote the file.
        object.__setattr__(self, "message", masked_line(self.message))

    def __str__(self) -> str:
        return f"{self.path}:{self.line}: {self.message}"


class ConfigError(InputError):
    def __init__(self, *problems: Problem) -> None:
        super().__init__("; ".join(map(str, problems)))
        self.problems = problems


class _Loader(yaml.SafeLoader):
    """Stops at a limit as it reads, and not after the whole text."""

    _values = 0
    _depth = 0

    def fetch_flow_collection_start(self, token: Any) -> None:
        # The scanner runs ahead of the composer, at a cost that grows with the depth.
        if self.flow_level > limits.NESTING:
            raise self._stop(_TOO_DEEP)
        super().fetch_flow_collection_start(token)

    def compose_node(self, parent: yaml.Node | None, index: Any) -> Any:
        self._values += 1
        self._depth += 1
        if self._values > MOST_VALUES or self._depth > limits.NESTING + 1:
            raise self._stop(_TOO_MANY if self._values > MOST_VALUES else _TOO_DEEP)
        node = super().compose_node(parent, index)
        self._depth -= 1
        return node

    def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
        kind = node.tag.rpartition(":")[2]
        # YAML reads 1:2:3 as a number in base 60, in quadratic time.
        if kind in ("int", "float") and len(node.value) > _LONGEST_NUMBER:
            raise _refusal(node, f"a number is longer than {_LONGEST_NUMBER} characters")
        try:
            value = super().construct_object(node, deep)
        except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
            # PyYAML trusts an explicit tag, as in `!!bool maybe`.
            raise _refusal(node, f"this is not a valid {kind}") from None
        # Names and words from these files are repeated in notices and prompts.
        return masked_line(value) if isinstance(value, str) else value

    def _stop(self, problem: str) -> yaml.MarkedYAMLError:
        return yaml.MarkedYAMLError(problem=problem, problem_mark=self.get_mark())


def text_of(data: bytes, path: str) -> str:
    try:
        return decode(data, "the file", limits.CONFIG_BYTES)[0]
    except UnreadableError as error:
        raise ConfigError(Problem(path, 1, str(error))) from None


def load(model: type[ModelT], text: str, path: str, first_line: int = 1) -> ModelT:
    try:
        root, data = parse(text)
    except yaml.MarkedYAMLError as error:
        line = first_line + (error.problem_mark.line if error.problem_mark else 0)
        raise ConfigError(Problem(path, line, f"not valid YAML: {error.problem}")) from None
    if not isinstance(data, dict | None):
        raise ConfigError(Problem(path, first_line, "expected `key: value` lines"))
    try:
        # A key with nothing after it takes its default.
        known = _keys(model)
        return model.model_validate({k: v for k, v in (data or {}).items() if v is not None or k not in known})
    except ValidationError as error:
        problems = [
            Problem(path, first_line + line_of(root, detail["loc"]), _explain(model, detail))
            for detail in error.errors()[:_MOST_PROBLEMS]
        ]
        raise ConfigError(*sorted(problems, key=lambda problem: problem.line)) from None


def parse(text: str) -> tuple[yaml.Node | None, Any]:
    """The node tree and its value. Whatever is wrong with the text is raised as MarkedYAMLError."""
    # YAML indents with plain spaces only, and editors do not show the difference.
    lines = [_plain_indent(line) for line in text.replace("\xa0", " ").split("\n")]
    try:
        loader = _Loader("\n".join(lines))
        root = loader.get_single_node()
        if root is None:
            return None, None
        _expanded_size(root, {}, 0)
        _refuse_many_values(root)
        return root, loader.construct_document(root)
    except yaml.MarkedYAMLError:
        raise
    except RecursionError:
        raise yaml.MarkedYAMLError(problem=_TOO_DEEP) from None
    except (yaml.YAMLError, ValueError, OverflowError) as error:
        raise yaml.MarkedYAMLError(problem=str(error).split("\n")[0]) from None


def _plain_indent(line: str) -> str:
    rest = line.lstrip(" \t")
    return line[: len(line) - len(rest)].replace("\t", "  ") + rest


def _expanded_size(node: yaml.Node, sizes: dict[int, int], depth: int) -> int:
    """Measures a node as if its aliases were written out, without writing them out."""
    if id(node) in sizes:
        return sizes[id(node)]
    if depth > limits.NESTING:
        raise _refusal(node, _TOO_DEEP)
    if isinstance(node, yaml.ScalarNode):
        return len(node.value) + 1
    if isinstance(node, yaml.MappingNode):
        _refuse_repeated_keys(node)
    sizes[id(node)] = 1 + sum(_expanded_size(child, sizes, depth + 1) for child in _children(node))
    if sizes[id(node)] > limits.CONFIG_BYTES:
        raise _refusal(node, f"its aliases expand past the limit of {limits.size(limits.CONFIG_BYTES)}")
    return sizes[id(node)]


def _children(node: yaml.Node) -> list[yaml.Node]:
    if isinstance(node, yaml.MappingNode):
        return [part for pair in node.value for part in pair]
    return node.value if isinstance(node, yaml.SequenceNode) else []


def _refuse_many_values(root: yaml.Node) -> None:
    """Here a value counts each time that an alias repeats it."""
    nodes = [root]
    for node in nodes:
        nodes.extend(_children(node))
        if len(nodes) > MOST_VALUES:
            raise _refusal(node, _TOO_MANY)


def _refuse_repeated_keys(node: yaml.MappingNode) -> None:
    seen = set()
    for key, _ in node.value:
        if isinstance(key, yaml.ScalarNode):
            if key.value in seen:
                raise _refusal(key, f"`{key.value}` is given twice")
            seen.add(key.value)


def _refusal(node: yaml.Node, problem: str) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=node.start_mark)


def line_of(node: yaml.Node | None, location: Sequence[int | str]) -> int:
    line = 0
    for part in location:
        if isinstance(node, yaml.MappingNode):
            for key, value in node.value:
                if key.value == str(part):
                    line, node = key.start_mark.line, value
                    break
        elif isinstance(node, yaml.SequenceNode) and isinstance(part, int) and part < len(node.value):
            node = node.value[part]
            line = node.start_mark.line if node else line
    return line


def _keys(model: type[BaseModel]) -> list[str]:
    return [field.alias or name for name, field in model.model_fields.items()]


def _explain(model: type[BaseModel], detail: ErrorDetails) -> str:
    key = ".".join(part for part in detail["loc"] if isinstance(part, str))
    if detail["type"] == "extra_forbidden":
        near = difflib.get_close_matches(key, _keys(model), n=1) if len(detail["loc"]) == 1 else []
        return f"unknown key `{key}`" + (f"; did you mean `{near[0]}`?" if near else "")
    if detail["type"] == "missing":
        return f"`{key}` is missing"
    message = detail["msg"].removeprefix("Value error, ").replace("Input should", "should")
    message = message.replace("valid tuple", "list").replace("valid dictionary", "mapping")
    return f"`{key}`: {message}" if key else message
