"""A GitHub Actions runner: each of the fake's events starts `planharden review --post` with an empty data folder."""

import json
from fnmatch import fnmatch
from pathlib import Path

import yaml

WORKFLOW = yaml.safe_load((Path(__file__).parents[2] / "deploy/planharden-workflow.yml").read_text())
# YAML 1.1 reads the key `on` as true.
TRIGGERS = WORKFLOW[True]
BOT = "github-actions[bot]"


def _configures(push):
    paths = [
        path for commit in push["commits"] for change in ("added", "removed", "modified") for path in commit[change]
    ]
    return any(fnmatch(path, pattern) for path in paths for pattern in TRIGGERS["push"]["paths"])


def _is_from_a_branch(event):
    return event["pull_request"]["head"]["repo"]["id"] == event["repository"]["id"]


class Runner:
    def __init__(self, cli, github, repo):
        self.cli, self.github, self.repo = cli, github, repo
        granted = WORKFLOW["jobs"]["review"]["permissions"]
        self.permissions = {name.replace("-", "_"): level for name, level in granted.items()}
        self.variables = {"PLANHARDEN_SIGNING_KEY": "dummy-signing-key", "PLANHARDEN_DEBOUNCE_SECONDS": "0"}
        self.runs = 0
        github.credentials.for_workflow(repo)

    def queued(self):
        """The events that the shipped workflow listens to. What its own token does starts nothing."""
        # With no Actions policy, GitHub blocks `pull_request_target` in a public repository.
        renamed = {"pull_request": "pull_request_target"} if self.repo.private else {}
        events = [(renamed.get(d.event, d.event), d) for d in self.github.take_deliveries()]
        return [
            (name, {key: value for key, value in delivery.payload.items() if key != "installation"})
            for name, delivery in events
            if name in TRIGGERS
            and delivery.action in TRIGGERS[name].get("types", [None])
            and (name != "push" or _configures(delivery.payload))
            and (name != "pull_request" or _is_from_a_branch(delivery.payload))
            and delivery.payload["sender"]["login"] != BOT
        ]

    def environment(self, name, payload):
        self.runs += 1
        folder = self.cli.home / f"run-{self.runs}"
        folder.mkdir()
        (folder / "event.json").write_text(json.dumps(payload))
        self.summary, self.output = folder / "summary.md", folder / "output"
        return {
            "GITHUB_ACTIONS": "true",
            "GITHUB_EVENT_NAME": name,
            "GITHUB_EVENT_PATH": str(folder / "event.json"),
            "GITHUB_STEP_SUMMARY": str(self.summary),
            "GITHUB_OUTPUT": str(self.output),
            "GITHUB_TOKEN": self.github.credentials.for_workflow(self.repo, **self.permissions),
            "GITHUB_API_URL": self.github.api_url,
            "GITHUB_SERVER_URL": self.github.server_url,
            "PLANHARDEN_DATA_DIR": str(folder / "data"),
            "PLANHARDEN_MAP": "",
        } | self.variables

    def run(self, event, *arguments, **variables):
        self.cli.set(**self.environment(*event) | variables)
        return self.cli("review", "--post", *arguments)

    def last(self, *arguments, **variables):
        """Runs the newest event and drops the rest, as a concurrency group does."""
        return self.run(self.queued()[-1], *arguments, **variables)
