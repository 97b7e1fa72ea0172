"""What people push. Each move gives its own description, or None where it cannot be made."""

from tests.weeks import plans, shown
from tests.weeks.flaws import FLAWS
from tests.weeks.plans import DRAFT_FOLDER, PLAN_FOLDER


def _files(pull, *folders):
    return plans.files_at(pull.repo, pull.head, *(folders or [PLAN_FOLDER]))


def _written(pull):
    return [(flaw, path, text) for path, text in _files(pull).items() for flaw in FLAWS if flaw.wording_in(text)]


def _standing(pull):
    return [(flaw, path, text) for flaw, path, text in _written(pull) if flaw.stands_in(text)]


def _plant(pull, dice, flaws):
    places = [
        (flaw, path, text)
        for path, text in _files(pull).items()
        for flaw in flaws
        if plans.section(text, flaw.section) and not flaw.wording_in(text)
    ]
    for flaw, path, text in _one(dice, places):
        pull.push({path: plans.with_sentence(text, flaw.section, flaw.wordings[0])}, force=dice.random() < 0.1)
        return f"plant the {flaw.severity} '{flaw.title}' in {path}"
    return None


def _one(dice, choices):
    return [dice.choice(choices)] if choices else []


def _new_path(pull, folder):
    return f"{folder}plan-{len(pull.repo.store.commits)}.md"


def plant(pull, dice):
    return _plant(pull, dice, FLAWS)


def plant_lookalike(pull, dice):
    """A different problem, in the section of a finding and with nearly its title."""
    known = (shown.dismissed_findings(pull) or shown.findings(pull)).values()
    stems = {flaw.title.rpartition(" ")[0] for flaw in known}
    return _plant(pull, dice, [flaw for flaw in FLAWS if flaw.title.rpartition(" ")[0] in stems])


def delete(pull, dice):
    for flaw, path, text in _one(dice, _written(pull)):
        pull.push({path: plans.without_sentence(text, flaw.wording_in(text))})
        return f"delete '{flaw.title}' from {path}"
    return None


def fix_elsewhere(pull, dice):
    for flaw, path, text in _one(dice, _standing(pull)):
        pull.push({path: plans.with_sentence(text, plans.SAFEGUARDS, flaw.remedy)})
        return f"fix '{flaw.title}' by a safeguard in {path}"
    return None


def drop_fix(pull, dice):
    for flaw, path, text in _one(dice, [each for each in _written(pull) if each not in _standing(pull)]):
        pull.push({path: plans.without_sentence(text, flaw.remedy)})
        return f"drop the safeguard against '{flaw.title}' from {path}"
    return None


def reword(pull, dice):
    for flaw, path, text in _one(dice, _written(pull)):
        old = flaw.wording_in(text)
        pull.push({path: text.replace(old, flaw.wordings[old == flaw.wordings[0]])})
        return f"reword '{flaw.title}' in {path}"
    return None


def add_prose(pull, dice):
    for path, text in _one(dice, list(_files(pull).items())):
        sentence = f"The team looks at this again in week {len(pull.repo.store.commits)}."
        pull.push({path: plans.with_sentence(text, plans.SAFEGUARDS, sentence)})
        return f"add a harmless sentence to {path}"
    return None


def tick(pull, dice):
    for path, text in _one(dice, [each for each in _files(pull).items() if "[ ]" in each[1]]):
        pull.push({path: text.replace("[ ]", "[x]", 1)})
        return f"tick a box in {path}"
    return None


def revert(pull, dice):
    if len(pull.heads) < 2:
        return None
    back = 1 if dice.random() < 0.8 else dice.randrange(1, len(pull.heads))
    pull.push(pull.repo.store.edits(pull.head, pull.heads[-1 - back]))
    return f"revert the last {back} of its pushes"


def commit_suggestion(pull, dice):
    offered = [c for c in pull.review_comments if c.suggestion is not None and c.anchor and not c.resolved]
    lines = {c: pull.read(c.path).split("\n")[(c.start_line or c.line) - 1 : c.line] for c in offered}
    for comment in [c for c in offered if c.suggestion.split("\n")[:-1] != lines[c]][-1:]:
        pull.commit_suggestion(comment)
        return f"commit the suggestion {comment.suggestion!r}"
    return None


def _move(pull, dice, files, folder):
    for path, text in _one(dice, list(files.items())):
        pull.push({path: None, (new := _new_path(pull, folder)): text})
        return f"git mv {path} {new}"
    return None


def rename(pull, dice):
    return _move(pull, dice, _files(pull), PLAN_FOLDER)


def move_out(pull, dice):
    return _move(pull, dice, _files(pull), DRAFT_FOLDER)


def move_back(pull, dice):
    drafts = {path: text for path, text in _files(pull, DRAFT_FOLDER).items() if path in pull.changes()}
    return _move(pull, dice, drafts, PLAN_FOLDER)


def move_draft_in(pull, dice):
    drafts = {path: text for path, text in _files(pull, DRAFT_FOLDER).items() if path not in pull.changes()}
    return _move(pull, dice, drafts, PLAN_FOLDER)


def split(pull, dice):
    units = [(path, text, unit) for path, text in _files(pull).items() for unit in plans.units(text)]
    units = [(path, text, unit) for path, text, unit in units if len(plans.units(text)) > 1]
    flawed = [each for each in units if any(flaw.wording_in(each[2]) for flaw in FLAWS)]
    for path, text, unit in _one(dice, flawed or units):
        new = _new_path(pull, PLAN_FOLDER)
        pull.push({path: text.replace(unit, ""), new: plans.second_plan(unit, len(pull.repo.store.commits))})
        return f"move '{unit.splitlines()[0]}' from {path} to {new}"
    return None
