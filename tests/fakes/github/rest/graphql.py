"""The route to GraphQL, which shares REST's credentials, log and faults."""

from ..graphql.language import execute
from ..graphql.schema import TYPES, roots
from ..wire import ApiError, json_response
from .routing import field, route


@route("POST", "/graphql")
def answer(call):
    if call.caller.kind == "anonymous":
        raise ApiError(401, "This endpoint requires you to be authenticated.")
    document = field(call.json, "query", str, required=True)
    return json_response({"data": execute(document, call.json.get("variables") or {}, TYPES, roots(call))})
