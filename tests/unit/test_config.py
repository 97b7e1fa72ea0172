import pytest

from planharden.config.repository import RepoConfig, parse_config
from planharden.config.yamlfile import ConfigError
from planharden.threads.commands.table import commands_in

BOMB = "k0: &k0 [x, x]\n" + "".join(f"k{n}: &k{n} [{', '.join([f'*k{n - 1}'] * 9)}]\n" for n in range(1, 12))


@pytest.mark.parametrize(
    ("path", "is_plan"),
    [
        ("docs/Plans/2026/x.MD", True),
        ("plans/x.html", True),
        (".cursor/x.plan.md", True),
        ("api/plan.md", True),
        ("TESTING-PLAN.md", True),
        ("IMPLEMENTATION_PLAN_v2.md", True),
        (".agent/execplan-a.md", True),
        ("specs/001-a/tasks.md", True),
        (".kiro/specs/a/design.md", True),
        ("openspec/changes/a/proposal.md", True),
        ("docs/plans/README.md", False),
        ("docs/plans/TEMPLATE.md", False),
        ("docs/plans/PLANS.md", False),
        (".claude/commands/plan.md", False),
        ("web/node_modules/x/PLAN.md", False),
        ("docs/floorplan.md", False),
        ("specs/001-a/research.md", False),
    ],
)
def test_where_plans_live(path, is_plan):
    assert RepoConfig().is_plan(path) is is_plan


def test_own_patterns_replace_the_defaults():
    config = parse_config(b"plans: [docs/rfcs/*.md, templates/*.md]\nignore: '**/draft-*'\nlabels:\n")
    paths = ["docs/rfcs/1.md", "templates/a.md", "docs/rfcs/draft-2.md", "PLAN.md"]
    assert [config.is_plan(path) for path in paths] == [True, True, False, False]


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ("drafts: true\n\nmax_inlin: 3\n", 3, "did you mean `max_inline`?"),
        ("drafts: true\nfail_on: always\n", 2, "'never', 'needs-work' or 'partial'"),
        ("plans:\n  - a.md\n  - 3\n", 3, "valid string"),
        ("drafts: true\ndrafts: false\n", 2, "given twice"),
        ("a: [\n", 2, "not valid YAML"),
        ("- a\n", 1, "key: value"),
        ("plans: '*a*b*c*d*e*f*g'\n", 1, "wildcards"),
        ("a: " + "[" * 5000, 1, "nested"),
        (BOMB, 6, "256 KiB"),
    ],
    ids=range(9),
)
def test_a_problem_is_reported_at_its_line(text, line, message):
    with pytest.raises(ConfigError) as caught:
        parse_config(text.encode())
    assert caught.value.problems[0].line == line
    assert message in caught.value.problems[0].message


@pytest.mark.parametrize(
    ("body", "count"),
    [
        ("/harden", 1),
        ("Thanks.\r\n/Harden review\r\n", 1),
        ("/harden help\n/harden review", 2),
        ("Try /harden later", 0),
        ("/hardened", 0),
        ("`/harden`", 0),
        ("`a\n/harden\nb`", 0),
        ("> /harden", 0),
        ("> quoted\n/harden", 0),
        ("```\n/harden\n```", 0),
        ("    /harden", 0),
        ("<!--\n\n/harden\n-->", 0),
        ("Note <!--\n/harden\n-->", 0),
    ],
)
def test_a_command_starts_a_line_outside_quotes_code_and_comments(body, count):
    assert len(commands_in(body)) == count


def test_a_pasted_plan_loses_the_fence_around_it():
    [command] = commands_in("/harden\n\n````markdown\n# Plan\n```\ncode\n```\n````")
    assert command.pasted == "# Plan\n```\ncode\n```\n"
