"""The fake model behind Bedrock's and Vertex's addresses, credentials and framing."""

import base64
import contextlib
import json
import re
import struct
import zlib

from tests.fakes import loopback
from tests.fakes.model.transports import Answer, asgi_app

ACCESS_KEY, SECRET_KEY, TOKEN = "dummy-access-key", "dummy-secret-key", "dummy-cloud-token"
REGION, PROJECT = "test-region-1", "dummy-project"
_BEDROCK = re.compile(r"/model/(?P<model>.+)/invoke(?P<stream>-with-response-stream)?")
_VERTEX = re.compile(
    rf"/v1/projects/{PROJECT}/locations/{REGION}/publishers/anthropic/models/(?P<model>.+):(streamR|r)awPredict"
)
_SIGNED = re.compile(rf"AWS4-HMAC-SHA256 Credential={ACCESS_KEY}/\d+/{REGION}/bedrock/aws4_request, .+")
_PLAIN_ID = re.compile(r"claude-[a-z]+-\d(-\d)?")


def _frame(payload, **headers):
    """One message of AWS's event stream."""
    packed = b""
    for name, value in headers.items():
        name = f":{name.replace('_', '-')}".encode()
        packed += bytes([len(name)]) + name + struct.pack(">BH", 7, len(value)) + value.encode()
    body = json.dumps(payload).encode()
    prelude = struct.pack(">II", len(packed) + len(body) + 16, len(packed))
    message = prelude + struct.pack(">I", zlib.crc32(prelude)) + packed + body
    return message + struct.pack(">I", zlib.crc32(message))


async def _as_event_stream(answer):
    async for chunk in answer:
        for data in re.findall(rb"^data: (.*)$", chunk, re.MULTILINE):
            if json.loads(data)["type"] == "error":
                yield _frame({"message": "Busy"}, message_type="exception", exception_type="throttlingException")
            else:
                yield _frame({"bytes": base64.b64encode(data).decode()}, message_type="event", event_type="chunk")


def _refusal(status, message):
    async def body():
        yield json.dumps({"message": message}).encode()

    return Answer(status, {"content-type": "application/json"}, body())


class FakeCloud:
    """Checks whose key a signature names, but not the signature."""

    def __init__(self, model, provider):
        self.model, self.provider = model, provider
        self.bedrock = provider == "bedrock"
        self.asked_for = []
        # On Vertex an organisation policy must allow them.
        self.structured_outputs = True

    def id_of(self, name):
        return f"us.anthropic.{name}-v1:0" if self.bedrock else f"{name}@20261221"

    @contextlib.contextmanager
    def serve(self):
        with loopback.serve(asgi_app(self._handle)) as self.url:
            yield self

    @property
    def variables(self):
        """They always hold credentials, so that no default chain runs."""
        own = {
            "bedrock": {
                "AWS_REGION": REGION,
                "AWS_ACCESS_KEY_ID": ACCESS_KEY,
                "AWS_SECRET_ACCESS_KEY": SECRET_KEY,
                "ANTHROPIC_BEDROCK_BASE_URL": self.url,
            },
            "vertex": {
                "CLOUD_ML_REGION": REGION,
                "ANTHROPIC_VERTEX_PROJECT_ID": PROJECT,
                "PLANHARDEN_VERTEX_ACCESS_TOKEN": TOKEN,
                "ANTHROPIC_VERTEX_BASE_URL": f"{self.url}/v1",
            },
        }
        return own[self.provider] | {
            "PLANHARDEN_PROVIDER": self.provider,
            "PLANHARDEN_MODEL": self.id_of("claude-sonnet-5-6"),
            "PLANHARDEN_JUDGE_MODEL": self.id_of("claude-haiku-5-5"),
        }

    async def _handle(self, method, path, headers, content):
        given = headers.get("authorization", "")
        if given != f"Bearer {TOKEN}" and not (self.bedrock and _SIGNED.fullmatch(given)):
            return _refusal(403 if self.bedrock else 401, "The security token included in the request is invalid.")
        route = (_BEDROCK if self.bedrock else _VERTEX).fullmatch(path)
        if method != "POST" or not route:
            return _refusal(404, "Not found")
        self.asked_for.append(route["model"])
        name = _PLAIN_ID.search(route["model"])
        if not name or route["model"] != self.id_of(name[0]):
            return _refusal(400, "The provided model identifier is invalid.") if self.bedrock else _refusal(404, "")
        body = json.loads(content) | {"model": name[0]}
        if body.get("output_config", {}).get("format") and not self.structured_outputs:
            return _refusal(400, "Organization Policy constraints/vertexai.allowedPartnerModelFeatures violated.")
        searches = {tool["type"] for tool in body.get("tools", []) if tool.get("name") == "web_search"}
        if searches - (set() if self.bedrock else {"web_search_20250305"}):
            return _refusal(400, "That tool is not supported.")
        streams = self.bedrock and route["stream"]
        inner = {"authorization": f"Bearer {self.model.api_key}", "anthropic-version": body.pop("anthropic_version")}
        body |= {"stream": True} if streams else {}
        answer = await self.model._handle("POST", "/v1/messages", inner, json.dumps(body))
        if streams and answer.status == 200:
            kind = {"content-type": "application/vnd.amazon.eventstream"}
            return Answer(200, kind, _as_event_stream(answer), answer.on_close)
        return answer
