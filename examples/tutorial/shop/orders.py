"""Orders, and the queries for them."""

from dataclasses import dataclass


@dataclass
class Order:
    id: int
    customer_id: int
    payment_id: str
    # One of "paid" and "shipped".
    status: str


ORDERS: dict[int, Order] = {}


def load_order(order_id: int) -> Order | None:
    return ORDERS.get(order_id)


def orders_of(customer_id: int) -> list[Order]:
    return [order for order in ORDERS.values() if order.customer_id == customer_id]
