"""What people do to pull requests and to the configuration. Each move gives its description, or None."""

from tests.weeks import plans, shown
from tests.weeks.flaws import OPTIONAL_CRITIC

_MOST_OPEN = 3


def _branch_at(pull, commit):
    name = f"release-{len(pull.repo.store.refs)}"
    pull.repo.store.point(f"refs/heads/{name}", commit)
    return name


def _twins(pull):
    return [other for other in pull.repo.open_pulls() if other.branch == pull.branch]


def stack(pull, dice):
    held = plans.files_at(pull.repo, pull.head, plans.PLAN_FOLDER)
    if not held or len(pull.repo.open_pulls()) >= _MOST_OPEN:
        return None
    path = dice.choice(list(held))
    sentence = f"Sales hears of it on day {len(pull.repo.store.commits)}."
    child = pull.repo.open_pull({path: plans.with_sentence(held[path], plans.SAFEGUARDS, sentence)}, base=pull.branch)
    return f"stack #{child.number} on it, with a harmless sentence in {path}"


def retarget_to_main(pull, dice):
    if any(twin.base_branch == "main" for twin in _twins(pull)):
        return None
    below = [other for other in pull.repo.open_pulls() if other.branch == pull.base_branch and dice.random() < 0.7]
    for other in below:
        other.close()
    pull.retarget("main")
    return "".join(f"close #{other.number}, and " for other in below) + "retarget it to main"


def retarget_to_release(pull, dice):
    if len(pull.commits) < 2:
        return None
    pull.retarget(_branch_at(pull, pull.commits[-2]))
    return "retarget it to a branch that has all but its last commit"


def open_twin(pull, dice):
    if len(pull.repo.open_pulls()) >= _MOST_OPEN:
        return None
    if len(pull.commits) > 1:
        return f"open #{pull.open_twin(_branch_at(pull, pull.commits[-2])).number} for its last commit, from its branch"
    return f"open #{pull.open_twin(_branch_at(pull, pull.repo.resolve('main'))).number} from its branch"


def close(pull, dice):
    if len(pull.repo.open_pulls()) < 2:
        return None
    pull.close()
    return "close it"


def label(pull, dice):
    if "no-harden" in pull.labels:
        return None
    by = "maintainer" if dice.random() < 0.8 else "triager"
    pull.label("no-harden", by)
    return f"the {by} sets no-harden"


def unlabel(pull, dice):
    if "no-harden" not in pull.labels:
        return None
    pull.unlabel("no-harden")
    return "remove no-harden"


def rerun(pull, dice):
    if not shown.newest_run(pull.repo, pull.head):
        return None
    pull.rerun_check(suite=dice.random() < 0.3)
    return "press Re-run"


def enqueue(pull, dice):
    if pull.base_branch != "main" or any(group.pull is pull for group in pull.repo.queue):
        return None
    pull.enqueue()
    return "add it to the merge queue"


def set_fail_on(pull, dice):
    repo = pull.repo
    fail_on = dice.choice([each for each in ("never", "needs-work", "partial") if each != shown.fail_on(repo)])
    repo.commit({plans.CONFIG: plans.config(fail_on, OPTIONAL_CRITIC, shown.has_optional_critic(repo))})
    return f"set fail_on: {fail_on} on main"


def switch_critic_on(pull, dice):
    if shown.has_optional_critic(pull.repo):
        return None
    pull.repo.commit({plans.CONFIG: plans.config(shown.fail_on(pull.repo), OPTIONAL_CRITIC, True)})
    return f"switch {OPTIONAL_CRITIC} on, on main"
