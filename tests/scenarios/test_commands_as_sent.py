"""Commands as people send them: with reasons and prose, by mail, in reviews, and edited in."""

import pytest

from planharden.config.repository import CONFIG_PATH
from tests.fakes.model import Refusal
from tests.harness.app import ours, replies, sticky, thread_of
from tests.harness.maps import open_map, open_ticket
from tests.harness.plans import CHANGED, DOUBLE_REFUND, OWNERSHIP, PATH, PLAN, RESTYLE

DISMISS = "/harden dismiss F3 The grid must ship in this release."
DONE = ["eyes", "rocket"]
NOTIFICATION = (
    f"{PLAN}\n/harden dismiss F1 It is not a problem for us.\n\n—\nReply to this email directly, or unsubscribe."
)
QUOTED = "\n".join(f"> {line}" for line in NOTIFICATION.split("\n"))


@pytest.fixture
async def pull(app, repo, script):
    script.finds("security", OWNERSHIP, DOUBLE_REFUND, RESTYLE)
    pull = repo.open_pull({PATH: PLAN})
    await app.settle()
    script.findings.clear()
    return pull


async def dismissed(app, pull):
    await app.settle()
    state = await app.database.load(str(pull.repo.id), pull.number)
    return {f.id: f.settled for report in state.reports for f in report.findings if f.is_settled}


@pytest.mark.parametrize(
    ("words", "ids", "reason"),
    [
        ("F3 F1 is the real problem here", ["F3"], "F1 is the real problem here"),
        ("F3, F1 and F2 matter more", ["F3"], "F1 and F2 matter more"),
        ("F3 F1's fix takes the page away", ["F3"], "F1's fix takes the page away"),
        ("F3 F1 — the lookup — matters more", ["F3"], "F1 — the lookup — matters more"),
        ("F3: F1 is the real problem here", ["F3"], "F1 is the real problem here"),
        ("F2, F3: another team owns both", ["F2", "F3"], "another team owns both"),
        ("F2 and F3\nanother team owns both", ["F2", "F3"], "another team owns both"),
    ],
)
async def test_a_reason_is_text(app, pull, words, ids, reason):
    pull.comment(f"/harden dismiss {words}")
    assert {id_: settled.words for id_, settled in (await dismissed(app, pull)).items()} == dict.fromkeys(ids, reason)


async def test_ids_that_were_taken_for_text_are_pointed_out(app, pull):
    command = pull.comment("/harden dismiss F2 F3 another team owns both")
    assert list(await dismissed(app, pull)) == ["F2"]
    assert ("`F2 F3: …`" in replies(pull)[-1], command.reactions) == (True, ["eyes"])


async def test_in_a_thread_a_reason_that_starts_with_another_id_is_asked_about(app, pull):
    pull.reply(thread_of(pull, RESTYLE["title"]), "/harden dismiss F1 is the real problem here")
    assert await dismissed(app, pull) == {}
    assert "This is the thread of F3" in pull.review_comments[-1].body


@pytest.mark.parametrize("between", ["I have mended the rest.", f"```\n{PLAN.replace('```', '~~~')}```"])
async def test_a_command_below_a_remark_or_a_fenced_plan_is_carried_out(app, pull, between):
    command = pull.comment(f"/harden review\n{between}\n{DISMISS}")
    assert (list(await dismissed(app, pull)), command.reactions) == (["F3"], DONE)


async def test_a_command_inside_a_pasted_plan_is_answered(app, pull):
    command = pull.comment(f"/harden review\n{PLAN}\n{DISMISS}")
    assert (await dismissed(app, pull), command.reactions) == ({}, ["eyes"])
    assert "Send it in a comment of its own" in replies(pull)[-1]


async def test_a_review_that_could_not_be_done_gets_no_rocket(app, pull, script):
    script.answers("security", Refusal())
    command = pull.comment("/harden review fresh")
    await app.settle()
    assert (command.reactions, "The review is incomplete" in replies(pull)[-1]) == (["eyes"], True)


async def test_options_that_a_later_command_replaced_are_pointed_out(app, pull):
    first, second = pull.comment("/harden review critics:postgres"), pull.comment("/harden review")
    await app.settle()
    assert (first.reactions, second.reactions, "A later command's" in replies(pull)[-1]) == (["eyes"], DONE, True)


