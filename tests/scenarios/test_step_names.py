"""People read a step's own name, and programs its id."""

from tests.harness.plans import PATH

PLAN = """# Cancel orders

**Goal:** Customers cancel what has not shipped.

### Task 0: Prepare

- Create: `app/cancel.py`

### Task 1: Refund

- Modify: `app/ordres.py`
"""


def test_a_finding_is_placed_at_the_step_as_the_plan_names_it(cli):
    cli.commit({PATH: PLAN, "app/orders.py": "ORDERS = {}\n"})

    def review(form):
        return cli("review", "--checks-only", "--format", form)

    assert "Task 1 · missing-file" in review("text").out
    assert "Task 1, line 11" in review("markdown").out
    assert [finding["anchor"] for finding in review("json").report["findings"]] == ["S2"]
