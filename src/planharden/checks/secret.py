"""A credential written into the plan. It is masked already, so the finding cannot repeat it."""

from collections.abc import Iterator

from planharden.checks.check import EVERY_SUBJECT, Check
from planharden.findings.finding import Finding, position
from planharden.plan.subject import Subject
from planharden.text.strings import shorten


def secrets(subject: Subject) -> Iterator[Finding]:
    for document in subject.documents:
        for secret in document.secrets:
            yield Finding(
                critics=("secret",),
                by_check=True,
                **position(document, secret.line, secret.line),
                quote=shorten(document.lines[secret.line - 1], 200),
                severity="critical",
                confidence=100,
                category="security",
                title=f"The plan contains {secret.kind}",
                explanation="Anyone who can read the plan can use it, and deleting the line leaves it in the history.",
                suggestion="Revoke it, and name the environment variable or secret store that holds the new one.",
            )


CHECKS = [Check(lambda subject, _: secrets(subject), subjects=EVERY_SUBJECT)]
