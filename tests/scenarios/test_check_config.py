"""`planharden check-config`, and the schema that it prints."""

from pathlib import Path

import jsonschema
import pytest
import yaml

from planharden.config.repository import CONFIG_PATH, CRITICS_FOLDER, RepoConfig

SCHEMA = Path(__file__).parents[2] / "deploy/planharden.schema.json"
CRITIC = "---\ndescription: Money\n---\nLook for rounding errors.\n"


def test_a_sound_repository_passes(cli):
    assert "defaults apply" in cli("check-config").out
    cli.write({f"sub/{CONFIG_PATH}": "critics: {money: true}\n", f"sub/{CRITICS_FOLDER}money.md": CRITIC})
    result = cli("check-config", "--repo", "sub")
    assert (result.status, result.out) == (0, f"{CONFIG_PATH} is valid. The repository has 1 critic of its own.\n")


def test_every_error_is_given_at_its_line(cli):
    cli.write({CONFIG_PATH: "drafts: true\nfail-on: never\nmax_inline: 99\n"})
    cli.write({f"{CRITICS_FOLDER}money.md": "---\nname: money\nmodle: x\n---\nLook.\n"})
    result = cli("check-config")
    places = [line.split(": ")[0] for line in result.out.splitlines()]
    assert (result.status, places) == (1, [f"{CONFIG_PATH}:2", f"{CONFIG_PATH}:3", f"{CRITICS_FOLDER}money.md:3"])


def test_a_name_that_no_critic_has_is_an_error(cli):
    cli.write({CONFIG_PATH: "critics:\n  money: true\n  securty: false\n", f"{CRITICS_FOLDER}money.md": "Look.\n"})
    result = cli("check-config")
    assert result.status == 1
    assert [line for line in result.out.splitlines() if "no critic" in line] == [
        f"{CONFIG_PATH}:3: `critics`: no critic is named `securty`; did you mean `security`?"
    ]


def test_files_that_the_app_would_not_read_are_errors(cli):
    cli.write({".github/planharden.yaml": "drafts: true\n"})
    assert f"name it {CONFIG_PATH}" in cli("check-config").out
    (cli.root / CONFIG_PATH).symlink_to("planharden.yaml")
    result = cli("check-config")
    assert (result.status, "symbolic link" in result.out) == (1, True)
    assert "is not a folder" in cli("check-config", "--repo", "nowhere").refusal


def test_the_committed_schema_is_current(cli):
    printed = cli("check-config", "--schema")
    assert printed.out == SCHEMA.read_text(), "Run: planharden check-config --schema > deploy/planharden.schema.json"
    jsonschema.Draft7Validator.check_schema(printed.json)
    assert [name for name, key in printed.json["properties"].items() if key["description"]] == [
        *RepoConfig.model_fields
    ]


@pytest.mark.parametrize(
    ("text", "valid"),
    [
        *((text, True) for text in ("", "plans: docs/*.md", "labels: [a, b]", "fail_on:", "checks: {secret: false}")),
        *((text, False) for text in ("plan: a", "plans: 3", "fail_on: always", "checks: {x: true}", "max_inline: 51")),
    ],
)
def test_the_schema_and_the_parser_agree(cli, text, valid):
    cli.write({CONFIG_PATH: text})
    validator = jsonschema.Draft7Validator(cli("check-config", "--schema").json)
    assert (validator.is_valid(yaml.safe_load(text)), cli("check-config").status == 0) == (valid, valid)
