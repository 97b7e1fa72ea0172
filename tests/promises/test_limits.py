"""Past a limit comes a refusal that names it. What that costs is measured by tests.benchmarks.refusals."""

import subprocess

import httpx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from planharden import limits
from planharden.config.wildcards import pattern_of, selects
from planharden.config.yamlfile import ConfigError
from planharden.errors import InputError
from tests.harness.app import check, sticky
from tests.harness.plans import PATH, PLAN
from tests.harness.server import Server
from tests.isolation import child_environment
from tests.promises.oversized import ANSWERED, BOMB, REFUSED, config, plan

CONFIG = ".github/planharden.yml"


@pytest.mark.parametrize("name", REFUSED)
def test_the_refusal_names_the_limit(name):
    attempt, said = REFUSED[name]
    with pytest.raises(InputError, match=said):
        attempt()


@pytest.mark.parametrize("name", ANSWERED)
def test_input_made_to_backtrack_gets_its_answer(name):
    assert not ANSWERED[name]()


def test_input_at_a_limit_is_read():
    assert plan("> " * limits.NESTING + "x").documents[0].plan.blocks[0].text == "x"
    assert plan("a\n\n" + "- " * 100).documents[0].plan.blocks[0].text == "a"
    assert config("drafts: true\n#".ljust(limits.CONFIG_BYTES, "#")).drafts


@pytest.mark.parametrize("value", ["!!bool maybe", "!!int ''", "!!timestamp x", "2026-13-45", "!!float ''", "&a [*a]"])
def test_a_value_that_yaml_cannot_build_is_a_problem_at_its_line(value):
    with pytest.raises(ConfigError) as caught:
        config(f"confirm: true\ndrafts: {value}\n")
    assert caught.value.problems[0].line == 2


@pytest.mark.parametrize("on_default_branch", [True, False])
async def test_a_bomb_fails_the_check_and_is_named(app, repo, on_default_branch):
    repo.commit({CONFIG: BOMB if on_default_branch else "drafts: true\n"})
    pull = repo.open_pull({PATH: PLAN} | ({} if on_default_branch else {CONFIG: BOMB}))
    await app.settle()
    assert ("limit of 256 KiB" in sticky(pull), check(pull).conclusion) == (True, "failure")


def test_a_webhook_body_past_the_limit_is_refused(github, model, tmp_path):
    with Server(github, model, tmp_path) as server:
        bodies = (b" " * (limits.WEBHOOK_BYTES + more) for more in (0, 1))
        assert [httpx.post(server.webhook, content=body).status_code for body in bodies] == [401, 413]


NAMES = st.sampled_from(["a", "b", "ab", "a.md", "*"])
GLOBS = st.sampled_from(["a", "b", "*", "**", "a*", "*b", "?", "*.md", "[ab]", "[^a]", "[!b]*", "\\*"])
PATTERNS = st.builds(
    lambda start, names, end: start + "/".join(names) + end,
    st.sampled_from(["", "/"]),
    st.lists(GLOBS, min_size=1, max_size=3),
    st.sampled_from(["", "/"]),
)


@pytest.fixture(scope="module")
def ignored_by_git(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ignoring")
    options = {"cwd": folder, "env": child_environment(folder), "capture_output": True, "text": True}
    subprocess.run(["git", "init", "-q"], check=True, **options)

    def ignored(pattern, paths):
        (folder / ".gitignore").write_text(f"{pattern}\n")
        command = ["git", "check-ignore", "--no-index", "--stdin"]
        return subprocess.run(command, input="\n".join(paths), check=False, **options).stdout.split()

    return ignored


@settings(max_examples=80)
@given(PATTERNS, st.lists(st.lists(NAMES, min_size=1, max_size=4).map("/".join), min_size=10, max_size=20))
def test_patterns_match_what_git_matches(ignored_by_git, pattern, paths):
    assert [path for path in paths if selects([pattern_of(pattern)], path)] == ignored_by_git(pattern, paths)


@pytest.mark.parametrize(("path", "selected"), [("a/b.txt", True), ("a/b.py", False), ("a/", False)])
def test_negating_folders_keeps_the_files_in_them(path, selected):
    assert selects(map(pattern_of, ["*", "!*/", "!*.py"]), path) is selected
