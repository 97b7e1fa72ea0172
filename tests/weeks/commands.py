"""Commands, sent in each of the ways that people send them. Each move gives its description, or None."""

from tests.weeks import shown

_MAIL = "\n\nOn Monday, planharden[bot] wrote:\n> ## Plan review\n> /harden dismiss F1 it is only quoted here\n"
_WAYS = ("comment", "comment", "reply", "reply", "review", "edit", "edit of a stranger's comment", "mail", "prose")


def _send(pull, dice, verb, id_="", rest="", by="maintainer"):
    way, line = dice.choice(_WAYS), " ".join(filter(None, ("/harden", verb, id_, rest)))
    thread = next((first for first, own, _ in shown.threads(pull) if own == id_), None)
    if way == "reply" and thread:
        is_alone = sum(first is thread for first, _, _ in shown.threads(pull)) == 1 and not rest.startswith("F")
        line = line.replace(f" {id_}", "", 1) if is_alone and verb != "apply" else line
        pull.reply(thread, line, by)
        way = f"reply to {id_}"
    elif way == "review":
        pull.review(line, by)
    elif way.startswith("edit"):
        pull.comment("Let me think.", by if way == "edit" else "stranger").edit(f"Let me think.\n\n{line}", by)
    elif way == "mail":
        pull.comment(line + _MAIL, by, by_mail=True)
    elif way == "prose" and id_:
        pull.comment(f"/harden review\nOne more thing.\n{line}", by)
        way = "comment, below `/harden review` and prose"
    else:
        pull.comment(line, by)
        way = "comment"
    return f"the {by} sends `{line}` ({way})"


def _about(findings, pull, dice, verb, rest=lambda flaw: "", by="maintainer"):
    if not findings:
        return None
    id_ = dice.choice(sorted(findings))
    return f"{_send(pull, dice, verb, id_, rest(findings[id_]), by)}, about '{findings[id_].title}'"


def dismiss(pull, dice):
    findings = shown.open_findings(pull)

    def reason(flaw):
        others = [id_ for id_, other in findings.items() if other != flaw]
        return f"{others[0]} is the real problem here" if others else "we take this risk for the pilot"

    return _about(findings, pull, dice, "dismiss", reason)


def dismiss_as_stranger(pull, dice):
    return _about(shown.open_findings(pull), pull, dice, "dismiss", lambda _: "nobody will notice it", "stranger")


def reopen(pull, dice):
    return _about(shown.dismissed_findings(pull), pull, dice, "reopen")


def skip(pull, dice):
    return _about(shown.dismissed_findings(pull) or shown.open_findings(pull), pull, dice, "skip")


def accept(pull, dice):
    return _about(shown.open_findings(pull), pull, dice, "accept")


def answer(pull, dice):
    return _about(shown.open_findings(pull), pull, dice, "answer", lambda flaw: flaw.remedy)


def answer_emptily(pull, dice):
    return _about(shown.open_findings(pull), pull, dice, "answer", lambda _: "Why is this a problem?")


def apply(pull, dice):
    return _send(pull, dice, "apply", rest=dice.choice(("all", "must")))


def harden(pull, dice):
    return _send(pull, dice, "")


def review(pull, dice):
    return _send(pull, dice, "review")


def review_afresh(pull, dice):
    return _send(pull, dice, "review", rest="fresh")


def review_narrowly(pull, dice):
    return _send(pull, dice, "review", rest="critics:simplicity")


def stop(pull, dice):
    return _send(pull, dice, "stop")


def ask(pull, dice):
    return _send(pull, dice, dice.choice(("next", "help", "roster", "run", "verify")))
