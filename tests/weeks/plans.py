"""The two plans of a week, and the ways in which people change their text."""

import re

PLAN_FOLDER, DRAFT_FOLDER = "docs/plans/", "docs/drafts/"
CONFIG = ".github/planharden.yml"
SAFEGUARDS = "Safeguards"

EXPORTS = """\
# Export orders

## Goal

A customer can download their orders as one file.

## Implementation units

### U1. Build the file

- [ ] Gather the customer's orders by date, with one line for each order.

### U2. Serve the download

- [ ] Show a link on the account page once the file is there.

### U3. Clean up

- [ ] Tidy away what the job left behind, once a night.

## Safeguards

Support can switch the feature off.

## Acceptance criteria

- AC1: The file lists every order of that customer.
"""
IMPORTS = """\
# Import a supplier's catalogue

## Goal

A buyer can bring in a supplier's products without typing them.

## Implementation units

### U1. Receive the sheet

- [ ] Let the buyer pick a sheet, and keep it until it has been read.

### U2. Load the catalogue

- [ ] Make one product of each line, and skip the lines that are blank.

## Safeguards

A buyer can undo the last import.

## Acceptance criteria

- AC1: Each product in the sheet is in the shop.
"""
_SECOND = """\
# Later work, part {number}

## Goal

The part that was set aside is built in a release of its own.

## Implementation units

{section}## Safeguards

It ships behind a switch.

## Acceptance criteria

- AC1: The earlier release behaves as before.
"""


def _sections(text):
    return re.split(r"(?m)^(?=##)", text)


def section(text, name):
    return next((each for each in _sections(text) if each.partition("\n")[0].endswith(name)), "")


def units(text):
    return [each for each in _sections(text) if each.startswith("### ")]


def with_sentence(text, name, sentence):
    old = section(text, name)
    return text.replace(old, f"{old}{sentence}\n\n")


def without_sentence(text, sentence):
    return re.sub(rf"(?m)^.*{re.escape(sentence)}.*\n\n?", "", text)


def second_plan(unit, number):
    return _SECOND.format(section=unit, number=number)


def config(fail_on, critic, is_on):
    return f"fail_on: {fail_on}\nmax_auto_rounds: 50\ncritics:\n  {critic}: {str(is_on).lower()}\n"


def files_at(repo, commit, *folders):
    paths = (path for path in repo.store.tree(commit) if path.startswith(folders) and path.endswith(".md"))
    return {path: repo.read(path, commit).decode() for path in sorted(paths)}
