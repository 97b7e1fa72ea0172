"""The shop's pages. Each is called with the id of the customer who is signed in, one request at a time."""

from shop.orders import orders_of


def list_orders(customer_id: int) -> tuple[int, list[int]]:
    return 200, [order.id for order in orders_of(customer_id)]


ROUTES = {"GET /orders": list_orders}
