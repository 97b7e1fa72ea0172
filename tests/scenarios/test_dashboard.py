"""The dashboard and the metrics of the real server."""

import asyncio
from datetime import UTC, datetime, timedelta
from functools import partial
from urllib.parse import quote

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

from planharden.store.database import Database
from planharden.store.sql import Sql
from tests.fakes.model import Refusal
from tests.harness.app import check
from tests.harness.browser import check_looks
from tests.harness.dashboard import PASSWORD, causes, rows, settled, signed_in
from tests.harness.plans import CHANGED, OWNERSHIP, PATH, PLAN, long_plan, usual_findings
from tests.harness.script import assessment, finding, outcome, unplanned
from tests.harness.server import Server, eventually, finished

MARKUP = '<img src=x onerror="document.title=1"> \u202e<b>'


def play_a_day(server, github, model, script, repo):
    """A review, a fix, a dismissal, a critic that fails, a job that fails, and a look that changes nothing."""
    settle = partial(settled, server, github)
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
    script.finds("security", finding(MARKUP, "mark it cancelled", explanation=f"{MARKUP} `{MARKUP}`"))
    repo.open_issue(f"{CHANGED}\n{MARKUP}\n", title=f"Split refunds {MARKUP}", labels=["harden"])
    settle()
    github.fail("GET", "/pulls/3/files", status=400, message="The request cannot be served.")
    repo.open_pull({PATH: PLAN})
    settle()


def measures(server):
    families = text_string_to_metric_families(httpx.get(f"{server.url}/metrics").text)
    samples = [sample for family in families for sample in family.samples]
    return lambda name, **labels: sum(
        s.value for s in samples if s.name == f"planharden_{name}" and labels.items() <= s.labels.items()
    )


def test_a_day_as_the_dashboard_and_the_metrics_show_it(github, model, script, repo, database_url, tmp_path, open_page):
    async def earlier_spending():
        database = Database(Sql.open(database_url))
        for days in range(1, 22):
            await database.correct(github.installation_id, datetime.now(UTC).date() - timedelta(days), days * 7 % 26)
        await database.correct(7, datetime.now(UTC).date(), 2)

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

        with signed_in(open_page, server) as page:
            page.goto(f"{server.url}/reviews")
            check_looks(page, "lost")
            page.get_by_role("link", name="Open the dashboard").click()
            page.wait_for_url("**/dashboard")
            check_looks(page, "dashboard")
            assert causes(page) == {
                "GitHub refused a request": ["acme/shop#3"],
                "The model declined to answer": ["acme/shop#2"],
            }
            assert "cannot be served" in page.inner_text("#attention")
            assert [(row[1], row[2].split(), row[3]) for row in rows(page, "#reviews")] == [
                ("Failed", ["1"], "acme/shop#3"),
                ("Needs work Failed in part", ["1"], "acme/shop#2"),
                ("Needs work", ["1", "2", "3"], "acme/shop#1"),
            ]
            scores = {row[0]: row[1:] for row in rows(page, "#scorecard")}
            assert (scores["security"][:4], scores["scope-creep"][:4]) == (
                ["2", "1", "0", "0%"],
                ["1", "0", "1", "100%"],
            )
            assert sum(float(score[-1][1:]) for score in scores.values()) == pytest.approx(
                total("dollars_total"), abs=0.05
            )
            assert rows(page, "#scorecard")[0][0] == "security"
            for heading, first in (
                ("Share dismissed", "scope-creep"),
                ("Critic", "codebase"),
                ("Critic", "simplicity"),
            ):
                page.get_by_role("link", name=heading).click()
                assert rows(page, "#scorecard")[0][0] == first

            assert (page.locator(".chart .spent").count(), page.locator(".chart .full").count()) == (22, 1)
            assert page.locator(".chart small").all_inner_texts() == ["$0", "$10", "$20"]
            today, month = (float(cell[1:]) for cell in page.locator("#accounts tfoot .number").all_inner_texts())
            assert (today, month) == pytest.approx((2 + total("dollars_total"), 267 + total("dollars_total")), abs=0.01)
            page.get_by_text("Each day's amount").click()
            assert [row[1] for row in rows(page, "#days")[1:3]] == ["$7.00", "$14.00"]
            page.get_by_role("link", name="installation 7").click()
            assert page.locator(".chart .spent").count() == 1

            page.get_by_role("link", name="Let customers cancel").click()
            check_looks(page, "review")
            assert "by maintainer: The page is restyled anyway." in page.inner_text("#findings")
            page.locator(".rounds").get_by_role("link", name="1").click()
            assert "2 blocking, 1 to consider" in page.inner_text("#findings")
            assert "Refunds exist already" in page.inner_text("main")
            assert {"judge", "lead", "editor"} <= {row[0] for row in rows(page, "#timeline")}

            page.goto(f"{server.url}/dashboard?repository={quote(MARKUP)}")
            assert (page.locator("img, main b b").count(), "\u202e" in page.content()) == (0, False)
            page.get_by_role("link", name="Split refunds").click()
            assert (page.locator("img, main b b, h1 b").count(), "\u202e" in page.content()) == (0, False)
            assert page.locator(".note").inner_text().count("<img src=x") == 3


