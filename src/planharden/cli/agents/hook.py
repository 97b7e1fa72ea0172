"""`planharden hook claude-code`: reviews a plan before the person is asked to approve it.

It never approves, and always exits with 0: to its hosts any other status may mean "refuse".
"""

import asyncio
import json
import os
import sys
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from planharden import limits
from planharden.cli.context import open_context, request_of
from planharden.cli.local.reviewing import review_local
from planharden.cli.targets import Local, root_of, target_of_text
from planharden.errors import InputError, StoreError
from planharden.findings.finding import Finding, rank
from planharden.findings.report import Report
from planharden.render import phrases
from planharden.render.agent_prompt import agent_prompt
from planharden.render.escape import printable
from planharden.render.summary import Summary
from planharden.state.local import LocalPlan
from planharden.store.local_plans import PlanFiles
from planharden.text.decode import read_file
from planharden.text.strings import shorten

# The host allows ten minutes, and says nothing when they are up.
SECONDS = 570.0
_MOST_IN_A_ROW = 2
_MOST_CHARACTERS = 9_500
_MOST_LISTED = 12


@dataclass(frozen=True)
class _Event:
    target: Local
    session: str
    call: str


def run_hook(arguments: list[str]) -> int:
    try:
        if arguments != ["claude-code"]:
            raise InputError("the only hook is `planharden hook claude-code`")
        output = asyncio.run(_respond(_read_event()))
    except (InputError, StoreError) as error:
        output = _not_reviewed(str(error))
    except TimeoutError:
        output = _not_reviewed("the time was up. What was answered is kept for the next try")
    except Exception as error:  # noqa: BLE001 - a fault of ours must not keep anyone from their plan
        output = _not_reviewed(f"planharden itself failed with {type(error).__name__}")
    print(json.dumps(output))
    return 0


def _read_event() -> _Event:
    try:
        event = json.loads(sys.stdin.buffer.read(4 * limits.PLAN_BYTES))
        if (event["hook_event_name"], event["tool_name"]) != ("PreToolUse", "ExitPlanMode"):
            raise KeyError
        text, path = event["tool_input"].get("plan") or "", event["tool_input"].get("planFilePath") or ""
        os.chdir(event.get("cwd") or ".")
        data = text.encode(errors="replace") if text or not path else read_file(Path(path), limits.PLAN_BYTES)
    except (AttributeError, KeyError, OSError, RecursionError, TypeError, ValueError):
        raise InputError("this is not the PreToolUse event of ExitPlanMode") from None
    root, session = root_of(None, Path.cwd()), str(event.get("session_id") or path)
    target = target_of_text(data, root, Path(path) if path else None, f"session {session}")
    return _Event(target, session, str(event.get("tool_use_id") or ""))


async def _respond(event: _Event) -> dict[str, Any]:
    async with asyncio.timeout(SECONDS), open_context() as cli:
        summary = await review_local(cli, event.target, request_of([]))
        [report] = summary.reports
        due = _for_the_agent(report)
        if await _may_send_back(cli.plans, event, bool(due)):
            return _sent_back(report, sorted(due, key=rank))
    return {"systemMessage": printable(_for_the_person(summary, bool(due)))[:_MOST_CHARACTERS]}


def _for_the_agent(report: Report) -> list[Finding]:
    """What the critics said of an earlier text may be mended by now, and only they could tell."""
    if report.verdict == "rethink" or (report.failures and not report.was_read):
        return []
    known = (finding for finding in report.counting if report.was_read or finding.by_check)
    return [finding for finding in known if report.is_blocked_by(finding) and not finding.is_a_choice]


async def _may_send_back(files: PlanFiles, event: _Event, is_due: bool) -> bool:
    """Counted for the session, so that no rewriting of the plan starts the count again."""
    key = f"plan mode {event.session}"
    async with files.turn(key):
        calls = files.load(key).sent_back
        # A hook that is installed twice hears each call twice.
        if event.call and event.call in calls:
            return is_due
        goes_back = is_due and len(calls) < _MOST_IN_A_ROW and calls[:1] != (f"passed {event.call}",)
        passed = (f"passed {event.call}",) if event.call and is_due else ()
        earlier = tuple(call for call in calls if not call.startswith("passed "))
        try:
            files.save(key, LocalPlan(sent_back=(*earlier, event.call) if goes_back else passed))
        except StoreError:
            # Uncounted, it could be sent back for ever.
            return False
    return goes_back


def _sent_back(report: Report, due: list[Finding]) -> dict[str, Any]:
    decisions = ", ".join(finding.id for finding in report.counting if finding.is_a_choice)
    opening = "planharden reviewed this plan, and found what must be addressed before the user is asked to approve it."
    closing = "Then call ExitPlanMode again. If a finding is wrong, say why in the plan."
    closing += f" The user will be shown {shorten(decisions, 200)}, which they must decide." if decisions else ""
    for count in range(len(due), 0, -1):
        shown = [finding if count > 1 or len(due) == 1 else replace(finding, edit=None) for finding in due[:count]]
        more = [f"{len(due) - count} more did not fit, and will follow."] if count < len(due) else []
        reason = "\n".join([opening, *agent_prompt([replace(report, findings=tuple(shown))]), "", *more, closing])
        if len(reason) <= _MOST_CHARACTERS:
            break
    decision = {"permissionDecision": "deny", "permissionDecisionReason": reason[:_MOST_CHARACTERS]}
    return {
        "systemMessage": f"planharden sent the plan back for {', '.join(f.id for f in due[:_MOST_LISTED])}.",
        "hookSpecificOutput": {"hookEventName": "PreToolUse", **decision},
    }


def _for_the_person(summary: Summary, was_sent_back: bool) -> str:
    [report] = summary.reports
    tally = phrases.tally([report])
    if report.hold or not any(entry.answered for entry in report.ledger):
        why = report.hold.message if report.hold else f"The critics failed: {report.failures[0].detail}."
        lines = [
            f"planharden: no review by the critics took place. {why}",
            phrases.clean_checks(report) or f"Known: {tally}.",
        ]
    else:
        lines = [f"planharden: {phrases.VERDICT_NAMES[report.verdict].lower()} ({tally})."]
        lines += [f"The review is incomplete: {entry.critic}: {entry.detail}." for entry in report.failures[:1]]
    lines += ["It was sent back as often as it may be, and these are still open:"] if was_sent_back else []
    findings = sorted((f for f in report.counting if not f.is_minor or f.by_check), key=rank)
    for finding in findings[:_MOST_LISTED]:
        advice = finding.rethink or finding.suggestion
        kind = f"{finding.severity}, your decision" if finding.is_a_choice else finding.severity
        lines.append(shorten(f"- {finding.id} ({kind}): {finding.title}. {advice}", 600))
    lines += [f"- and {len(findings) - _MOST_LISTED} more"] if len(findings) > _MOST_LISTED else []
    return "\n".join([*lines, *(shorten(str(problem), 300) for problem in summary.problems[:1])])


def _not_reviewed(why: str) -> dict[str, Any]:
    return {"systemMessage": shorten(printable(f"planharden: no review took place: {why.rstrip('.')}."), 1000)}
