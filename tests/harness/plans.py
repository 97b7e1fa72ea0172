"""The plan that most scenarios review, and what the critics find in it."""

from tests.harness.script import finding

PATH = "docs/plans/cancel-orders.md"
PLAN = """\
# Let customers cancel orders

## Goal

A customer can cancel an order that has not shipped, and gets the money back.

## Implementation units

### U1. Add the endpoint

**Files:**
- Modify: `app/orders.py`

Add `POST /orders/{id}/cancel`. Load the order by its id, then mark it cancelled.

### U2. Refund

Call the payment provider with the order's total.

```python
refund(order.total)
```

### U3. Restyle the order page

Move the page to the new grid while we are there.

## Acceptance criteria

- AC1: A cancelled order is refunded once.

## Out of scope

- Partial refunds.
"""

OWNERSHIP = finding(
    "Any customer can cancel another customer's order",
    "Load the order by its id",
    "U1",
    "critical",
    new="Load the order by its id and the signed-in customer's id",
    category="security",
    explanation="The endpoint trusts the id in the path, so counting upwards cancels every unshipped order.",
    suggestion="Look the order up by its id and its owner.",
)
DOUBLE_REFUND = finding(
    "A retried request refunds twice",
    "refund(order.total)",
    "U2",
    old="refund(order.total)\n```",
    new="refund(order.total, key=order.id)\n```\n\nThe key makes a retry harmless:\n\n```\nrefund:<order id>\n```",
    category="edge-case",
    explanation="After a timeout the customer presses Cancel again, and `refund` pays out a second time.",
    suggestion="Send the order's id as the idempotency key.",
)
RESTYLE = finding(
    "U3 is not needed to cancel an order",
    "Move the page to the new grid",
    "U3",
    "medium",
    category="scope",
    explanation="No criterion depends on it, and it puts an unrelated page at risk in the same release.",
    suggestion="Move U3 to a plan of its own.",
)
SHIPPED = finding("Shipped orders can be cancelled", "mark it cancelled", "U1", category="edge-case")
EXTRA = "Email the customer."
CHANGED = PLAN.replace("Call the payment", f"{EXTRA}\n\nCall the payment")
GUESTS = finding("Guests cannot cancel", "signed-in customer's id", new="signed-in customer's id or guest token")
MENDED = PLAN.replace(OWNERSHIP["edit"]["old"], OWNERSHIP["edit"]["new"]).replace(
    DOUBLE_REFUND["edit"]["old"], DOUBLE_REFUND["edit"]["new"]
)


def usual_findings(script):
    script.finds("security", OWNERSHIP)
    script.finds("edge-cases", DOUBLE_REFUND)
    script.finds("scope-creep", RESTYLE)
    script.finds("simplicity", RESTYLE | {"title": "Restyling the page is unrelated work"})
    script.edits(same=[{"ids": ["U3 is not", "Restyling the page"]}])


def long_plan(units):
    """Twelve lines a unit, so sixteen make a plan of about 200 lines."""
    unit = """\
### U{n}. Move the pricing rule of region {n}

**Files:**
- Modify: `app/part_{part}/module_{n}.py`
- Create: `app/rules/region_{n}.py`

Lift the rule out of the checkout handler into a function that takes the basket and returns its price. The handler keeps
its signature and calls the new function, so that the callers in the storefront stay as they are for this release.

- Insert a row in the `prices` table for each rule, with a new column that records its region.
- Test that a basket with one item, with many and with none costs what it did before the move.

"""
    body = "".join(unit.format(n=n, part=n // 100) for n in range(1, units + 1))
    goal = "# Move pricing rules\n\n## Goal\n\nEach region's prices can change without touching checkout.\n\n"
    return f"{goal}## Implementation units\n\n{body}## Acceptance criteria\n\n- AC1: No price changes.\n"
