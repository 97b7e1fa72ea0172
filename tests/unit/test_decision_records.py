"""How a decision record is recognised and read, and which ones are chosen for a plan."""

import pytest

from planharden.config.repository import RepoConfig
from planharden.plan.subject import read_subject
from planharden.review.decision_records.parse import DecisionRecord, superseded_by_others
from planharden.review.decision_records.relevance import MOST_SHOWN, relevant

BODY = "\n\n## Context\n\nA draft order was rejected.\nStatus: rejected\n\n## Decision\n\nUse queues.\n"


@pytest.mark.parametrize(
    ("head", "status"),
    [
        ("# 3. Queues", "accepted"),
        ("# 3. Queues\n\n## Status\n\nAccepted", "accepted"),
        ("# 3. Queues\n\n## Status\n\nProposed", "proposed"),
        ("# 3. Queues\n\n## Status\n\nAccepted\n\nSuperceded by [9. Streams](0009-streams.md)", "superseded"),
        ("# 3. Queues\n\n## Status\n\nAccepted\n\nSupersedes [1. Cron](0001-cron.md)", "accepted"),
        ("# 3. Queues\n\n## Status\n\nAccepted, partially superseded by ADR-9", "accepted"),
        ("# 3. Queues\n\n## Status\n\n- 2024-01-02 Proposed\n- 2024-02-03 Accepted", "accepted"),
        ("# 3. Queues\n\n## Status\n\n~~Accepted~~ **Deprecated**", "deprecated"),
        ("# 3. Queues\n\n## Status\n\n<!-- Proposed, Accepted -->\nRejected", "rejected"),
        ("# 3. Queues\n\n## Status: Proposed", "proposed"),
        ('---\nstatus: "superseded by ADR-0009"\n---\n# Queues', "superseded"),
        ("---\nstatus: accepted\nsuperseded_by: 9\n---\n# Queues", "superseded"),
        ("---\nstatus: accepted\nsuperseded-by: null\n---\n# Queues", "accepted"),
        ("# Queues\n\n* Status: rejected\n* Deciders: the team", "rejected"),
        ("# Queues\n\n- **Status:** 🟡 In review", "proposed"),
        ("# Queues\n\nStatus: Proposed → Accepted", "accepted"),
        ("# Queues\n\nStatus: Accepted (the proposed alternative was rejected)", "accepted"),
        ("# Queues\n\nStatus: Proposed, for part of the fleet only", "proposed"),
        ("# Queues\n\n| Field | Value |\n|---|---|\n| **Status** | Deprecated |", "deprecated"),
        ("# Queues\n\n| Status | Draft |\n|---|---|\n| Date | 2024 |", "proposed"),
        ("# Queues\n\n| Date | Status |\n|---|---|\n| 2024-01-02 | Superseded |", "superseded"),
        ("# Queues\n\n| Status | Accepted |\n| Superseded by | — |", "accepted"),
        ("# Queues\n\n> **Note:** This ADR has been superseded by ADR-9.", "superseded"),
        ("# [Superseded] Queues", "superseded"),
        ("Queues\n======\n\nStatus\n------\n\nRejected\n\nNotes\n-----\n\nAccepted by some.", "rejected"),
        ("= Queues\n:status: proposed", "proposed"),
    ],
)
def test_status(head, status):
    assert DecisionRecord("docs/adr/0003-queues.md", head + BODY).status == status


@pytest.mark.parametrize(
    ("said", "gone"),
    [
        ("## Status\n\nAccepted\n\nSupersedes [1. Cron](0001-cron.md)", [1]),
        ("Status: Accepted (supersedes ADR-0002)", [2]),
        ("- **Supersedes:** ADR 1 and ADR 2", [1, 2]),
        ("---\nsupersedes: [1, 2]\n---", [1, 2]),
        ("---\nsupersedes:\n  - 0002-mail.md\nstatus: accepted\n---", [2]),
        ("| Supersedes | [ADR-1](./0001-cron.md) |", [1]),
        ("We move on. This decision supersedes ADR-2, which built on ADR-1.", [2]),
        ("Status: Proposed\n\nSupersedes ADR-1", []),
        ("Status: Rejected\n\nSupersedes ADR-1", []),
        ("Partially supersedes ADR-1", []),
        ("Supersedes ADR-1 for exports only", []),
        ("This does not supersede ADR-1.", []),
        ("It replaces 2 cron jobs.", []),
        ("Supersedes: none", []),
    ],
)
def test_a_later_record_supersedes(said, gone):
    old = [DecisionRecord("docs/adr/0001-cron.md", "# Cron"), DecisionRecord("docs/adr/0002-mail.md", "# Mail")]
    elsewhere = DecisionRecord("api/docs/adr/0001-rest.md", "# REST")
    later = DecisionRecord("docs/adr/0003-queues.md", said + BODY)
    assert superseded_by_others([*old, elsewhere], [later]) == {old[n - 1].name for n in gone}


@pytest.mark.parametrize(
    ("path", "is_record"),
    [
        ("docs/adr/0001-a.md", True),
        ("services/api/doc/architecture/decisions/0001-a.rst", True),
        ("docs/decisions/0007-email-template.md", True),
        (".specify/memory/constitution.md", True),
        ("rfcs/12-a.md", True),
        ("docs/adr/README.md", False),
        ("docs/adr/0000-template.md", False),
        ("docs/decisions/adr-template.md", False),
        ("docs/adr/flow.png", False),
        ("docs/adr/notes/a.md", False),
        ("vendor/lib/docs/adr/0001-a.md", False),
        ("docs/guide.md", False),
    ],
)
def test_which_files_are_records(path, is_record):
    assert RepoConfig(decision_paths=["rfcs/", "!docs/adr/notes/"]).is_decision_record(path) == is_record


def plan(text):
    return read_subject("plan", "plan.md", f"# A plan\n\n{text}\n".encode())


@pytest.mark.parametrize(
    ("text", "chosen"),
    [
        ("Keep each session in a cookie.", True),
        ("Count the hits in Redis.", True),
        ("As ADR-4 allows, paint the button.", True),
        ("We will use a new colour for the button, and add it to the page.", False),
    ],
)
def test_what_makes_a_record_relevant(text, chosen):
    record = DecisionRecord("docs/adr/0004-x.md", "# Sessions\n\n## Decision\n\nWe will use a table, and not Redis.")
    assert bool(relevant(plan(text), [record])[0]) == chosen


def test_of_a_long_record_the_decision_is_shown_and_the_cut_is_marked():
    history = "\n\n".join(f"Paragraph {n} tells a long story about the past." for n in range(300))
    record = DecisionRecord("docs/adr/4.md", f"# Sessions\n\n## Context\n\n{history}\n\n## Decision\n\nIn a table.")
    [excerpt], _ = relevant(plan("Keep sessions in a cookie."), [record])
    assert ("In a table." in excerpt.text, "[…]" in excerpt.text, len(excerpt.text) <= 2400) == (True, True, True)


def test_the_record_of_an_open_finding_and_a_constitution_are_never_crowded_out():
    records = [DecisionRecord(f"docs/adr/{n}.md", "# Sessions") for n in range(20)]
    records += [DecisionRecord(f"docs/adr/{n}.md", "# Fonts") for n in range(20, 50)]
    records.append(DecisionRecord("memory/constitution.md", "# Principles", "constitution"))
    shown, related = relevant(plan("Keep sessions in a cookie."), records, pinned={"docs/adr/33.md"})
    assert {"docs/adr/33.md", "memory/constitution.md"} <= {excerpt.record.name for excerpt in shown}
    assert (len(shown), related) == (MOST_SHOWN, 22)
