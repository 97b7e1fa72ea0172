"""From what the critics say to what is shown."""

import json
import re

import pytest

from tests.fakes.model import Refusal, Text, ToolUse
from tests.harness.app import check, sticky
from tests.harness.plans import DOUBLE_REFUND, OWNERSHIP, PATH, PLAN, RESTYLE
from tests.harness.script import calls_of, critics_of, finding

REFUNDS = "def refund_once(order):\n    return provider.refund(order.total, key=order.id)\n"
CITED = {"path": "app/refunds.py", "quote": "DEF refund_once( order )"}


@pytest.fixture
def review(cli):
    plan = PLAN.replace("- Modify: `app/orders.py`", "- Modify: `app/orders.py`\n- Create: `app/cancel.py`")
    cli.commit({PATH: plan, "app/orders.py": "ORDERS = {}\n", "app/refunds.py": REFUNDS, ".env": "A=1\n"})
    return lambda: cli("review", "--format", "json").report


def titles(items):
    return [item["title"] for item in items]


def test_critics_see_the_named_files_and_the_siblings_of_new_ones(review, model):
    review()
    assert all("ORDERS = {}" in call.text and "def refund_once" in call.text for call in calls_of(model, "critic"))


def test_tool_turns_are_cached_stored_and_capped(review, model, script):
    script.answers("lead", *[ToolUse(("search", {"text": "refund_once"}))] * 4)
    assert review()["verdict"] == "ready"
    turns = [call for call in model.calls if critics_of(call) == ["lead"]]
    assert "app/refunds.py:\n1: " in turns[1].tool_results[0]
    assert ("Answer now" in turns[3].tool_results[-1], turns[4].body["tool_choice"]) == (True, {"type": "none"})
    read = [call.usage["cache_read_input_tokens"] for call in turns[1:4]]
    assert read == sorted(set(read))
    calls = len(model.calls)
    review()
    assert len(model.calls) == calls


def test_a_look_up_sees_no_plan_and_refuses_its_words(cli, review, model, script):
    cli.set(PLANHARDEN_WEB_SEARCH="true")
    topics = ["idempotency keys in payment APIs", "load the order by id", "is app/orders.py safe"]
    script.answers("security", ToolUse(*(("look_up", {"topic": topic}) for topic in topics)))
    script.search = Text("Keys last a day.")
    review()
    [search] = calls_of(model, "search")
    assert (topics[0] in search.text, "cancel" in search.text) == (True, False)
    results = next(call.tool_results for call in model.calls if call.tool_results)
    assert ["Keys last a day." in results[0], *(r.startswith("Refused") for r in results[1:])] == [True] * 3


def test_a_sloppy_answer_is_salvaged(review, script):
    claims = [
        {"title": "A", "anchor": "U1", "severity": "blocker", "confidence": 62.5, "critic": "nobody"},
        {"title": "B", "anchor": "U2", "severity": "HIGH", "explanation": "It loops. " * 50 + "ab" * 5000},
    ]
    script.answers("security", Text(f"Here it is:\n```json\n{json.dumps({'findings': claims})}\n```"))
    report = review()
    second, first = report["findings"]
    assert (first["severity"], first["confidence"], first["critics"]) == ("medium", 75, ["security"])
    assert (second["severity"], second["confidence"], len(second["explanation"]) < 30) == ("high", 50, True)
    assert (first["explanation"], report["funnel"]["salvaged"]) == ("The critic gave no explanation.", 2)


@pytest.mark.parametrize(
    ("claim", "outcome"),
    [
        ({"evidence": [CITED], "exists_already": True}, [("app/refunds.py", 1)]),
        ({"evidence": [CITED, {"path": "app/no.py", "quote": "x"}]}, [("app/refunds.py", 1)]),
        ({"evidence": [{"path": "app/cancel.py", "quote": "cancel"}]}, []),
        ({"evidence": [CITED | {"quote": "def refund_twice"}]}, "evidence-not-found"),
        ({"evidence": [CITED | {"path": "app/invented.py"}]}, "evidence-not-found"),
        ({"evidence": [{"path": ".env", "quote": "A=1"}]}, "evidence-not-found"),
        ({"exists_already": True, "evidence": [{"path": PATH, "quote": "refund"}]}, "no-evidence"),
        ({"title": "A refund helper already exists"}, "no-evidence"),
        ({"suggestion": "Delete the old `docs/research/refunds.md`."}, "protected-file"),
        ({"suggestion": "Add docs/plans/ to .gitignore."}, "protected-file"),
        ({"title": "Anyone can delete the document", "suggestion": "Delete the plan in one transaction."}, []),
        ({"exists_already": True, "evidence": [CITED | {"quote": ""}]}, "no-evidence"),
        (
            {"evidence": [{"path": "app/invented.py", "quote": "x"}, {"path": PATH, "quote": "never"}]},
            "evidence-not-found",
        ),
        ({"suggestion": "Split this plan into two."}, "protected-file"),
        ({"suggestion": "Remove the wrong limit from docs/research/refunds.md."}, []),
    ],
)
def test_claims_about_the_repository_are_checked(review, script, claim, outcome):
    script.finds("codebase", finding("Reuse the helper", "Call the payment provider", "U2") | claim)
    report = review()
    shown = [[(item["path"], item["line"]) for item in found["evidence"]] for found in report["findings"]]
    assert shown + [drop["reason"] for drop in report["dropped"]] == [outcome]