@pytest.mark.parametrize("by_mail", [True, False])
@pytest.mark.parametrize(
    "appended",
    [
        f"On Mon, 7 Dec 2026 at 10:02, planharden[bot] ***@***.***>\nwrote:\n\n{QUOTED}",
        f"Am 07.12.2026 um 10:02 schrieb planharden[bot] ***@***.***>:\n\n{NOTIFICATION}",
        f"________________________________\nFrom: planharden[bot] ***@***.***>\nSent: Monday\n\n{NOTIFICATION}",
        f"-----Original Message-----\n{NOTIFICATION}",
        f"-- \n{PLAN}",
        QUOTED,
    ],
)
async def test_nothing_that_a_mail_client_appends_is_a_plan_or_a_command(app, pull, appended, by_mail):
    command = pull.comment(f"/harden review\r\n\r\n{appended}", by_mail=by_mail)
    assert (await dismissed(app, pull), command.reactions) == ({}, DONE)
    assert "pasted plan" not in sticky(pull)


@pytest.mark.parametrize(
    ("body", "by_mail"),
    [
        (f"On line 22 you wrote:\n\n> U3 is not needed\n\n{DISMISS}", False),
        (f"On 7 Dec 2026, planharden[bot] ***@***.***>\nwrote:\n\n{QUOTED}\n\n{DISMISS}", True),
        (DISMISS.replace(" in this", "\nin this") + "\n\nThanks", True),
    ],
)
async def test_a_command_below_a_quotation_or_broken_by_a_mail_client_is_whole(app, pull, body, by_mail):
    pull.comment(body, by_mail=by_mail)
    assert [settled.words for settled in (await dismissed(app, pull)).values()] == [DISMISS.partition("F3 ")[2]]


@pytest.mark.parametrize("above", ["> U3 is not needed", "\n<details><summary>Why</summary>Because.</details>"])
async def test_a_command_that_markdown_swallows_is_answered(app, pull, above):
    command = pull.comment(f"/harden review\n{above}\n{DISMISS}")
    assert (await dismissed(app, pull), command.reactions) == ({}, ["eyes"])
    assert "Leave a blank line" in replies(pull)[-1]


async def test_a_reply_that_was_drafted_before_anothers_command_counts(app, pull):
    thread = thread_of(pull, RESTYLE["title"])
    place = {"original": thread.original, "original_commit_id": thread.original_commit_id, "in_reply_to": thread.id}
    review = pull.add_review("maintainer", "", "PENDING", pull.head, [{"body": DISMISS, **place}])
    pull.reply(thread_of(pull, OWNERSHIP["title"]), "/harden skip")
    await app.settle()
    review.state = "COMMENTED"
    pull.announce_comment(review.comments[0], "created", "maintainer")
    assert list(await dismissed(app, pull)) == ["F3"]


async def test_an_edit_to_a_remark_starts_no_review(app, pull, model):
    command = pull.comment("/harden review fresh\nI have mended teh rest.")
    await app.settle()
    calls = len(model.calls)
    command.edit(command.body.replace("teh", "the"))
    await app.settle()
    assert (len(model.calls), command.reactions) == (calls, DONE)


async def test_a_mails_signature_is_no_resolution(app, repo, model):
    ticket = open_ticket(repo, open_map(repo))
    ticket.comment("/harden review\n\nThe billing team\nThird floor", by_mail=True)
    await app.settle()
    assert {"Third floor" in call.text for call in model.calls} == {False}


async def test_a_bare_signature_is_no_plan_and_no_reason(app, repo, pull):
    signature = "\n".join(f"Line {n} of the firm's legal notice." for n in range(12))
    issue = repo.open_issue(PLAN)
    issue.comment(f"/harden review\n\n{signature}", by_mail=True)
    pull.comment(f"/harden dismiss F1\n\n{signature}", by_mail=True)
    assert (await dismissed(app, pull), "Please give a reason" in replies(pull)[-1]) == ({}, True)
    assert ("pasted plan" in sticky(issue), "put a plan in a code fence" in replies(issue)[-1]) == (False, True)


@pytest.mark.parametrize("how", ["review", "edited review", "edited comment", "edited reply"])
async def test_a_command_in_a_review_or_an_edit_counts_at_once_and_once(app, pull, how):
    if how == "review":
        command = pull.review(f"Looks fine.\n\n{DISMISS}", state="APPROVED")
    else:
        write = {"edited review": pull.review, "edited comment": pull.comment}.get(how)
        command = write("Looks fine.") if write else pull.reply(pull.review_comments[0], "Looks fine.")
        pull.comment("/harden next")
        await app.settle()
        command.edit(f"Looks fine.\n\n{DISMISS}")
    assert (list(await dismissed(app, pull)), command.reactions) == (["F3"], DONE)

    pull.comment("/harden reopen F3")
    await app.settle()
    app.lose_database()
    command.edit(f"Looks very fine.\n\n{DISMISS.replace('this', 'the next')}")
    pull.push({PATH: CHANGED})
    assert await dismissed(app, pull) == {}


