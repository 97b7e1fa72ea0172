"""Signs thinking blocks, which ties each one to its own text and to everything sent before it."""

import hashlib
import json

from tests.fakes.model.call import blocks, meaning

THOUGHT = "Reading the request."


def signature(body, earlier, thought=THOUGHT):
    """Depends on the request alone, so a stored turn stays valid against a new fake."""
    signed = [
        [meaning(block) for block in blocks(body.get("system"))],
        [meaning(tool) for tool in body.get("tools", [])],
        [(turn["role"], [meaning(block) for block in blocks(turn["content"])]) for turn in earlier],
        thought,
    ]
    return hashlib.sha256(json.dumps(signed, sort_keys=True).encode()).hexdigest()


def problems(body, issued):
    """`issued` holds the signatures sent so far: an assistant turn written by hand needs no thinking."""
    for index, message in enumerate(body["messages"]):
        if message["role"] != "assistant":
            continue
        earlier, content = body["messages"][:index], blocks(message["content"])
        ours = signature(body, earlier) in issued or any(block["type"] == "tool_use" for block in content)
        if ours and content[0]["type"] != "thinking":
            yield f"messages.{index}: the turn's thinking block was dropped or moved"
        for block in content:
            if block["type"] != "thinking":
                continue
            if block["signature"] != signature(body, earlier, block["thinking"]):
                yield f"messages.{index}: invalid signature: the thinking block or what precedes it changed"