def test_the_quote_settles_a_shortened_path(cli, review, script):
    cli.commit({"lib/refunds.py": "RATE = 1\n"})
    evidence = [{"path": "refunds.py:1-2", "quote": "1: DEF refund_once( order )"}]
    script.finds("codebase", finding("Reuse the helper", "Call the payment provider", "U2") | {"evidence": evidence})
    [found] = review()["findings"]
    assert [(each["path"], each["quote"]) for each in found["evidence"]] == [
        ("app/refunds.py", "def refund_once(order)")
    ]


def test_a_clean_answer_that_shows_nothing_is_asked_once_more(review, model, script):
    script.answers("security", {"findings": []}, {"findings": [OWNERSHIP]})
    script.answers("simplicity", {"findings": []})
    report = review()
    [again] = [call for call in model.calls if "# Look again" in call.instruction]
    assert (critics_of(again), "U1: Add `POST /orders" in again.instruction) == (["security"], True)
    assert titles(report["findings"]) == [OWNERSHIP["title"]]


def test_with_no_findings_there_is_no_editor_call(review, model):
    assert (review()["verdict"], calls_of(model, "editor")) == ("ready", [])


@pytest.mark.parametrize(
    ("critics", "votes", "confidence"),
    [
        (("security", "simplicity"), (50, 50), 75),
        (("security", "simplicity"), (75, 0), 75),
        (("security", "simplicity"), (100, 75), 100),
        (("concurrency", "round-trip"), (50, 50), 50),
    ],
)
def test_agreement_between_calls_raises_confidence(review, script, critics, votes, confidence):
    script.judge = {"picks": [{"critic": "round-trip", "quote": "mark it cancelled"}]}
    script.finds(critics[0], finding("Refunds repeat", "refund(order.total)", confidence=votes[0], severity="medium"))
    script.finds(critics[1], finding("Paid twice", "Call the payment provider", confidence=votes[1]))
    script.edits(same=[{"ids": ["Refunds repeat", "Paid twice"]}])
    [merged] = review()["findings"]
    assert (merged["confidence"], merged["severity"], set(merged["critics"])) == (confidence, "high", set(critics))
    assert {(vote["title"], vote["severity"]) for vote in merged["votes"]} == {
        ("Refunds repeat", "medium"),
        ("Paid twice", "high"),
    }


def test_the_editor_lowers_and_drops_aloud_and_cannot_raise_or_invent(review, script):
    script.finds("security", OWNERSHIP, DOUBLE_REFUND | {"severity": "critical"}, RESTYLE)
    script.editor = {
        "drop": [
            {"id": "N1", "reason": "The gateway checks it."},
            {"id": "N3", "reason": ""},
            {"id": "N9", "reason": "x"},
        ],
        "lower": [
            {"id": "N2", "severity": "high", "reason": "Rare."},
            {"id": "N3", "severity": "critical", "reason": "x"},
        ],
        "rethink": [{"id": "N2", "reason": "No critic said so."}],
    }
    report = review()
    assert [found["severity"] for found in report["findings"]] == ["high", "medium"]
    assert [(drop["reason"], drop["detail"]) for drop in report["dropped"]] == [("editor", "The gateway checks it.")]
    assert [notice.split(",")[0] for notice in report["notices"]] == [
        "The editor dropped a critical finding",
        "The editor lowered a critical finding to high",
    ]
    assert report["verdict"] == "needs-work"


@pytest.mark.parametrize(("confirmed", "verdict"), [(True, "rethink"), (False, "needs-work")])
def test_only_the_editor_confirms_a_rethink(review, script, confirmed, verdict):
    script.finds("delivery", OWNERSHIP | {"objects_to_approach": True})
    script.edits(rethink=[{"id": "Any customer", "reason": "Orders live elsewhere."}] * confirmed)
    assert review()["verdict"] == verdict


