"""A credential written into the plan. It is masked already, so the finding cannot repeat it."""

from collections.abc import Iterator

from planharden.checks.check import EVERY_SUBJECT, Check
from planharden.checks.lines import finding
from planharden.findings.finding import Finding
from planharden.plan.subject import Subject


def secrets(subject: Subject) -> Iterator[Finding]:
    for document in subject.documents:
        for secret in document.secrets:
            yield finding(
                "secret",
                document,
                secret.line,
                f"The plan contains {secret.kind}",
                "Anyone who can read the plan can use it, and deleting the line leaves it in the history.",
                "Revoke it, and name the environment variable or secret store that holds the new one.",
                severity="critical",
                category="security",
            )


CHECKS = [Check(lambda subject, _: secrets(subject), subjects=EVERY_SUBJECT)]
