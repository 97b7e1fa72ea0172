"""Input past each limit, and input made to be slow. The tests assert the outcome; a benchmark measures its cost."""

from planharden.checks.paths.files import RepoFiles
from planharden.checks.registry import run_checks
from planharden.config.repository import RepoConfig, parse_config
from planharden.findings.edits.locate import resolve_edit
from planharden.findings.edits.safety import concern
from planharden.panel.critic import parse_critic
from planharden.panel.keywords import PlanWords
from planharden.plan.subject import of_files
from planharden.plan.wayfinder import references
from planharden.ports.repository import Tree
from planharden.render.escape import inert
from planharden.roster.codeowners import parse_codeowners
from planharden.threads.commands.table import commands_in
from tests.harness.plans import PLAN

KIB = 1024
BOMB = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 30)
)
MERGES = "a0: &a0 {k: 1}\n" + "".join(f"a{n}: &a{n} {{<<: [*a{n - 1}, *a{n - 1}]}}\n" for n in range(1, 60))
WILD, LONG_NAME = "*a*a*a*a*b", "b/" + "a" * 255


def plan(text, name="plan.md"):
    return of_files(name, [(name, text.encode())])


def config(text):
    return parse_config(text.encode())


def critic(text):
    return parse_critic("a.md", text.encode())


# Each raises an InputError that says this.
REFUSED = {
    "A plan of 1 MiB and a byte": (lambda: plan("x" * (KIB * KIB + 1)), "limit of 1 MiB"),
    "Quotes nested 100,000 deep": (lambda: plan(">" * 100_000 + " x"), "limit of 64"),
    "Lists nested 100,000 deep": (lambda: plan("- " * 100_000 + "x"), "limit of 64"),
    "HTML nested 100,000 deep": (lambda: plan("<ul><li>" * 100_000, "plan.html"), "limit of 64"),
    "A configuration of 256 KiB and a byte": (lambda: config("#" * (256 * KIB + 1)), "limit of 256 KiB"),
    "A critic of 256 KiB and a byte": (lambda: critic("#" * (256 * KIB + 1)), "limit of 256 KiB"),
    "A YAML alias bomb": (lambda: config(BOMB), "limit of 256 KiB"),
    "A YAML merge bomb in a critic": (lambda: critic(f"---\n{MERGES}---\nLook."), "limit of 256 KiB"),
    "YAML nested 100,000 deep": (lambda: config("a: " + "[" * 100_000), "more than 64 deep"),
    "100,000 YAML values": (lambda: config(f"labels: [{'a,' * 100_000}]"), "more than 5,000 values"),
    "100,000 YAML values by alias": (
        lambda: config(f"a: &a [{'1,' * 300}]\nlabels: [{'*a,' * 334}]"),
        "more than 5,000 values",
    ),
    "2,400 unknown keys": (lambda: config("".join(f"key{n}: 1\n" for n in range(2400))), "unknown key"),
    "A YAML number of 200,000 characters": (lambda: config("max_inline: 1" + ":1" * 100_000), "longer than 100"),
    "A glob of 2^40 alternatives": (lambda: config(f"plans: '{'{a,b}' * 40}'"), "at most 64 alternatives"),
    "A glob of 200,000 characters": (lambda: config(f"plans: '{'?' * 200_000}'"), "at most 300 characters"),
    "4,000 globs of 64 alternatives": (
        lambda: config("plans:\n" + f"- '{'{a,b}' * 6}'\n" * 4000),
        "at most 256 patterns",
    ),
    "100,000 keywords in a critic": (
        lambda: critic(f"---\nactivation: {'a,' * 100_000}\n---\nLook."),
        "at most 500",
    ),
}


def _ignored():
    grounds = RepoFiles(Tree(frozenset({"README.md"})), ignore_files={"": "*a*a*a*b\n"})
    return grounds.hides(LONG_NAME, "plan.md")


def _checked(line):
    return [found.title for result in run_checks(plan(f"{PLAN}\n{line}\n"), None, []) for found in result.findings]


def _concern(text, protected=()):
    [document] = plan(text).documents
    return concern(resolve_edit(document, "mark it cancelled", "mark it void"), document, protected)


# Each is within the limits, and gives nothing.
ANSWERED = {
    "Five wildcards against a name of 255 characters": lambda: RepoConfig(plans=(WILD,)).is_plan(LONG_NAME),
    "Four `**` against a path 2,000 deep": lambda: RepoConfig(plans=("**/a/" * 4 + "b",)).is_plan("b" + "/a" * 2000),
    "The same name in CODEOWNERS": lambda: parse_codeowners("C", f"{WILD} @a\n".encode()).of(LONG_NAME),
    "The same name in .gitignore": _ignored,
    "A keyword of 100 words in 20,000 like them": lambda: PlanWords(plan("a " * 20_000)).find("a " * 99 + "b"),
    "200,000 underscores in a table": lambda: _checked(f"| a |\n|-|\n| a{'_' * 200_000}x |"),
    "An edit beside 50,000 open images": lambda: _concern(f"{PLAN}\n## Notes\n\n{'![' * 50_000}\n"),
    "A `protected` name that is a regular expression": lambda: _concern(PLAN, ["(a+)+$" * 50]),
    "A ticket line of 32,000 dotted words": lambda: references("a." * 32_000, "acme/shop"),
    "A comment of 16,000 open HTML comments": lambda: commands_in("a /harden " + "<!--" * 16_000),
    "An answer of 60,000 brackets and a mention": lambda: "`@a" not in inert("@a" + ")" * 60_000 + "x"),
}
