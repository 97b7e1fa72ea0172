"""Plans that meet in one repository."""

ORDERS = "ORDERS = {}\n\n\ndef total(order):\n    return sum(line.price for line in order.lines)\n"
FILES = {"app/orders.py": ORDERS, "app/mail.py": "def send(to, text):\n    print(to, text)\n", "uv.lock": "1\n"}


def plan(title, *steps, more=""):
    """Each step is a title, a list of files, and what to do."""
    body = "".join(
        f"### U{n}. {name}\n\n**Files:**\n" + "".join(f"- {file}\n" for file in files) + f"\n{text}\n\n"
        for n, (name, files, text) in enumerate(steps, 1)
    )
    return f"# {title}\n\n## Goal\n\n{title}, for every customer.\n\n## Implementation units\n\n{body}{more}"


CENTS = plan(
    "Keep totals in cents", ("Change the unit", ["Modify: `app/orders.py`"], "Make `total` return whole cents.")
)
RECEIPTS = plan(
    "Send receipts",
    (
        "Word the receipt",
        ["Create: `app/receipts.py`", "Modify: `app/orders.py`"],
        "Print what `total` returns as dollars.",
    ),
    ("Send it", ["Modify: `app/mail.py`"], "Attach the receipt to the confirmation."),
    more="## Out of scope\n\n- Receipts as PDF.\n",
)


def they_collide(call):
    """Whichever of the two came first."""
    quotes = sorted(("return whole cents", "as dollars"), key=call.text.find)
    if not all(quote in call.text for quote in quotes):
        return {"collide": False}
    why = "One plan makes `total` return cents, and the other prints it as dollars."
    return {
        "collide": True,
        "first_quote": quotes[0],
        "second_quote": quotes[1],
        "why": why,
        "remedy": "Divide by 100.",
    }
