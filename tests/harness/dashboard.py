"""Reads the dashboard of a real server in the browser."""

from contextlib import contextmanager

from tests.harness.server import eventually

PASSWORD = "a dummy pässword"


def settled(server, github):
    """Delivers what has happened, and waits for its jobs to end."""
    ended = len(server.logged("looked") + server.logged("job failed"))
    ended += [server.deliver(delivery) for delivery in github.take_deliveries()].count(202)
    eventually(lambda: len(server.logged("looked") + server.logged("job failed")) >= ended)


@contextmanager
def signed_in(open_page, server):
    with open_page(http_credentials={"username": "any", "password": PASSWORD}) as page:
        page.goto(server.url)
        yield page


def rows(page, within):
    page.wait_for_load_state()
    found = page.locator(f"{within} tbody tr").all()
    return [[" ".join(cell.split()) for cell in row.locator("td").all_inner_texts()] for row in found]


def causes(page):
    groups = page.locator("#attention .cause").all()
    return {each.locator("h3").inner_text(): sorted(each.locator(".thread").all_text_contents()) for each in groups}
