"""Measures the claim checks on real plans: python -m tests.benchmarks.claims GIT_DIR... [--each N] [--planted FILE]

Each plan is checked at the commit that added it, with that commit's parent as the base. Every alarm is printed, to be
read against the code. FILE is a JSON list of {"mirror", "commit", "path", "after_line", "text", "kind"}. Each text is
put into its plan alone, and is caught if a new finding of any check is on its lines. "mirror" is a git directory, or a
part of the path of one GIT_DIR.
"""

import argparse
import asyncio
import json
import os
import random
from collections import Counter
from pathlib import Path

from planharden.checks.registry import run_checks
from planharden.config.plan_paths import is_finished
from planharden.config.repository import RepoConfig
from planharden.errors import UnreadableError
from planharden.git.commit import Commit
from planharden.git.process import Git
from planharden.plan.multi_file import subject_of
from planharden.plan.subject import of_files
from planharden.ports.repository import RepositoryError, Revisions
from planharden.reading.claimed_code import audit_claims
from planharden.reading.repository_files import read_repo_files

PLAN_BYTES = 1 << 20


def git_in(mirror):
    trusting = {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "safe.directory", "GIT_CONFIG_VALUE_0": str(mirror)}
    return Git(Path(mirror), {"PATH": os.environ["PATH"], **trusting})


async def added_plans(git):
    """Gives a commit and a path for each plan. One that was moved counts where it first stood."""
    log = await git.run("log", "-M", "--diff-filter=A", "--name-only", "--format=@%H", "--", "*.md", seconds=600)
    plans, commit, config = {}, "", RepoConfig()
    for line in log.decode(errors="replace").splitlines():
        if line.startswith("@"):
            commit = line[1:]
        elif line and config.is_plan(line) and not is_finished(line):
            plans[subject_of(line)[0]] = (commit, line)
    return sorted(plans.values())


async def revisions_at(git, commit):
    shas = (await git.run("rev-list", "--parents", "-n1", commit)).decode().split()
    head, base = Commit(git, shas[0]), Commit(git, "".join(shas[1:2]))
    return Revisions(head, base, base)


async def checked(revisions, path, plant=None):
    """Gives the plan's audit, and the findings of the other checks."""
    name, paths = subject_of(path)
    texts = await revisions.head.read(list(dict.fromkeys([*paths, path])), PLAN_BYTES)
    if plant:
        lines = texts[path].split(b"\n")
        lines.insert(plant["after_line"], plant["text"].rstrip("\n").encode())
        texts[path] = b"\n".join(lines)
    subject = of_files(name, list(texts.items()))
    files = await read_repo_files(subject, revisions)
    if isinstance(files, str):
        return None, []
    return await audit_claims(subject, revisions, files, ()), findings_of(run_checks(subject, files, ()))


def findings_of(results):
    return [finding for result in results for finding in result.findings]


async def measure_alarms(mirrors, each, seed, show_facts):
    counts = Counter()
    for mirror in mirrors:
        git = git_in(mirror)
        plans = await added_plans(git)
        random.Random(seed).shuffle(plans)
        for commit, path in plans[:each]:
            try:
                audit, _ = await checked(await revisions_at(git, commit), path)
            except (UnreadableError, RepositoryError):
                audit = None
            if not audit:
                counts["left out"] += 1
                continue
            alarms = findings_of(audit.results)
            counts.update({"plans": 1, "with an alarm": bool(alarms), "alarms": len(alarms), "facts": len(audit.facts)})
            counts.update(vars(audit.confirmed) if audit.confirmed else {})
            if alarms or (show_facts and audit.facts):
                print(f"{mirror} {commit[:10]} {path}")
            for alarm in alarms:
                print(f"  alarm {alarm.critics[0]} {Path(alarm.path).name}:{alarm.start_line}: {alarm.title}")
                print(f"        {alarm.quote.strip()}")
            for fact in audit.facts if show_facts else ():
                print(f"  fact  {fact}")
    print(", ".join(f"{name}: {count}" for name, count in counts.items()))


async def measure_plants(mirrors, plants):
    tried, caught, known = Counter(), Counter(), {}
    for plant in plants:
        mirror = next((each for each in mirrors if plant["mirror"] in each), plant["mirror"])
        path, key = plant["path"], (mirror, plant["commit"], plant["path"])
        if key not in known:
            revisions = await revisions_at(git_in(mirror), plant["commit"])
            audit, others = await checked(revisions, path)
            known[key] = revisions, {f.title for f in others + findings_of(audit.results if audit else [])}
        revisions, before = known[key]
        audit, others = await checked(revisions, path, plant)
        first = plant["after_line"] + 1
        lines = range(first, first + plant["text"].rstrip("\n").count("\n") + 1)
        found = others + findings_of(audit.results if audit else [])
        is_caught = any(f.path == path and f.start_line in lines and f.title not in before for f in found)
        tried[plant["kind"]] += 1
        caught[plant["kind"]] += is_caught
        if not is_caught:
            print(f"missed {plant['kind']} {plant['commit'][:10]} {path}:{first}\n       {plant['text'].strip()}")
    for kind in sorted(tried):
        print(f"{kind}: {caught[kind]} of {tried[kind]}")
    print(f"Planted claims caught: {caught.total()} of {tried.total()}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("mirrors", nargs="*", metavar="GIT_DIR")
    parser.add_argument("--each", type=int, help="how many plans to draw from each repository; by default, all")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--facts", action="store_true", help="also print what only the lead is told")
    parser.add_argument("--planted", type=Path, metavar="FILE", help="measure these claims instead of the alarms")
    options = parser.parse_args()
    if options.planted:
        asyncio.run(measure_plants(options.mirrors, json.loads(options.planted.read_text("utf-8"))))
    else:
        asyncio.run(measure_alarms(options.mirrors, options.each, options.seed, options.facts))
