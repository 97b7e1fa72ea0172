"""In a plan with no headings below its title, lines such as "**Steps**" stand for them."""

import re
from dataclasses import replace

from planharden.plan.outline.sections import number_of
from planharden.plan.outline.vocabulary import role_of, without_markup
from planharden.plan.types import Block

_CAPTION = re.compile(r"([^:：.。,!?]{2,40})[:：]?")
_LONGEST_LINE = 60


def with_captions_as_headings(blocks: list[Block]) -> list[Block]:
    levels = [block.level for block in blocks if block.kind == "heading"]
    if len(levels) > 1:
        return blocks
    lines = [block for block in blocks if block.kind == "paragraph" and not block.level and not block.quoted]
    captions = {
        block.start_line: match[1]
        for block in lines
        if block.start_line == block.end_line and len(block.text) <= _LONGEST_LINE
        if (match := _CAPTION.fullmatch(without_markup(block.text)))
    }
    # Between "Step 1" and "Step 2", or where one repeats, a caption such as "Files:" is a step's own.
    in_steps = len(set(captions.values())) < len(captions) or any(
        (number := number_of(block.text)) and (number.family or not number.word) for block in lines
    )
    if in_steps or sum(bool(role_of(caption)) for caption in captions.values()) < 2:
        return blocks
    level = max(levels, default=1) + 1
    return [
        replace(block, kind="heading", text=captions[block.start_line], level=level)
        if block.kind == "paragraph" and block.start_line in captions
        else block
        for block in blocks
    ]