def test_findings_sit_at_their_lines_and_a_comparison_shows_its_evidence(
    github, model, script, repo, tmp_path, open_page
):
    repo.commit({"docs/plans/built.md": PLAN})
    github.take_deliveries()
    titles = {f"Region {n} is priced twice": f"Create: `app/rules/region_{n}.py`" for n in range(1, 9)}
    why = "The handler still calls the old rule, so a basket is charged twice. " * 8
    script.finds("edge-cases", *(finding(title, at, explanation=why) for title, at in titles.items()))
    script.verify = assessment(
        unplanned("A CSV export", "app/orders.py", "def export_csv():"),
        U1=outcome("done", "app/orders.py", "def cancel(order_id):"),
        U3=outcome("missing", note="No page is changed.", plan_quote="Move the page to the new grid"),
    )
    code = "def cancel(order_id):\n    pass\n" + "\n" * 9 + "def export_csv():\n    pass\n"
    with Server(github, model, tmp_path, PLANHARDEN_DASHBOARD_PASSWORD=PASSWORD) as server:
        repo.open_pull({PATH: long_plan(8)}, title="Move pricing rules")
        repo.open_pull({"app/orders.py": code}, title="Build cancelling", body="Plan: docs/plans/built.md")
        settled(server, github)
        with signed_in(open_page, server) as page:
            page.get_by_role("link", name="Move pricing rules").click()
            check_looks(page, "long")
            for width in (1200, 375):
                page.set_viewport_size({"width": width, "height": 700})
                for title, at in titles.items():
                    page.locator("#findings").get_by_role("link", name=title).click()
                    note, line = page.locator(".note:target"), page.locator(".line", has_text=at).bounding_box()
                    assert title in note.inner_text()
                    assert 0 <= line["y"] < note.bounding_box()["y"] < line["y"] + line["height"] + 20 < 700

            page.goto(server.url)
            page.get_by_role("link", name="Build cancelling").click()
            check_looks(page, "comparison")
            outcomes = [(row[0], " ".join(row[2].split())) for row in rows(page, ".comparison")]
            assert {("done", "app/orders.py:1 def cancel(order_id):"), ("missing", "No page is changed.")} <= set(
                outcomes
            )
            assert "def export_csv():" in page.locator(".note", has_text="A CSV export").inner_text()
            assert "Move the page to the new grid" in page.locator(".note", has_text="U3 is missing").inner_text()


def test_a_revoked_key_is_at_the_top_until_its_reviews_are_run_again(github, model, script, repo, tmp_path, open_page):
    with Server(github, model, tmp_path, PLANHARDEN_DASHBOARD_PASSWORD=PASSWORD) as server:
        key, model.api_key = model.api_key, "another key"
        pulls = [repo.open_pull({f"docs/plans/{n}.md": PLAN}, title=f"Plan {n}", draft=n == 1) for n in range(1, 7)]
        settled(server, github)
        with signed_in(open_page, server) as page:
            check_looks(page, "revoked")
            assert causes(page) == {"The model key was not accepted": [f"acme/shop#{n}" for n in range(2, 7)]}
            assert "ANTHROPIC_API_KEY" in page.inner_text("#attention")
            assert sorted(row[1] for row in rows(page, "#reviews")) == ["Failed"] * 5 + ["Incomplete draft"]

            page.get_by_label("Verdict").select_option("failed")
            page.get_by_label("Repository").fill("SHOP")
            page.get_by_label("Number").fill("#2")
            page.get_by_label("To", exact=True).fill(str(datetime.now(UTC).date()))
            page.get_by_role("button", name="Find").click()
            page.wait_for_url("**/*verdict=failed*")
            assert [row[3] for row in rows(page, "#reviews")] == ["acme/shop#2"]
            page.locator("#reviews").get_by_role("link", name="Plan 2").click()
            check_looks(page, "failed")

            model.api_key = key
            page.get_by_role("button", name="Clear").click()
            page.wait_for_url("**/dashboard")
            form = {"token": page.locator("[name=token]").first.input_value(), "cause": "bad-key", "action": "run"}
            address, forged = f"{server.url}/dashboard/attention", form | {"token": "é"}
            assert httpx.post(address, data=form).status_code == 401
            assert httpx.post(address, data=forged, auth=("", PASSWORD)).status_code == 403
            assert httpx.get(address, params=form, auth=("", PASSWORD)).status_code == 405
            page.reload()
            assert "Running again" not in page.inner_text("#attention")

            with github.lock:
                page.get_by_role("button", name="Run all 4 again").click()
                page.get_by_text("Running again").first.wait_for()
            eventually(lambda: len(server.logged("looked")) == 10)
            page.reload()
            assert page.inner_text("#attention") == "Nothing needs attention"
            assert [check(pull).conclusion for pull in pulls] == ["neutral"] * 2 + ["success"] * 4


def test_the_dashboard_is_off_without_a_password_and_closed_without_the_right_one(
    github, model, script, repo, tmp_path
):
    pull = repo.open_pull({PATH: PLAN})
    with Server(github, model, tmp_path) as server:
        server.deliver(*github.take_deliveries())
        eventually(lambda: finished(pull) and server.logged("looked"))
        assert httpx.get(f"{server.url}/dashboard", auth=("", "")).status_code == 404
        assert "PLANHARDEN_DASHBOARD_PASSWORD" in httpx.get(server.url).raise_for_status().text
        assert httpx.post(server.url).status_code == 404
    with Server(github, model, tmp_path, PLANHARDEN_DASHBOARD_PASSWORD=PASSWORD) as server:
        client = httpx.Client(base_url=server.url, auth=("", PASSWORD))
        review = "/dashboard/reviews/" + client.get("/dashboard").text.split("/dashboard/reviews/")[1][:32]
        assert "only while the dashboard is on" in client.get(review).text
        odd = "page=99999999999999999999&installation=x&sort=__class__&from=0001-01-01&to=9999-12-31&verdict=%00"
        assert client.get(f"/dashboard?{odd}").status_code == 200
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
