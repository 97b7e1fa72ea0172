"""The changes that could not be suggested, as a patch; and for an issue or pasted text, the revised text."""

import base64
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from planharden.findings.edits.combine import Change
from planharden.findings.edits.locate import apply_edits
from planharden.plan.subject import Subject
from planharden.render.patch import patch_of
from planharden.text.strings import split_lines


@dataclass(frozen=True)
class Offer:
    findings: tuple[str, ...]
    diff: list[str]
    flags: str = ""
    # Copying from a page loses carriage returns and the file's encoding, so such a patch also comes in base 64.
    encoded: Sequence[str] = ()
    appliable: bool = True
    revised: Sequence[Sequence[str]] = ()


def offers_for(
    subjects: Mapping[str, Subject],
    patched: Mapping[str, list[Change]],
    suggested: Mapping[str, list[Change]],
    saved: Mapping[str, bytes | None],
) -> dict[str, Offer]:
    return {
        name: _offer(subjects[name], changes, suggested[name], saved) for name, changes in patched.items() if changes
    }


def _offer(
    subject: Subject, patched: list[Change], suggested: list[Change], saved: Mapping[str, bytes | None]
) -> Offer:
    patches = [
        patch_of(document, saved.get(document.path), own, suggested)
        for document in subject.documents
        if (own := sorted((c for c in patched if c.path == document.path), key=lambda c: c.edit.start_line))
    ]
    text, data = "".join(patch.text for patch in patches), b"".join(patch.data or b"" for patch in patches)
    findings = tuple(id_ for change in patched for id_ in change.findings)
    if subject.kind != "plan":
        edited = [document for document in subject.documents if any(c.path == document.path for c in patched)]
        texts = [apply_edits(d.lines, [c.edit for c in patched if c.path == d.path]) for d in edited if not d.secrets]
        diff = [line for patch in patches for line in split_lines(patch.text)[3:]]
        return Offer(findings, diff, revised=texts if len(texts) == len(edited) else ())
    appliable = all(patch.data is not None for patch in patches)
    survives_copying = data == text.encode() and "\r" not in text and "\ufeff" not in text
    encoded = textwrap.wrap(base64.b64encode(data).decode(), 100) if appliable and not survives_copying else []
    return Offer(findings, split_lines(text), max(patch.flags for patch in patches), encoded, appliable)
