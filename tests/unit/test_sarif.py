import json
from dataclasses import replace

from planharden.findings.finding import Edit, Evidence, Finding
from planharden.findings.report import LedgerEntry, NotReviewed, Report
from planharden.render.printed.sarif import reports_sarif

FINDING = Finding(
    critics=("security",),
    path="docs/plans/café #1.md",
    anchor="U1",
    start_line=4,
    end_line=5,
    quote="Add the route",
    severity="high",
    confidence=75,
    category="security",
    title="The route has no guard",
)


def run(*findings, **fields):
    [only] = json.loads(reports_sarif([Report(subject="plan.md", findings=findings, **fields)]))["runs"]
    return only


def fingerprints(*findings):
    return [result["partialFingerprints"]["primaryLocationLineHash"] for result in run(*findings)["results"]]


def test_only_findings_that_count_are_results_and_each_has_its_rule():
    check = replace(FINDING, critics=("missing-file",), by_check=True, severity="low")
    found = run(check, FINDING, replace(FINDING, state="fixed"), suppressed=(FINDING,))
    rules = found["tool"]["driver"]["rules"]
    assert [(r["ruleId"], r["level"]) for r in found["results"]] == [
        ("critic/security", "error"),
        ("check/missing-file", "note"),
    ]
    assert all(rules[result["ruleIndex"]]["id"] == result["ruleId"] for result in found["results"])
    assert found["invocations"][0]["executionSuccessful"]


def test_locations_are_encoded_and_always_have_a_line():
    [result] = run(replace(FINDING, evidence=(Evidence("app/[id]/route.ts", "guard()"),) * 2))["results"]
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "docs/plans/caf%C3%A9%20%231.md"},
        "region": {"startLine": 4, "endLine": 5},
    }
    assert [each["id"] for each in result["relatedLocations"]] == [1, 2]
    assert result["relatedLocations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "app/%5Bid%5D/route.ts"},
        "region": {"startLine": 1, "endLine": 1},
    }


def test_an_edit_replaces_whole_lines_and_a_deletion_takes_the_line_break():
    results = run(*(replace(FINDING, edit=Edit(4, ("a",), after)) for after in (("b", "c"), ())))["results"]
    assert [result["fixes"][0]["artifactChanges"][0]["replacements"] for result in results] == [
        [{"deletedRegion": {"startLine": 4, "endLine": 4}, "insertedContent": {"text": "b\nc"}}],
        [{"deletedRegion": {"startLine": 4, "startColumn": 1, "endLine": 5, "endColumn": 1}}],
    ]


def test_fingerprints_outlast_moves_and_rewording_and_tell_twins_apart():
    moved = replace(FINDING, start_line=40, end_line=41, anchor="U2", title="Anyone can call it", id="F9")
    assert fingerprints(FINDING) == fingerprints(moved)
    assert len(set(fingerprints(FINDING, moved))) == 2


def test_a_model_cannot_write_a_link_or_a_placeholder():
    [result] = run(replace(FINDING, title="See [this](https://example.com) and {0}"))["results"]
    assert result["message"]["text"] == "See [this] (https://example.com) and {{0}}"


def test_an_incomplete_review_is_unsuccessful_and_says_why():
    failed = LedgerEntry("security", "failed", detail="no answer in time")
    for fields, said in (
        ({"ledger": (failed,)}, "no answer in time"),
        ({"hold": NotReviewed("draft", "A draft.")}, "draft"),
    ):
        [invocation] = run(**fields)["invocations"]
        [notification] = invocation["toolExecutionNotifications"]
        assert not invocation["executionSuccessful"]
        assert notification["level"] == "error" and said in notification["message"]["text"]
