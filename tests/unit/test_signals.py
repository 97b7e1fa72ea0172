import pytest

from planharden.panel.signals import find_signals
from planharden.plan.subject import read_subject

BOTH = {"writes-data", "stores-field"}


@pytest.mark.parametrize(
    ("line", "signals"),
    [
        ("ALTER TABLE orders ADD COLUMN region text NOT NULL", BOTH),
        ("Add a nullable `region` column; no backfill is needed.", BOTH),
        ("Add `cancelled_at` to the `Order` model.", BOTH),
        ("Add a new field `nickname` to `User`.", BOTH),
        ("Insert a row for the refund if it does not exist.", {"writes-data"}),
        ("There is no new column, and we never write to the database.", set()),
        ("Update the table in the README.", set()),
    ],
)
def test_what_counts_as_writing_data(line, signals):
    assert set(find_signals(read_subject("plan", "plan.md", line.encode()))) == signals
