"""The files that deploy planharden agree with each other and with the command line."""

import configparser
import json
import re
import shlex
import tomllib
from pathlib import Path

import pytest
import yaml

from tests.harness.plans import PATH, PLAN

ROOT = Path(__file__).parents[2]
DOCKERFILE = (ROOT / "deploy/Dockerfile").read_text()
DRAIN_SECONDS = 35


def unit():
    parser = configparser.ConfigParser(interpolation=None)
    parser.read(ROOT / "deploy/planharden.service")
    return parser["Service"]


def test_the_image_is_given_all_that_the_wheel_holds():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    packed = project["tool"]["hatch"]["build"]["targets"]["wheel"]["force-include"]
    copied = {name for line in re.findall(r"^COPY (?!--)(.*)", DOCKERFILE, re.MULTILINE) for name in line.split()[:-1]}
    assert copied >= {"src", "pyproject.toml", project["project"]["readme"], *packed}
    assert copied == set(re.findall(r"^!(.*)", (ROOT / ".dockerignore").read_text(), re.MULTILINE))


def test_the_start_commands_are_ones_that_serve_takes(cli, monkeypatch):
    started = []
    monkeypatch.setattr("planharden.server.app.serve", lambda _, host, port, *more: started.append((host, port)))
    cli(*json.loads(re.search(r"^CMD (.*)", DOCKERFILE, re.MULTILINE)[1]))
    cli(*shlex.split(unit()["ExecStart"])[1:])
    assert started == [("0.0.0.0", 8000), ("127.0.0.1", 8000)]


def test_the_server_is_given_time_to_drain():
    service = yaml.safe_load((ROOT / "deploy/compose.yml").read_text())["services"]["planharden"]
    assert min(int(service["stop_grace_period"].removesuffix("s")), int(unit()["TimeoutStopSec"])) >= DRAIN_SECONDS


@pytest.mark.parametrize("extra", ["bedrock", "vertex"])
def test_an_extras_lock_ships_the_versions_that_are_tested(extra):
    def pins(name):
        lines = (ROOT / f"deploy/requirements{name}.lock").read_text().splitlines()
        return {line.split()[0] for line in lines}

    assert pins("") < pins(f"-{extra}") < pins("-dev")


def test_the_hook_checks_plans_alone_and_calls_no_model(cli, model):
    hook = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())[0]
    command = [*shlex.split(hook["entry"])[1:], *hook["args"]]
    cli.commit({PATH: PLAN, "docs/plans/README.md": PLAN, "app/other.py": "A = 1\n"})
    assert cli(*command, "docs/plans/README.md", "app/other.py").status == 0
    result = cli(*command, PATH, "app/other.py")
    assert (result.status, "app/orders.py" in result.out) == (0, True)
    cli.write({PATH: f"{PLAN}\nSign in with ghp_{'a1B2c3' * 6}.\n"})
    assert cli(*command, PATH).status == 1
    cli.write({".github/planharden.yml": f"ignore: {PATH}\n"})
    assert (cli(*command, PATH).status, model.calls) == (0, [])
