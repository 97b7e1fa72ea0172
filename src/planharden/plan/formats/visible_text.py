"""What a reader sees of HTML source, with every line left where it was."""

import html
import re

COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_STYLE = re.compile(r"<(style|script)\b.*?(?:</\1\s*>|\Z)", re.DOTALL | re.IGNORECASE)
_TAG = re.compile(r"</?[a-zA-Z!][^<>]*>")
_PAGE = re.compile(r"\s*(<!doctype html|<html)", re.IGNORECASE)


def is_html(path: str, text: str) -> bool:
    return path.lower().endswith((".html", ".htm")) or bool(_PAGE.match(text))


def without_comments(source: str) -> str:
    return COMMENT.sub(_only_line_ends, source)


def without_styles(source: str) -> str:
    return _STYLE.sub(_only_line_ends, source)


def visible_lines(source: str) -> list[str]:
    return [html.unescape(line) for line in _TAG.sub(_only_line_ends, without_styles(source)).split("\n")]


def _only_line_ends(match: re.Match[str]) -> str:
    return "\n" * match[0].count("\n")
