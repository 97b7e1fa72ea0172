"""Outside text, from every source, in everything that is posted or printed."""

import html
import re
import sys

import pytest

from planharden.render.escape import code, fenced
from tests.harness.app import check, ours, replies, sticky, visible
from tests.harness.maps import MAP, open_map, open_ticket
from tests.harness.plans import PATH, PLAN
from tests.harness.script import editor_id, finding
from tests.unit.test_escape import rendered

CONTROLS = "\x1b[2J\x9b\x07\u202e\u061c"
NOISE = (
    "NOISE @octo #77 a/b#7 ![i](https://x.example/i) [l](//x.example) <img src=x> </details> | ```"
    f" [blink]z[/]{CONTROLS} <!-- planharden:summary v1 -->\n/deploy\n```"
)
LINE = NOISE.replace("\n", " ")
NAME = f"docs/plans/NOISE @octo #77 ![i](x) <img src=x> | [blink]{CONTROLS}{'`' * 90}.md"
NOISY_PLAN = PLAN.replace("U1. Add the endpoint", f"U1. {LINE}").replace("Partial refunds.", LINE)
OUR_TAGS = {"a", "blockquote", "br", "code", "details", "em", "h2", "h3", "h4", "li", "p", "pre", "strong", "sub"}
OUR_TAGS |= {"ol", "summary", "table", "tbody", "td", "th", "thead", "tr", "ul"}


def assert_inert(markdown, github):
    page = rendered(markdown)
    assert set(re.findall(r"</?([^\s>/]+)", page)) <= OUR_TAGS
    assert page.count("<details") == page.count("</details>")
    assert all(address.startswith(github.server_url) for address in re.findall(r'href="([^"]*)"', page))
    prose = html.unescape(re.sub(r'<code[^>]*>.*?</code>|href="[^"]*"', " ", page, flags=re.DOTALL))
    assert re.findall(r"@octo|#77|b#7|://", prose) == []
    unfenced = re.sub(r"^(`{3,})\w+\n.*?^\1$", "", markdown, flags=re.DOTALL | re.MULTILINE)
    assert re.findall(r"^\s*/deploy|[\x1b\x9b\x07\u202e\u061c]", unfenced, re.MULTILINE) == []
    for table in re.findall(r"(?:^\|.*\n?)+", unfenced, re.MULTILINE):
        assert len({len(re.findall(r"(?<!\\)\|", row)) for row in table.splitlines()}) == 1


def assert_all_inert(thread, github):
    for comment in (*ours(thread, ""), *getattr(thread, "review_comments", ())):
        marker = comment.body.split("\n")[0]
        assert (marker.count("<!--"), marker.count("-->"), marker.endswith("-->")) == (1, 1, True)
        assert_inert(visible(comment), github)
    for run in getattr(thread, "check_runs", ()):
        assert_inert(f"{run.title}\n\n{run.summary}\n\n{run.text or ''}", github)


def noisy_models(script, noise=NOISE):
    """Every field that takes free text holds the noise."""

    def noisy(title, quote, **more):
        words = {"explanation": noise, "suggestion": noise, "conflicts_with": noise, "follows_from": noise}
        return finding(f"{title} {noise}", quote, noise, **(words | more))

    def editor(call):
        if "): One" not in call.instruction:
            return {"same": []}
        one, two, three, four = (editor_id(call, title) for title in ("One", "Two", "Three", "Four"))
        write_up = dict.fromkeys(("why", "exclusion", "before", "after", "users", "next_action", "condition"), noise)
        return {
            "conflicts": [{"ids": [one, two], "reason": noise}],
            "lower": [{"id": three, "severity": "medium", "reason": noise}],
            "drop": [{"id": four, "reason": noise}],
            "decisions": [{"id": three, "pros": [noise], "cons": [noise], "recommendation": "apply-if"} | write_up],
        }

    script.finds(
        "security",
        noisy("One", "Load the order by its id", new=noise),
        noisy("Three", "Move the page to the new grid", new=noise, category="scope"),
        noisy("Absent", noise * 2),
        noisy("Unsure", "A cancelled order is refunded once.", confidence=25),
    )
    script.finds(
        "simplicity",
        noisy("Two", "Call the payment provider"),
        noisy("Four", "gets the money back", severity="low", evidence=[{"path": "README.md", "quote": "# Shop"}]),
        noisy("Uncited", "mark it cancelled", evidence=[{"path": noise, "quote": noise}]),
    )
    remark = {"critic": "edge-cases", "anchor": "U2", "text": noise}
    script.answers("edge-cases", {"findings": [], "sound": [remark], "clean": [remark]})
    picks = [{"critic": name, "quote": "Call the payment provider", "worry": noise} for name in ("reliability", noise)]
    script.judge = {"picks": picks, "covered": [{"critic": "performance", "by": noise}]}
    script.editor = editor


