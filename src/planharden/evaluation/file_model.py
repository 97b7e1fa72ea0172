"""A model made of files: requests are written out, and answers are read back, so that any model can give them."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from planharden import limits
from planharden.claude.wire import BLOCKS
from planharden.errors import InputError
from planharden.findings.report import Usage
from planharden.model.budget import part_text, tokens
from planharden.model.prices import OwnPrices, priced
from planharden.panel.prompts import render_prompt
from planharden.ports.model import Reply, Request, ToolCall, Unanswered
from planharden.text.decode import read_text

_FENCED = re.compile(r"```\w*\n(.*)\n```", re.DOTALL)


@dataclass
class Exchange:
    # Files are named by these keys, and answers to an earlier export must still be found.
    reply_format = BLOCKS
    answers: Path | None
    export: Path | None
    run: int
    waiting: set[str] = field(default_factory=set)
    prices: OwnPrices = ()
    _cached: set[tuple[str, ...]] = field(default_factory=set)

    async def send(self, request: Request, started: Callable[[], None]) -> Reply:
        name = self._name(request)
        try:
            answer = self.answers / f"{name}.json" if self.answers else None
            if answer and answer.exists():
                text = read_text(answer, limits.PLAN_BYTES).strip()
                return Reply(
                    text,
                    _tool_calls(text, len(request.earlier) + len(request.turns)),
                    usage=self._estimate(request, text),
                )
            if self.export:
                self.export.mkdir(parents=True, exist_ok=True)
                readable = render_prompt("exported", request=request, stem=name, as_json=_as_json)
                (self.export / f"{name}.md").write_text(readable + "\n", encoding="utf-8")
        except OSError as error:
            raise InputError(f"{error.filename}: {error.strerror}.") from None
        self.waiting.add(name)
        raise Unanswered

    def _name(self, request: Request) -> str:
        """The turns of one conversation share a stem. No part of it says which case it is."""
        caller, opening = re.split(r"[^a-z-]", request.caller)[0], replace(request, turns=(), must_answer=False)
        stem = f"{self.run}-{caller}-{BLOCKS.key(opening)[:8]}"
        return stem + (f".turn{len(request.turns) + 1}-{BLOCKS.key(request)[:4]}" if request.turns else "")

    def _estimate(self, request: Request, text: str) -> Usage:
        """From the size of the text, and so without the model's thinking. What was marked before is read cached."""
        opening = json.dumps([request.schema, request.tools]) + request.system
        texts = (opening, *map(part_text, request.parts))
        marked = [(request.model, *texts[: index + 2]) for index in request.cached_parts]
        read = max((tokens(*start[1:]) for start in marked if start in self._cached), default=0)
        covered = tokens(*marked[-1][1:]) if marked else 0
        self._cached.update(marked)
        usage = Usage(
            calls=1,
            input_tokens=tokens(*texts) - covered,
            cache_write_tokens=covered - read,
            cache_read_tokens=read,
            output_tokens=tokens(text),
        )
        return priced(usage, request.model, self.prices)


def _tool_calls(text: str, turn: int) -> tuple[ToolCall, ...]:
    try:
        uses = json.loads(fenced[1] if (fenced := _FENCED.fullmatch(text)) else text)["tools"]
        return tuple(ToolCall(f"use_{2 * turn}_{n}", str(u["name"]), dict(u["input"])) for n, u in enumerate(uses))
    except (ValueError, KeyError, TypeError):
        return ()


def _as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
