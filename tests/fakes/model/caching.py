"""Token counts and the prompt cache. Entries never expire, since no test runs for five minutes."""

import hashlib
import json
import math
from typing import NamedTuple

from tests.fakes.model.call import blocks, meaning, output_schema

CHARACTERS_PER_TOKEN = 3
MINIMUM_TOKENS = 512
LOOK_BACK = 20


class Prefix(NamedTuple):
    """The prompt up to the end of one block."""

    key: str
    tokens: int
    marked: bool


def tokens(characters):
    return math.ceil(characters / CHARACTERS_PER_TOKEN)


def size(block):
    return len(block["text"] if block.get("type") == "text" else json.dumps(meaning(block)))


def _parts(body):
    """Each block in cache order, with whatever else must match for it to be reused."""
    for tool in body.get("tools", []):
        yield "tools", tool
    for block in blocks(body.get("system")):
        yield "system", block
    for message in body["messages"]:
        for block in blocks(message["content"]):
            yield [message["role"], body.get("tool_choice"), body.get("thinking")], block


def marker_count(body):
    return sum(bool(part.get("cache_control")) for part in [body, *(block for _, block in _parts(body))])


def prefixes(body):
    schema, effort = output_schema(body), body.get("output_config", {}).get("effort")
    digest = hashlib.sha256(json.dumps([body["model"], schema, effort]).encode())
    characters = len(json.dumps(schema)) if schema else 0
    found = []
    for setting, block in _parts(body):
        # Key order inside a schema or tool input reaches the prompt; that of a block's fields does not.
        digest.update(json.dumps([setting, sorted(meaning(block).items())]).encode())
        characters += size(block)
        found.append(Prefix(digest.hexdigest(), tokens(characters), bool(block.get("cache_control"))))
    if body.get("cache_control"):
        found[-1] = found[-1]._replace(marked=True)
    return found


def input_usage(prompt, cached):
    """The input side of `usage`, given the keys that can be read, and the keys that this call writes."""
    markers = [at for at, prefix in enumerate(prompt) if prefix.marked and prefix.tokens >= MINIMUM_TOKENS]
    reachable = [prefix for at in markers for prefix in prompt[max(0, at + 1 - LOOK_BACK) : at + 1]]
    read = max((prefix.tokens for prefix in reachable if prefix.key in cached), default=0)
    covered = prompt[markers[-1]].tokens if markers else 0
    usage = {
        "input_tokens": prompt[-1].tokens - covered,
        "cache_creation_input_tokens": covered - read,
        "cache_read_input_tokens": read,
    }
    return usage, {prompt[at].key for at in markers}
