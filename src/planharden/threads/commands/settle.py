"""Carries out the commands that settle findings. None of them starts a review."""

from collections.abc import Mapping
from dataclasses import dataclass

from planharden import limits
from planharden.config.commands import Command
from planharden.errors import InputError, UnreadableError
from planharden.findings.finding import Finding
from planharden.findings.from_critics.editor import Confirmation
from planharden.findings.report import NotReviewed, Report
from planharden.findings.settling import states
from planharden.findings.settling.reasons import handled_in
from planharden.model.calls import ModelCalls
from planharden.panel.prompts import confirmation_request
from planharden.plan.anchors import resolve
from planharden.plan.quotes import QuoteIndex
from planharden.plan.subject import Subject
from planharden.ports.model import ModelError
from planharden.ports.repository import RepositoryError, Revisions
from planharden.text.decode import decode
from planharden.text.masking import masked
from planharden.text.secret_files import looks_secret

_MOST_PLACES = 3
_LONGEST_PLACE = 20_000


@dataclass
class Settling:
    reports: tuple[Report, ...]
    subjects: Mapping[str, Subject]
    repository: Revisions | str
    line: ModelCalls | NotReviewed
    model: str

    def find(self, id_: str) -> tuple[Report, Finding]:
        found = next(((r, f) for r in self.reports for f in r.findings if f.id == id_), None)
        if found is None:
            ids = ", ".join(finding.id for report in self.reports for finding in report.counting[:30])
            raise InputError(f"There is no finding {id_} here. " + (f"Open: {ids}." if ids else "None is open."))
        return found

    async def settle(self, command: Command, id_: str, by: str) -> Finding:
        """Raises InputError with what to tell the person."""
        report, finding = self.find(id_)
        subject = self.subjects.get(report.subject)
        if command.verb.name == "skip":
            finding = states.skip(finding, by)
        elif command.verb.name == "dismiss":
            finding = states.dismiss(finding, by, command.text)
            if (places := handled_in(command.text)) is not None:
                finding = states.checked_reason(finding, await self._where_handled(finding, places, subject))
        elif report.comparison:
            raise InputError(f"{id_} is about the code. Push a change, or `/harden dismiss {id_} REASON`.")
        elif subject is None:
            raise InputError(f"The text that {id_} is about can no longer be read.")
        elif command.verb.name == "accept":
            finding = states.accept(finding, subject, by)
        else:
            finding = states.answer(finding, subject, by, command.text)
        self.reports = states.with_finding(self.reports, finding)
        return finding

    def apply(self, command: Command, by: str) -> tuple[list[str], list[tuple[str, str]]]:
        """The ids that were gathered, and those that were left out, each with why."""
        every = [(r, f) for r in self.reports for f in r.counting if command.text == "all" or f.must_address]
        taken, left_out = [], []
        for report, finding in [self.find(id_) for id_ in command.ids] or every:
            if why := states.why_not_applied(finding, report):
                left_out.append((finding.id, why))
            else:
                self.reports = states.with_finding(self.reports, states.applied(finding, by))
                taken.append(finding.id)
        return taken, left_out

    async def _where_handled(self, finding: Finding, places: list[str], subject: Subject | None) -> str:
        """The model must quote the passage that handles it, and code must find that quote."""
        material = await self._material(places, subject)
        if not material or isinstance(self.line, NotReviewed):
            return ""
        try:
            request = confirmation_request(finding, material, self.model)
            answer = await self.line.share().ask(f"checking {finding.id}", request, Confirmation)
        except ModelError:
            return ""
        quoted = (name for name, text in material.items() if QuoteIndex(text.split("\n")).find(answer.quote))
        return next(quoted, "") if answer.handled else ""

    async def _material(self, places: list[str], subject: Subject | None) -> dict[str, str]:
        material = {
            anchor.key: "\n".join(document.lines[anchor.start_line - 1 : anchor.end_line])
            for place in places
            for document, anchor in (resolve(subject, place)[:1] if subject else [])
        }
        if not material and not isinstance(self.repository, str):
            try:
                material = await _files(places, self.repository)
            except (RepositoryError, UnreadableError):
                return {}
        return {name: text[:_LONGEST_PLACE] for name, text in list(material.items())[:_MOST_PLACES]}


async def _files(places: list[str], repository: Revisions) -> dict[str, str]:
    """Files by their name, or else by a name that they hold."""
    tree = await repository.head.tree()
    paths = sorted(path for path in tree.paths if any(f"/{path}".endswith(f"/{place}") for place in places))
    if not paths and places:
        paths = list(dict.fromkeys(match.path for match in await repository.head.search(places[0], "", 20)))
    contents = await repository.head.read([p for p in paths if not looks_secret(p)][:_MOST_PLACES], limits.PLAN_BYTES)
    return {path: masked(decode(data, path, limits.PLAN_BYTES)[0]) for path, data in contents.items()}