@pytest.mark.parametrize(("editor", "count"), [({}, 3), (Refusal(), 2), (Text("{}"), 2)])
def test_without_the_editor_findings_merge_by_anchor_and_quote(review, script, editor, count):
    script.editor = editor
    script.finds("security", OWNERSHIP, finding("Shipped orders are cancelled", "mark it cancelled"))
    script.finds("edge-cases", OWNERSHIP | {"title": "Strangers get in", "edit": {}})
    report = review()
    assert (len(report["findings"]), any("editor failed" in notice for notice in report["notices"])) == (
        count,
        count == 2,
    )


async def test_a_conflict_comes_first_shows_both_sides_and_a_weak_finding_is_folded(app, repo, script):
    script.finds("security", OWNERSHIP, finding("Tokens may leak", "the new grid", confidence=25))
    script.finds("simplicity", finding("No queue", "Call the payment", severity="medium", suggestion="Call it inline."))
    script.finds("edge-cases", finding("Outages", "provider with", severity="medium", suggestion="Queue the refund."))
    script.edits(conflicts=[{"ids": ["No queue", "Outages"], "reason": "Simple or durable."}])
    pull = repo.open_pull({PATH: PLAN})
    await app.settle()
    text = sticky(pull)
    [row] = re.findall(r"^\| \[F1\].*", text, re.MULTILINE)
    assert "**simplicity:** Call it inline." in row
    assert "**edge-cases:** Queue the refund." in row
    assert text.index("Conflict") < text.index("Must address") < text.index("suppressed for low confidence")
    assert len(pull.review_comments) == 2
    data = json.loads(re.search(r"```json\n(.*)\n```", check(pull).text)[1])
    assert titles(data["reports"][0]["suppressed"]) == ["Tokens may leak"]


def test_findings_sort_by_severity_then_agreement_then_category(review, script):
    def at(title, quote, category, severity="high"):
        return finding(title, quote, severity=severity, category=category)

    script.finds(
        "security",
        at("Fifth", "has not shipped", "security", "medium"),
        at("Fourth", "gets the money", "design"),
        at("Third", "mark it cancelled", "concurrency"),
        at("Second", "payment provider", "security"),
        at("First", "the new grid", "scope"),
    )
    script.finds("simplicity", at("First", "the new grid", "scope"))
    assert titles(review()["findings"]) == ["First", "Second", "Third", "Fourth", "Fifth"]


def test_sarif(cli, review, script):
    script.finds("security", OWNERSHIP)
    [result] = cli("review", "--format", "sarif").json["runs"][0]["results"]
    assert (result["level"], result["locations"][0]["physicalLocation"]["region"]["startLine"]) == ("error", 15)


def test_findings_that_only_sound_alike_stay_apart(review, script):
    script.finds("security", finding("Cancel endpoint has no ownership check", "mark it cancelled"), {"title": ""})
    script.finds("edge-cases", finding("Cancel endpoint has no shipped check", "mark it cancelled"))
    script.finds("simplicity", finding("A retry fails when the refund already exists", "payment provider"))
    report = review()
    assert (len(report["findings"]), [drop["reason"] for drop in report["dropped"]]) == (3, ["empty"])


@pytest.mark.parametrize(
    ("path", "quote", "shown"),
    [
        ("main.go", "func serve()", ("cmd/srv/main.go", "func serve()")),
        ("main.go", "package main", ("main.go", "package main")),
        ("cmd/srv/main.go (serve)", "func serve()", ("cmd/srv/main.go", "func serve()")),
        *(
            (path, "return count\n  > limit", ("internal/store/db/q.go", "return count > limit"))
            for path in ("…/db/q.go", "internal/…/q.go", "internal/db/q.go")
        ),
        ("internal/db/q.go", "return count limit", None),
        ("internal/db/q.go", "", None),
        ("other/q.go", "return count", None),
    ],
)
def test_the_quote_settles_which_file_is_meant(cli, review, script, path, quote, shown):
    files = {"main.go": "package main\n", "cmd/srv/main.go": "package main\nfunc serve() {}\n"}
    cli.commit(files | {"internal/store/db/q.go": "return count\n  > limit\n"})
    script.finds("lead", OWNERSHIP | {"explanation": "See q.go.", "evidence": [{"path": path, "quote": quote}]})
    evidence = [(item["path"], item["quote"]) for found in review()["findings"] for item in found["evidence"]]
    assert evidence == ([shown] if shown else [])
