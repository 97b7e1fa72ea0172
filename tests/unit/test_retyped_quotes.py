import pytest

from planharden.findings.from_critics.evidence import Cited, check_evidence, cited_path
from planharden.findings.from_critics.schema import Claim
from planharden.findings.from_critics.validate import validate
from planharden.plan.anchors import Place, locate
from planharden.plan.quotes import QuoteIndex
from planharden.plan.subject import read_subject

SAID = 'Show "Try again" to users'
STEPS = "Write the row, then send an email to the owner"


@pytest.mark.parametrize(
    ("text", "quote", "shown"),
    [
        *((SAID, f"Show {a}Try again{b} to users", SAID) for a, b in ("“”", "«»", "„“", "「」", "''")),
        *((SAID, f"{a}{SAID}{b}", SAID) for a, b in ('""', "«»", "「」")),
        (SAID, "Show « Try again »", 'Show "Try again"'),
        *(
            (STEPS, f"Write the row {dots} to the owner", STEPS)
            for dots in ("...", "…", "[...]", "[…]", "(…)", "(...)", ". . .", "……", "....")
        ),
        *((STEPS, f"{dots} then send {dots}", "then send") for dots in ("...", "…", "[...]", "(…)", ". . .")),
        (STEPS, '"…then send an email."', "then send an email"),
        (STEPS, "Write row then send email, to owner", STEPS),
        (STEPS, "write a row, then send the email", "Write the row, then send an email"),
        ("Add a\nqueue, then retry", "Add queue then retry", "Add a queue, then retry"),
        ("Add queue first", "Add a queue first", "Add queue first"),
        ("A worker drains it.", "The worker drains it.", "worker drains it."),
        ("Use plan A for now", "use plan a for now", "Use plan A for now"),
        ("Wait 10 ms", "wait 10ms", "Wait 10 ms"),
        ("Use 100 or 10", "10", "10"),
        ("Call `f(...)` twice", "call f(...) twice", "Call `f(...)` twice"),
        ("First. **Never** read [the file](a.md). Last.", "never read the file", "**Never** read [the file](a.md)"),
        ("> Keep it\n> for a week", "Keep it for a week", "Keep it for a week"),
        ("Start here " + "and on " * 40 + "end there", "Start here ... end there", "Start here … end there"),
        *(("ok = count\n  >= limit;", f"count{gap}>= limit;", "count >= limit;") for gap in ("\n  ", " ")),
        ("```\nok = count\n  > limit\n```", "count\n  > limit", "count > limit"),
        ("> Keep it\n> for a week", "> Keep it\n> for a week", "Keep it for a week"),
        ("Add a flag to the command.", "…flag to the comm…", "flag to the command"),
        ("Add a flag to the command.", "“…lag to comm...”", "flag to the command"),
        ("It is unsafe to retry", "…safe to retry", "unsafe to retry"),
        ("Delete the row without asking the user", "Delete the row.", "Delete the row"),
        ("Send mail\n\nNo changes are needed", "Send mail.", "Send mail"),
        *((f"Do not{gap}cache the token.", "Cache the token.", "Do not cache the token.") for gap in " \n"),
        ("## Why not\n\nCache the token.", "Cache the token.", "Cache the token."),
        ("Save rows that are not locked to disk", "Save rows ... to disk", "Save rows that are not locked to disk"),
        ("Return retries[n](3) here", "retries[n](3) here", "retries[n](3) here"),
        ("self._cache = 1", "_cache = 1", "_cache = 1"),
        *(("_Always read it_ first", quote, "_Always read") for quote in ("always read", "_always read")),
        *(
            (f"Add a {thing}", f"Add {thing}", f"Add a {thing}")
            for thing in ("`--force` flag", "`<Button>`", "for loop")
        ),
        ("订单失败后，重试3次并通知用户。", "失败后重试3次", "失败后，重试3次"),
        ("订单失败后\n通知用户。", "后通知", "后 通知"),
        ("注文は「保留」になる", '注文は"保留"に', "注文は「保留」に"),
    ],
)
def test_a_retyped_quote_gives_the_texts_own_words(text, quote, shown):
    index = QuoteIndex(text.split("\n"))
    assert [passage.text for passage in index.passages(quote)] == [shown]
    assert index.find(shown)


