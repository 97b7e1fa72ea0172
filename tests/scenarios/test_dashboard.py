"""The dashboard and the metrics of the real server."""

import asyncio
from datetime import UTC, datetime, timedelta

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

from planharden.store.database import Database
from planharden.store.sql import Sql
from tests.fakes.model import Refusal
from tests.harness.browser import check_looks
from tests.harness.plans import CHANGED, OWNERSHIP, PATH, PLAN, usual_findings
from tests.harness.script import finding
from tests.harness.server import Server, eventually, finished

PASSWORD = "a dummy pässword"
MARKUP = '<img src=x onerror="document.title=1"> \u202e<b>'


def play_a_day(server, github, model, script, repo):
    """A review, a fix, a dismissal, a critic that fails, a job that fails, and a look that changes nothing."""

    def settle():
        ended = len(server.logged("looked") + server.logged("job failed"))
        ended += [server.deliver(delivery) for delivery in github.take_deliveries()].count(202)
        eventually(lambda: len(server.logged("looked") + server.logged("job failed")) == ended)

    model.delay = 0.2
    usual_findings(script)
    script.finds("codebase", finding("Refunds exist already", "words that the plan does not have"))
    pull = repo.open_pull({PATH: PLAN}, title="Let customers cancel an order")
    settle()
    script.findings.clear()
    script.edits(fixed=[{"id": OWNERSHIP["title"]}])
    pull.commit_suggestion(next(c for c in pull.review_comments if OWNERSHIP["title"] in c.body))
    settle()
    pull.comment("/harden dismiss F3 The page is restyled anyway.")
    settle()
    pull.rerun_check()
    settle()
    script.answers("simplicity", Refusal())
    script.finds("security", finding(MARKUP, "mark it cancelled", explanation=MARKUP))
    repo.open_issue(f"{CHANGED}\n{MARKUP}\n", title=f"Split refunds {MARKUP}", labels=["harden"])
    settle()
    github.fail("GET", "/pulls/3/files", status=422, message="The diff is taking too long to generate.")
    repo.open_pull({PATH: PLAN})
    settle()


def measures(server):
    families = text_string_to_metric_families(httpx.get(f"{server.url}/metrics").text)
    samples = [sample for family in families for sample in family.samples]
    return lambda name, **labels: sum(
        s.value for s in samples if s.name == f"planharden_{name}" and labels.items() <= s.labels.items()
    )


def rows(page, section):
    return [row.locator("td").all_inner_texts() for row in page.locator(f"#{section} tbody tr").all()]


def test_a_day_as_the_dashboard_and_the_metrics_show_it(github, model, script, repo, database_url, tmp_path, open_page):
    async def earlier_spending():
        database = Database(Sql.open(database_url))
        for days in range(1, 22):
            await database.correct(github.installation_id, datetime.now(UTC).date() - timedelta(days), days * 7 % 26)

    asyncio.run(earlier_spending())
    with Server(github, model, tmp_path, PLANHARDEN_DASHBOARD_PASSWORD=PASSWORD, DATABASE_URL=database_url) as server:
        play_a_day(server, github, model, script, repo)
        total = measures(server)
        assert (total("deliveries_total", status="202"), total("review_seconds_count"), total("failed_jobs_total")) == (
            7,
            4,
            1,
        )
        assert (total("critic_failures_total", critic="simplicity"), total("model_calls_total")) == (
            1,
            len(model.calls),
        )
        assert total("tokens_total", kind="cache_read") == sum(c.usage["cache_read_input_tokens"] for c in model.calls)

        with open_page(http_credentials={"username": "any", "password": PASSWORD}) as page:
            page.goto(f"{server.url}/dashboard")
            check_looks(page, "dashboard")
            assert [row[2] for row in rows(page, "reviews")] == [
                "1 blocking",
                "1 blocking, 1 fixed, 1 dismissed",
                "1 blocking, 1 to consider, 1 fixed",
                "2 blocking, 1 to consider",
            ]
            assert ["taking too long" in row[2] for row in rows(page, "failures")] == [True]
            scores = {row[0]: row[1:] for row in rows(page, "scorecard")}
            assert (scores["security"][:3], scores["scope-creep"][:3]) == (["2", "1", "0"], ["1", "0", "1"])
            assert sum(float(score[-1][1:]) for score in scores.values()) == pytest.approx(
                total("dollars_total"), abs=0.05
            )
            assert (page.locator(".chart .spent").count(), page.locator(".chart .full").count()) == (22, 1)

            page.get_by_role("link", name="Let customers cancel").last.click()
            check_looks(page, "review")
            page.set_viewport_size({"width": 1200, "height": 700})
            note = page.locator(".note", has_text=OWNERSHIP["title"]).bounding_box()
            line = page.locator(".line", has_text=OWNERSHIP["quote"]).bounding_box()
            assert (note["x"] > line["x"] + line["width"], abs(note["y"] - line["y"]) < 60) == (True, True)
            assert "Refunds exist already" in page.inner_text("main")
            assert {"judge", "lead", "editor"} <= {row[0] for row in rows(page, "timeline")}

            page.go_back()
            page.get_by_role("link", name="Split refunds").click()
            assert (page.locator("img, main b b, h1 b").count(), "\u202e" in page.content()) == (0, False)
            assert "<img src=x" in page.locator(".note").inner_text()


def test_the_dashboard_is_off_without_a_password_and_closed_without_the_right_one(
    github, model, script, repo, tmp_path
):
    pull = repo.open_pull({PATH: PLAN})
    with Server(github, model, tmp_path) as server:
        server.deliver(*github.take_deliveries())
        eventually(lambda: finished(pull) and server.logged("looked"))
        assert httpx.get(f"{server.url}/dashboard", auth=("", "")).status_code == 404
    with Server(github, model, tmp_path, PLANHARDEN_DASHBOARD_PASSWORD=PASSWORD) as server:
        client = httpx.Client(base_url=server.url, auth=("", PASSWORD))
        review = "/dashboard/reviews/" + client.get("/dashboard").text.split("/dashboard/reviews/")[1][:32]
        assert "only while the dashboard is on" in client.get(review).text
        assert client.get("/dashboard?page=99999999999999999999&installation=x").status_code == 200
        assert client.get(f"/dashboard/reviews/{'0' * 32}").status_code == 404
        for path in ("/dashboard", review):
            assert {client.get(path, auth=auth).status_code for auth in (None, (PASSWORD, ""), ("", "guess"))} == {401}
        (tmp_path / "data/credentials.json").write_text("{")
        assert "is damaged" in client.get("/dashboard").text


def test_the_queues_age_counts_jobs_that_wait_for_a_slot(github, model, script, repo, tmp_path):
    with Server(github, model, tmp_path, PLANHARDEN_LEASE_SECONDS=2) as server:
        repo.open_pull({PATH: PLAN})
        [delivery] = github.take_deliveries()
        assert measures(server)("queue_age_seconds") == 0
        with github.lock:
            assert [server.deliver(delivery) for _ in range(2)] == [202, 202]
            eventually(lambda: measures(server)("queue_age_seconds") > 1)
        eventually(lambda: measures(server)("queue_age_seconds") == 0)
