"""A stand-in for the payment provider."""

REFUNDS: list[tuple[str, str | None]] = []


def refund_payment(payment_id: str, idempotency_key: str | None = None) -> None:
    """Every call pays out, unless it repeats an earlier call's key."""
    if idempotency_key is None or (payment_id, idempotency_key) not in REFUNDS:
        REFUNDS.append((payment_id, idempotency_key))