@pytest.mark.parametrize(
    ("text", "quote"),
    [
        ("Make 3 retries", "Make 5 retries"),
        ("Make 13 retries", "3 retries"),
        *((f"Keep {number} rows", "Keep 10") for number in ("100", "10,000", "10.5", "10_000")),
        *((f"Keep {number} rows", "Keep 15 rows") for number in ("1.5", "1,5", "1, 5", "1 * 5")),
        *((f"Keep {number} rows", "5 rows") for number in ("1.5", "-5", ".5")),
        ("Keep 100 rows", "Keep 10..."),
        ("Index user_ids", "Index user_id"),
        ("Index user_id", "Index user"),
        ("Index user_id", "Index userid"),
        ("It is not safe", "It is safe"),
        ("It is not safe", "It is ... safe"),
        ("It is not", "It is."),
        ("It can't retry", "It can"),
        ("It is unsafe to retry", "safe to retry"),
        ("A non-blocking call", "blocking call"),
        ("Use plan A first", "Use plan first"),
        ("Use plan first", "Use plan A first"),
        ("Use plan B", "Use plan A"),
        ("Plan B is cheaper", "A is cheaper"),
        ("Call f(a, b)", "Call f(b)"),
        ("Call f(b)", "Call f(a, b)"),
        ("Call f(a, b)", "Call f(ab)"),
        ("return a + b", "return + b"),
        ("return a - b", "return - b"),
        ("f(a for x in b)", "f(for x in b)"),
        ("if count\n  >= 5", "count = 5"),
        ("retries[n](3)", "retries[n](30)"),
        ("handlers[kind](request)", "handlers[kind](response)"),
        ("self._cache = 1", "self.cache = 1"),
        ("self.cache = 1", "self._cache = 1"),
        ("call _save now", "call save now"),
        ("the token is not in any way checked", "the token is ... checked"),
        ("Add a flag to the command", "flag to the comm …"),
        ("重试13次", "3次"),
        ("重试十三次", "三次"),
        ("这样不安全", "安全"),
        ("Start " + "and on " * 200 + "end", "Start ... end"),
        (STEPS, "the owner ... Write"),
        *((STEPS, quote) for quote in ("", "...", '""', "the ,")),
    ],
)
def test_a_changed_quote_is_not_found(text, quote):
    assert QuoteIndex(text.split("\n")).passages(quote) == []


PLAN = """# Orders
## Design
Check it.
### Storage
Check it. Rows are **kept**, for a year.
## U1. Export
Check it.
## ~~U2. Restyle~~
Check it. Use the grid.
"""
SUBJECT = read_subject("plan", "plan.md", PLAN.encode())


@pytest.mark.parametrize(
    ("anchor", "quote", "outcome"),
    [
        *((anchor, "Rows are kept", 5) for anchor in ("Design > Storage", "U1, AC1", "line 12", "zzz", "U2", "")),
        *((anchor, "Check it", 5) for anchor in ("Design > Storage", "Nowhere / Storage", "line 5", "plan.md:5")),
        *((anchor, "Check it", 7) for anchor in ("U1, AC1", "AC9 U1", "Units (Export)", "L7")),
        ("zzz", "Check it", 3),
        ("U2", "Check it", "struck"),
        ("zzz", "Use the grid", "struck"),
        ("U1", "Rows are not kept", "quote-not-found"),
    ],
)
def test_the_quote_places_a_finding(anchor, quote, outcome):
    place = locate(SUBJECT, anchor, quote)
    assert (place.start_line if isinstance(place, Place) else place) == outcome


def test_a_finding_shows_the_plans_own_words():
    claim = Claim.model_validate({"title": "Too long", "anchor": "?", "quote": "“rows are kept for year”"})
    assert validate(claim, ("scope",), SUBJECT, lambda *_: ()).quote == "Rows are **kept**, for a year"


