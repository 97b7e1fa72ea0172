"""Measures the missing-file check on real plans: python -m tests.benchmarks.missing_files CORPUS [SEEDS]

CORPUS/trees/NAME.tsv lists a repository (columns in, kind, path) for the plan CORPUS/*/NAME.md, and
CORPUS/SOURCES.tsv (columns file, path) says where in it the plan was.
"""

import csv
import random
import sys
from collections.abc import Iterator
from pathlib import Path

from planharden.checks.lines import settled
from planharden.checks.missing_file import missing_files
from planharden.checks.paths.files import RepoFiles
from planharden.plan.subject import Subject, read_subject
from planharden.ports.repository import Tree


def rows(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(path.read_text("utf-8").splitlines(), delimiter="\t"))


def tree(listing: list[dict[str, str]], side: str) -> Tree:
    kinds = {row["path"]: row["kind"] for row in listing if row["in"] in (side, "both")}
    links, modules = (frozenset(p for p in kinds if kinds[p] == kind) for kind in ("symlink", "submodule"))
    return Tree(frozenset(kinds), links, modules)


def cases(corpus: Path) -> Iterator[tuple[str, Subject, RepoFiles]]:
    for source in rows(corpus / "SOURCES.tsv"):
        plan = corpus / source["file"]
        if (listed := corpus / "trees" / f"{plan.stem}.tsv").exists():
            listing = rows(listed)
            grounds = RepoFiles(tree(listing, "head"), tree(listing, "base"))
            yield plan.stem, read_subject("plan", source["path"], plan.read_bytes()), grounds


def misspell(name: str, chance: random.Random) -> str:
    """Drops, doubles, swaps or replaces one letter before the ending."""
    stem = name.rpartition(".")[0] or name
    at = chance.choice([index for index, letter in enumerate(stem) if letter.isalpha()])
    start, letter, rest = stem[:at], stem[at], stem[at + 1 :]
    slips = [start + rest, start + letter * 2 + rest, start + rest[:1] + letter + rest[1:], start + "q" + rest]
    return chance.choice([slip for slip in slips if slip and slip != stem]) + name[len(stem) :]


def is_caught(subject: Subject, grounds: RepoFiles, seed: int) -> bool | None:
    """None if the plan has no existing file still to modify. The name is misspelt wherever it stands."""
    (document,) = subject.documents
    quiet = settled(document)
    modified = [file.path for file in document.plan.files if file.action == "modify" and not quiet[file.line]]
    names = sorted({path.rpartition("/")[2] for path in modified if grounds.candidates(path, document.path)})
    if not names:
        return None
    chance = random.Random(f"{seed} {document.path}")
    name = chance.choice(names)
    wrong = misspell(name, chance)
    spoilt = read_subject("plan", document.path, document.text.replace(name, wrong).encode())
    return any(wrong in finding.title for finding in missing_files(spoilt, grounds))


def main(corpus: Path, seeds: int) -> int:
    plans, alarmed, trials = 0, 0, []
    for name, subject, grounds in cases(corpus):
        alarms = list(missing_files(subject, grounds))
        plans, alarmed = plans + 1, alarmed + bool(alarms)
        for alarm in alarms:
            print(f"alarm   {name}:{alarm.start_line}: {alarm.title}")
        results = [caught for seed in range(seeds) if (caught := is_caught(subject, grounds, seed)) is not None]
        if not all(results):
            print(f"missed  {name}: {results.count(False)} of {len(results)}")
        trials += results
    print(f"Plans with an alarm: {alarmed} of {plans}")
    print(f"Misspellings caught: {sum(trials)} of {len(trials)} ({len(trials) // seeds} plans, {seeds} seeds)")
    return 0 if plans and alarmed <= 1 and sum(trials) >= 0.9 * len(trials) else 1


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    sys.exit(main(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 20))
