"""What befalls the events of one step, and the services that their jobs call."""

ODDS = {
    "calm": 60,
    "late": 9,
    "partly late": 3,
    "duplicated": 5,
    "lost database": 8,
    "failed write": 5,
    "failed read": 3,
    "outage": 2,
    "model fault": 5,
}
DELAYS = ("late", "partly late")
_REFUSED = (("GET", r"/pulls/\d+/files"), ("POST", r"/pulls/\d+/reviews"), ("PATCH", r"/issues/comments/"))


def befall(weather, stage, dice):
    """Delivers what has happened, in any order, and says what went wrong on the way."""
    github, said = stage.github, weather
    if weather == "late":
        return said
    if weather == "partly late":
        if github.outbox:
            stage.deliver([github.outbox.pop()])
        return said
    if weather == "duplicated":
        github.outbox += [*github.outbox, *dice.sample(github.sent, min(2, len(github.sent)))]
    elif weather == "lost database":
        stage.app.lose_database()
    elif weather == "failed write":
        which, after = dice.randrange(5), dice.random() < 0.5
        github.fail_write(len(github.writes) + which, after)
        said = f"write {which} {'lands but ' * after}gets a 502"
    elif weather == "failed read":
        github.fail("GET", "", times=dice.choice((1, 4)), skip=dice.randrange(12))
    elif weather == "outage":
        method, path = dice.choice(_REFUSED)
        github.fail(method, path, times=None)
        said = f"{method} {path} keeps failing"
    elif weather == "model fault":
        who = dice.choice(("critic", "lead", "security", "editor", "editor", "judge"))
        stage.app.claude.faults[who] = dice.choice(("unavailable", "refusal", "nonsense"))
        said = f"the {who}'s calls fail"
    while deliveries := github.take_deliveries():
        stage.deliver(dice.sample(deliveries, len(deliveries)))
    github.recover()
    github._write_faults.clear()
    stage.app.claude.faults.clear()
    return said
