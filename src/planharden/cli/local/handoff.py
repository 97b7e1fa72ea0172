"""A review that a coding agent's own model answers: briefs go out as files, and answers come back.

Each turn runs the round from its top. A call that has its answer goes on, and any other becomes a brief.
"""

import hashlib
import json
import math
import re
import secrets
import shutil
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from planharden import limits
from planharden.cli.context import CliContext
from planharden.cli.local.memory import Remembered, remembering
from planharden.cli.local.reviewing import next_round
from planharden.cli.targets import Local
from planharden.errors import InputError
from planharden.findings.from_critics.editor import EditorAnswer
from planharden.findings.from_critics.schema import CriticAnswer, MalformedError, ModelAnswer, json_in, read_answer
from planharden.findings.report import AGENT
from planharden.panel.own_critics import Policy
from planharden.panel.prompts import render_prompt
from planharden.panel.selection import Judgement
from planharden.ports.model import Reply, ReplyFormat, Request, Unanswered
from planharden.render.summary import Summary
from planharden.review.request import ReviewRequest
from planharden.state.local import Handoff
from planharden.store.memory import Memory
from planharden.text.decode import read_text

FOLDER = ".planharden"
_SHAPES: dict[str, type[ModelAnswer]] = {shape.__name__: shape for shape in (CriticAnswer, Judgement, EditorAnswer)}


@dataclass(frozen=True)
class Brief:
    name: str
    path: Path
    # What is wrong with the answer that was handed in, if one was.
    refusal: str = ""

    @property
    def answer_path(self) -> Path:
        return self.path.with_suffix(".json")


async def hand_off(
    cli: CliContext, target: Local, request: ReviewRequest, agent: str, given: Mapping[str, str]
) -> Summary | list[Brief]:
    """Gives the briefs that await an answer, or the review once none does. `given` has answers by a brief's name."""
    if not target.key:
        raise InputError("This needs a plan in a file, as it takes several runs.")
    async with remembering(cli.plans, target) as remembered:
        handoff = _begun(remembered, request, agent)
        folder = _folder(target.root, handoff.token)
        handoff, refusals = _with_answers(handoff, folder, given)
        model = _Agent(target, handoff, folder)
        request = replace(request, options=handoff.options, generation=0)
        try:
            report, context = await next_round(_answered_by(model, cli), target, remembered, request)
        except Unanswered:
            remembered.plan = replace(remembered.plan, handoff=replace(handoff, asked=handoff.asked | model.asked))
            remembered.save(is_needed=True)
            return [Brief(name, folder / f"{name}.md", refusals.get(name, "")) for name in sorted(model.asked)]
        remembered.plan = replace(remembered.plan, handoff=None)
        remembered.save(is_needed=True)
    _clear(folder)
    return Summary(reports=[report], problems=context.setup.problems, config=target.config)


def _begun(remembered: Remembered, request: ReviewRequest, agent: str) -> Handoff:
    """Options hold until others are given, and repeating `fresh` does not start over again."""
    handoff, options = remembered.plan.handoff, request.options
    if handoff and (handoff.options.fresh or not options.fresh):
        has_wishes = options.critics is not None or options.focus
        return replace(handoff, options=replace(options, fresh=handoff.options.fresh)) if has_wishes else handoff
    if request.options.fresh:
        remembered.start_over(request.generation)
    name = re.sub(r"[^\w .-]", "", agent)[:40] or "coding agent"
    return Handoff(agent=name, options=request.options, token=secrets.token_hex(4))


def _with_answers(handoff: Handoff, folder: Path, given: Mapping[str, str]) -> tuple[Handoff, dict[str, str]]:
    """Also gives why each answer that cannot be used was refused."""
    if unknown := sorted(given.keys() - handoff.asked.keys()):
        raise InputError(f"No brief is called {unknown[0]}. Run this with no answer to list those that are open.")
    answers, refusals = dict(handoff.answers), {}
    for name in handoff.asked.keys() - answers.keys():
        path = folder / f"{name}.json"
        try:
            if name in given or path.is_file():
                text = given[name] if name in given else read_text(path, limits.PLAN_BYTES)
                read_answer(_SHAPES[handoff.asked[name]], text)
                answers[name] = json.dumps(json_in(text))
        except MalformedError:
            refusals[name] = "Its answer is not one JSON object of the schema at the end of the brief."
        except InputError as error:
            refusals[name] = str(error)
    return replace(handoff, answers=answers), refusals


@dataclass
class _Agent:
    target: Local
    handoff: Handoff
    folder: Path
    asked: dict[str, str] = field(default_factory=dict)
    reply_format = ReplyFormat("agent")

    async def send(self, request: Request, started: Callable[[], None]) -> Reply:
        # It leaves out what is shown of the repository, so that work on other files meanwhile voids no answer.
        identity = repr((self.target.subject.digest, request.system, request.earlier, request.instruction))
        role = request.caller if request.caller in ("lead", "judge", "editor") else "critics"
        name = f"{role}-{hashlib.sha256(identity.encode(errors='replace')).hexdigest()[:6]}"
        if name in self.handoff.answers:
            return Reply(self.handoff.answers[name])
        assert request.schema
        self.asked[name] = request.schema["title"]
        text = render_prompt(
            "brief",
            request=request,
            reads_code=self.asked[name] == CriticAnswer.__name__,
            root=self.target.root,
            answer=self.folder / f"{name}.json",
            schema=json.dumps(request.schema),
        )
        _write(self.folder / f"{name}.md", text + "\n")
        raise Unanswered


def _answered_by(model: _Agent, cli: CliContext) -> CliContext:
    name = AGENT + model.handoff.agent
    policy = Policy(model=name, judge_model=name, allowed_models=(name,), review_budget=math.inf, has_own_tools=True)
    return replace(cli, services=replace(cli.services, model=model, policy=policy, replies=Memory()))


def _folder(root: Path, token: str) -> Path:
    """It is in the project, where an agent may read and write without asking."""
    if (root / FOLDER).is_symlink() or (root / FOLDER / ".gitignore").is_symlink():
        raise InputError(f"{root / FOLDER} is or holds a symbolic link, so no brief is written there.")
    return root / FOLDER / token


def _write(path: Path, text: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if not (ignore := path.parents[1] / ".gitignore").exists():
            ignore.write_text("*\n")
        path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.") from None


def _clear(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    with suppress(OSError):
        if [(path.name, path.is_file() and path.read_bytes()) for path in folder.parent.iterdir()] == [
            (".gitignore", b"*\n")
        ]:
            shutil.rmtree(folder.parent)
