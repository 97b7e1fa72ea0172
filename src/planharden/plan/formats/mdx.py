"""MDX as Markdown, line for line: without its imports, comments and components' tags."""

import re
from dataclasses import dataclass

from planharden.plan.formats.fences import without_code

_MODULE = re.compile(r"import\s+(?:[{*'\"]|\w+(?:,|\s+from\b))|export\s+(?:const|let|var|function|default|async|[{*])")
# A quoted value or an expression may hold a `>`.
_VALUE = r"\"[^\"]{0,999}+\"|'[^']{0,999}+'|\{(?:[^{}]|\{[^{}]*+\})*+\}"
_TAG = rf"</?(?P<name>[A-Z][\w.]*+)(?=[\s/>])(?:[^<>\"'{{`]|{_VALUE})*+>"
_MARKUP = re.compile(rf"(?P<code>`[^`\n]*+`)|\{{/\*.*?(?:\*/\s*\}}|\Z)|{_TAG}", re.DOTALL)
_TITLE = re.compile(r"""\btitle=(?:"([^"\n]*)"|'([^'\n]*)')""")
_HEADING = re.compile(r"(#{1,6}) ")


@dataclass
class _Component:
    name: str
    # The indentation of its content, once there has been some.
    margin: int | None = None


def from_mdx(lines: list[str]) -> list[str]:
    prose = without_code(lines)
    in_code = [ours != theirs or ours.lstrip().startswith("```") for ours, theirs in zip(prose, lines, strict=True)]
    text, tags = _without_tags("\n".join(_without_modules(prose)))
    result: list[str] = []
    around: list[_Component] = []
    level = steps = 0
    for index, bare in enumerate(text.split("\n")[: len(lines)]):
        line = _dedented(lines[index] if in_code[index] else bare, around)
        if not in_code[index] and (heading := _HEADING.match(line)):
            level = len(heading[1])
        for name, tag in tags.get(index, ()):
            if tag.startswith("</"):
                around = around[:-1] if around and around[-1].name == name else around
            elif not tag.endswith("/>"):
                around.append(_Component(name))
            if name == "Step" and (title := _TITLE.search(tag)):
                steps += 1
                line = f"{'#' * min(max(level, 1) + 1, 6)} Step {steps}: {title[1] or title[2] or ''} {line.strip()}"
        result.append(line.rstrip())
    return result


def _without_modules(lines: list[str]) -> list[str]:
    """An import or export starts a paragraph and ends with it."""
    result, in_module = [], False
    for above, line in zip(["", *lines], lines, strict=False):
        in_module = bool(line.strip()) and (in_module or (not above.strip() and bool(_MODULE.match(line))))
        result.append("" if in_module else line)
    return result


def _without_tags(text: str) -> tuple[str, dict[int, list[tuple[str, str]]]]:
    """Also gives the name and text of each tag, by the line that it starts on."""
    tags: dict[int, list[tuple[str, str]]] = {}
    pieces, line, end = [], 0, 0
    for match in _MARKUP.finditer(text):
        if not match["code"]:
            line += text.count("\n", end, match.start())
            if match["name"]:
                tags.setdefault(line, []).append((match["name"], match[0]))
            pieces += [text[end : match.start()], "\n" * match[0].count("\n")]
            line, end = line + match[0].count("\n"), match.end()
    return "".join([*pieces, text[end:]]), tags


def _dedented(line: str, around: list[_Component]) -> str:
    """A component's content is indented for the eye, which Markdown would take for code."""
    if not (around and line.strip()):
        return line
    indent = len(line) - len(line.lstrip())
    if around[-1].margin is None:
        around[-1].margin = indent
    return line[min(indent, around[-1].margin) :]