def test_cells_of_a_page_are_separate_words():
    page = read_subject(
        "plan",
        "plan.html",
        b"<h1>T</h1><h2>U1. Export</h2><table><tr><td>Limit</td><td>ten <b>rows</b></td></tr></table>",
    )
    assert locate(page, "", "ten rows").quote == "ten rows"


CODE = ["def refund(order):", "    return pay(order, 100)", *["# filler line"] * 200, "LIMITS = {", "    12: 'dozen',"]
FILES = {"app/pay.py": [*CODE, "def refund(order):"], "lib/pay.py": ["def charge(order):", "# filler line"]}
BOTH = [("app/pay.py", "def refund(order): return pay(order, 100)", 1)]
SECOND = [("app/pay.py", "return pay(order, 100)", 2)]


@pytest.mark.parametrize(
    ("path", "quote", "outcome"),
    [
        *(
            ("app/pay.py", f"{prefix.format(1)}{CODE[0]}\n{prefix.format(2)}{CODE[1]}", BOTH)
            for prefix in ("{}: ", "{}| ", "  {} | ", "{}\t", "L{} ", "L{}: ", "{}→", "app/pay.py:{}: ")
        ),
        *(
            ("app/pay.py", form.format("return pay(order, 100)"), SECOND)
            for form in (
                *("2: {}  [in refund]", "{}  [in refund]", "app/pay.py:\n2: {}\n2 more, on lines 4, 5"),
                *("2 {}", "app/pay.py:2 {}", "app/pay.py: 2: {}", "```python\n{}\n```"),
            )
        ),
        *(
            ("app/pay.py", f"{start}{CODE[0]}\n{CODE[1]}", BOTH)
            for start in (
                *("1-2: ", "app/pay.py:1-2: ", "app/pay.py, lines 1 to 2:\n"),
                "app/pay.py, lines 1 to 2 (it goes on to line 9):\n",
            )
        ),
        ("app/pay.py", "2 pay(order, 100)", "evidence-not-found"),
        ("app/pay.py", "app/pay.py\n2: return pay(order, 100)", SECOND),
        ("app/pay.py", "app/pay.py:2: return pay(order, 100)\nlib/pay.py:1: def charge(order):", SECOND),
        ("app/pay.py", "app/pay.py:2: …turn pay(order, 100)", SECOND),
        ("app/pay.py", "1: def refund(ord…", [("app/pay.py", "def refund(order", 1)]),
        ("app/pay.py", "2: return pay(order, 100)\n203: LIMITS = {", [*SECOND, ("app/pay.py", "LIMITS = {", 203)]),
        ("app/pay.py", '12: "dozen"', [("app/pay.py", "12: 'dozen'", 204)]),
        *((f"app/pay.py{at}", CODE[1], SECOND) for at in (":2", ":1-30", ":2:5", "#L1-L3", " (lines 1-3)")),
        ("app/pay.py:200-210", CODE[0], [("app/pay.py", CODE[0], 205)]),
        ("pay.py", "def charge", [("lib/pay.py", "def charge", 1)]),
        ("pay.py", "# filler line", "evidence-not-found"),
        ("pay.py", "", "evidence-not-found"),
        ("app/pay.py", "2: return pay(order, 10", "evidence-not-found"),
        ("app/pay.py", "2: return pay(order, 10…", "evidence-not-found"),
        ("app/pay.py", "2: …xyz pay(order, 100)", "evidence-not-found"),
        ("app/pay.py", "1: def refund(order):\n2: return None", "evidence-not-found"),
        ("app/pay.py", "12:", [("app/pay.py", "12:", 204)]),
        ("app/pay.py", "7:", "evidence-not-found"),
    ],
)
def test_evidence_survives_the_way_it_was_copied(path, quote, outcome):
    claim = Claim.model_validate({"title": "Pays twice", "evidence": [{"path": path, "quote": quote}]})
    written = cited_path(claim.evidence[0])
    files = [(name, QuoteIndex(lines)) for name, lines in FILES.items() if name.endswith(written)]
    found = check_evidence(claim, SUBJECT, Cited({written: files}, readable=True))
    assert (found if isinstance(found, str) else [(each.path, each.quote, each.line) for each in found]) == outcome
