"""The wayfinder map that the scenarios chart, and its tickets."""

import re

from tests.harness.script import calls_of, critics_of

DESTINATION = "A customer can download all of their orders as one file, without asking support."
OWN_SERVERS = "No customer data leaves our own servers."
MAP = f"""\
## Destination

{DESTINATION}

## Notes

{OWN_SERVERS}

## Decisions so far

## Not yet specified

- Something about very large accounts.

## Out of scope

- Exports on a schedule.
"""
QUESTION = "## Question\n\nWhere is a finished export kept?\n"
ANSWER = "On the application's own disk, since an export is small and is deleted within a week."


def open_map(repo, body=MAP, label="wayfinder:map", **more):
    return repo.open_issue(body, title="Order exports", labels=[label], **more)


def open_ticket(repo, map_=None, body=QUESTION, title="Storage", label="wayfinder:grilling", **more):
    ticket = repo.open_issue(body, title=title, labels=[label], **more)
    if map_:
        map_.add_sub_issue(ticket)
    return ticket


def resolve(ticket, answer=ANSWER):
    ticket.comment(answer)
    ticket.close()


def record(map_, ticket, gist):
    line = f"- [{ticket.title}]({ticket.url}): {gist}\n"
    map_.edit(map_.body.replace("\n## Not yet specified", f"{line}\n## Not yet specified"))


def heard_by(model, critic):
    """What each call that held this critic was shown."""
    return [call.text for call in calls_of(model, "critic") if critic in critics_of(call)]


def states(text):
    """What the graph in a comment says of each ticket, by its number."""
    return {int(number): state for number, state in re.findall(r'\["#35;(\d+) .*<br>(.*)"\]', text)}
