import pytest

from planharden import resources
from planharden.config.yamlfile import ConfigError
from planharden.panel.critic import built_in_critics, is_critic_file, parse_critic
from tests.harness.script import ALWAYS_ON


def test_the_built_in_critics_load_and_templates_are_skipped():
    assert set(ALWAYS_ON) <= {critic.name for critic in built_in_critics()}
    assert not is_critic_file("_template.md")


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ("Look for bugs.\n", 1, "front matter"),
        ("---\nname: a\ndescription: b\nactivation: always\ncolour: red\n---\nText\n", 5, "unknown key `colour`"),
        ("---\nname: Not A Name!\ndescription: b\nactivation: always\n---\nText\n", 2, "`name`"),
        ("---\nname: a\ndescription: b\nactivation: always\n---\n\n", 5, "what to look for"),
    ],
)
def test_a_broken_critic_is_reported_at_its_line(text, line, message):
    with pytest.raises(ConfigError) as caught:
        parse_critic("a.md", text.encode())
    assert (caught.value.problems[0].line, message in caught.value.problems[0].message) == (line, True)


def test_the_template_loads_as_it_stands():
    assert parse_critic("mine.md", (resources.CRITICS / "_template.md").read_bytes()).name == "my-critic"


@pytest.mark.parametrize("critic", [c for c in built_in_critics() if c.name != "lead"], ids=lambda critic: critic.name)
def test_a_built_in_critic_has_every_part(critic):
    parts = ["## Look for", "## Do not raise", "## Severity", "## Codebase searches", "## Examples"]
    assert [part for part in parts if part not in critic.brief] == []
    assert [part for part in parts if part in critic.checklist] == parts[:3]