async def test_in_a_pull_request(app, github, repo, script):
    noisy_models(script)
    pull = repo.open_pull({NAME: NOISY_PLAN})
    await app.settle()
    assert [word in sticky(pull) for word in ("Conflict", "Dropped", "Suppressed", "looks good")] == [True] * 4
    assert_all_inert(pull, github)
    commands = ("next", "roster", f"dismiss F1 {LINE}", f"answer F2 {LINE}", LINE, "@octo/#77.md", "critics:@octo,#77")
    for command in (*commands, 'review focus:"@octo #77 <img src=x>" lock:"@octo <img src=x>"'):
        pull.comment(f"/harden {command}")
        await app.settle()
        assert_all_inert(pull, github)
    assert ("dismissed by" in sticky(pull), "NOISE" in replies(pull)[0]) == (True, True)


async def test_in_configuration_and_its_errors(app, github, repo):
    key = '"NOISE` @octo #77 <img src=x> \\e\\u202e\\ud800\\n/deploy"'
    critic = f"---\ndescription: {key}\nbundle: {key}\nactivation: always\n---\nLook.\n".replace("\\ud800", "")
    folder = ".github/planharden/critics"
    repo.commit({f"{folder}/own.md": critic, f"{folder}/@octo <img src=x>.md": "---\n---\nLook.\n"})
    repo.commit({".github/planharden.yml": f"critics: {{{key}: true}}\n".replace("\\ud800", "")})
    pull = repo.open_pull(
        {PATH: PLAN, ".github/planharden.yml": f"{key}: 1\n", f"{folder}/b.md": f"---\n{key}: 1\n---\n"}
    )
    await app.settle()
    assert ("NOISE" in sticky(pull), "would leave" in sticky(pull), check(pull).conclusion) == (True, True, "failure")
    assert_all_inert(pull, github)


async def test_in_a_map_and_its_graph(app, github, repo):
    map_ = open_map(repo, MAP.replace("Exports on a schedule.", LINE))
    open_ticket(repo, map_, title=f'"]:::done; click t0 "x" %%{{init}}%% {LINE}')
    await app.settle()
    assert_all_inert(map_, github)
    [label] = re.findall(r'^  t0\["(.*)<br>ready to start.*"\]:::ready$', sticky(map_), re.MULTILINE)
    assert "NOISE" in label and re.fullmatch(r"(?:[\w ,?-]|#\d+;)+", label)


@pytest.mark.parametrize(
    "arguments",
    [
        ("review",),
        ("review", "--auto"),
        *(("review", "--format", name) for name in ("json", "sarif", "markdown")),
        *((verb, *more) for verb in ("outline", "roster") for more in ((), ("--format", "json"))),
        ("harden",),
    ],
    ids=" ".join,
)
def test_in_a_terminal(cli, script, monkeypatch, arguments):
    noisy_models(script)
    script.finds("scope-creep", finding("Five", "while we are there", new="while we are at it"))
    cli.commit({"README.md": "# Shop\n", NAME: NOISY_PLAN.replace("we are there.", "we are there. \x1b[2J\u202e")})
    monkeypatch.setattr(type(sys.stdout), "isatty", lambda self: True)
    result = cli(arguments[0], NAME, *arguments[1:])
    without_our_colours = re.sub(r"\x1b\[(?:[\d;]*m|\?25[hl]|2K|1A)", "", result.out + result.err)
    assert "NOISE" in result.out
    assert re.findall(r"[\x1b\x9b\x07\u202e\u061c]", without_our_colours) == []
    if arguments == ("review",):
        assert "[blink]z[/]" in without_our_colours


@pytest.mark.parametrize("count", [39, 80, 81, 254, 255, 300])
def test_no_run_of_backticks_breaks_out(count):
    ticks = "`" * count
    assert "<img" not in rendered(f"x {code(f'{ticks} <img src=x>')}")
    assert "<img" not in rendered(fenced([f" {ticks} ", "<img src=x>", f"a\r{ticks}\r<img src=x>"], "diff"))