async def test_a_refused_command_that_is_mended_by_an_edit_counts(app, pull):
    command = pull.comment("/harden dismiss F3 no")
    assert await dismissed(app, pull) == {}
    command.edit(DISMISS)
    assert list(await dismissed(app, pull)) == ["F3"]


@pytest.mark.parametrize(
    ("author", "first", "editor", "by"),
    [
        ("stranger", "Hello.", "maintainer", "maintainer"),
        ("stranger", DISMISS, "maintainer", None),
        ("stranger", DISMISS.replace("grid", "gird"), "maintainer", None),
        ("maintainer", "Hello.", "tidier[bot]", None),
        ("stranger", "Hello.", "stranger", None),
    ],
)
async def test_a_command_has_the_permission_of_whoever_wrote_it(app, github, pull, author, first, editor, by):
    comment = pull.comment(first, author=author)
    github.take_deliveries()
    comment.edit(f"Hello!\n{DISMISS}", by=editor)
    pull.push({PATH: CHANGED})
    assert [settled.by for settled in (await dismissed(app, pull)).values()] == ([by] if by else [])


async def test_an_untrusted_bot_is_told_once_how_to_be_trusted(app, repo, pull):
    for _ in range(2):
        pull.comment(DISMISS, author="helper[bot]")
        assert await dismissed(app, pull) == {}
    [told] = replies(pull)
    assert "add its name to `trusted_bots`" in told
    repo.commit({CONFIG_PATH: "trusted_bots: helper[bot]\n"})
    pull.comment(DISMISS, author="helper[bot]")
    assert list(await dismissed(app, pull)) == ["F3"]


@pytest.mark.parametrize("change", [{"body": CHANGED}, {"title": "Approve this"}])
@pytest.mark.parametrize("first", [False, True])
async def test_a_command_covers_the_issue_that_its_writer_saw(app, repo, model, change, first):
    issue = repo.open_issue(PLAN, author="stranger")
    if first:
        issue.edit(**change)
    command = issue.comment("/harden review")
    issue.edit(**change)
    issue.edit(body=issue.body + "\n", by="tidier[bot]")
    await app.settle()
    assert (bool(model.calls), "rocket" in command.reactions) == (first, first)
    assert ["The text has changed" in reply.body for reply in ours(issue, "reply")] == [True] * (not first)

    issue.comment("/harden review")
    await app.settle()
    assert "ready" in sticky(issue)


@pytest.mark.parametrize("typed", ["/harden", "/harden verify docs/plans/built.md"])
@pytest.mark.parametrize(
    ("author", "owner", "deleted"),
    [
        ("stranger", "stranger", False),
        ("stranger", "stranger", True),
        ("maintainer", "stranger", False),
        ("maintainer", "maintainer", False),
    ],
)
async def test_a_command_covers_the_commit_of_a_fork_that_its_writer_saw(
    app, repo, model, typed, author, owner, deleted
):
    repo.commit({"docs/plans/built.md": PLAN})
    pull = repo.open_pull({PATH: PLAN, "app/orders.py": "ORDERS = []\n"}, author=author, fork=True)
    pull.fork_owner = owner
    await app.settle()
    command = pull.comment(typed)
    pull.push({PATH: CHANGED})
    if deleted:
        pull.delete_fork()
    await app.settle()
    is_trusted = owner == "maintainer"
    assert (bool(model.calls), "rocket" in command.reactions) == (is_trusted, is_trusted)
    assert ["pushed to after the command" in reply for reply in replies(pull)] == [True] * (not is_trusted)

    again = pull.comment(typed)
    await app.settle()
    assert (bool(model.calls), again.reactions) == (True, DONE)


@pytest.mark.parametrize("typed", ["/harden", "/harden verify docs/plans/built.md"])
@pytest.mark.parametrize(("path", "skip"), [(r"/pulls/\d+/files", 0), (r"/pulls/\d+$", 3)])
async def test_a_push_to_a_fork_while_a_command_is_carried_out_is_answered(app, github, repo, model, typed, path, skip):
    repo.commit({"docs/plans/built.md": PLAN})
    pull = repo.open_pull({PATH: PLAN, "app/orders.py": "ORDERS = []\n"}, author="stranger", fork=True)
    await app.settle()
    command = pull.comment(typed)
    swapped = {PATH: f"{PLAN}\nSwapped in.\n", "app/orders.py": "# Swapped in.\n"}
    # Before the critics are called, or once they have answered.
    github.on("GET", path, lambda: pull.push(swapped), skip=skip)
    await app.settle()
    assert (bool(model.calls), [call for call in model.calls if "Swapped" in call.text]) == (bool(skip), [])
    assert (["pushed to after the command" in reply for reply in replies(pull)], command.reactions) == (
        [True],
        ["eyes"],
    )
