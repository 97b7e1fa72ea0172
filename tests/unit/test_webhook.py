import hashlib
import hmac
import json
from urllib.parse import urlencode

import pytest

from planharden.server.webhook import NotStoredError
from tests.harness.plans import PATH, PLAN


def signed(github, body, event="pull_request", **more):
    digest = hmac.new(github.webhook_secret.encode(), body, hashlib.sha256).hexdigest()
    return {"x-hub-signature-256": f"sha256={digest}", "x-github-event": event} | more


@pytest.fixture
def opened(github, repo):
    repo.open_pull({PATH: PLAN})
    return github.take_deliveries()[0]


@pytest.mark.parametrize("signature", [None, b"", b"sha256=", b"sha1=00", "sha256=é".encode()])
async def test_a_bad_signature_stores_nothing(app, opened, signature):
    headers = {"x-github-event": "pull_request"} | ({} if signature is None else {"x-hub-signature-256": signature})
    assert (await app.client.post("/webhook", content=opened.body, headers=headers)).status_code == 401
    assert app.jobs == []


@pytest.mark.parametrize(
    ("event", "body", "status"),
    [
        ("ping", b"{}", 200),
        ("pull_request", b'{"action": "assigned"}', 200),
        ("pull_request", b'{"action": "opened"}', 400),
        ("pull_request", b"[]", 400),
        ("pull_request", b"\xff", 400),
    ],
)
async def test_other_payloads_store_nothing(app, github, event, body, status):
    assert (await app.client.post("/webhook", content=body, headers=signed(github, body, event))).status_code == status
    assert app.jobs == []


async def test_a_form_encoded_delivery_is_understood(app, github, opened):
    body = urlencode({"payload": json.dumps(opened.payload)}).encode()
    headers = signed(github, body, **{"content-type": "application/x-www-form-urlencoded"})
    assert (await app.client.post("/webhook", content=body, headers=headers)).status_code == 202
    assert [job["number"] for job in app.jobs] == [1]


async def test_a_job_that_was_not_stored_is_not_acknowledged(app, opened):
    class Full(list):
        def append(self, job):
            raise NotStoredError("disk full")

    app.jobs = Full()
    assert await app.deliver(opened) == [503]
