"""Writes the difference between what GitHub should show and what it shows."""

from collections.abc import Mapping
from dataclasses import replace

from planharden.findings.casefile import Casefile
from planharden.flows.scene import Scene
from planharden.plan.subject import Document
from planharden.ports import GitHub, GitHubError
from planharden.render import markers
from planharden.render.comments import sticky_body
from planharden.render.inline import new_inline_comments, review_body
from planharden.render.shown import Comment
from planharden.render.summary import Summary


async def publish_comments(
    github: GitHub, scene: Scene, casefile: Casefile, summary: Summary, documents: Mapping[str, Document]
) -> Casefile:
    """The sticky comment goes first: whatever happens to the review, every finding is in it."""
    shown = set(markers.inline_by_finding(scene.inline))
    new = new_inline_comments(casefile, documents, scene.files, scene.inline, scene.config.max_inline, summary.links)
    body = sticky_body(casefile, replace(summary, inline=shown | {comment.finding for comment in new}))
    sticky = await _write_sticky(github, markers.sticky_of(scene.comments), body)
    if new:
        try:
            await github.post_review(scene.head, review_body(new, sticky.url), new)
        except GitHubError as error:
            if error.transient:
                raise
            await _write_sticky(github, sticky, sticky_body(casefile, replace(summary, inline=shown)))
    on_github = markers.recover([], scene.inline).offered
    offered = on_github | casefile.offered | {comment.finding: casefile.round for comment in new}
    return replace(casefile, offered=offered)


async def _write_sticky(github: GitHub, sticky: Comment | None, body: str) -> Comment:
    if sticky is None:
        return await github.post_comment(body)
    try:
        if sticky.body != body:
            await github.edit_comment(sticky, body)
    except GitHubError as error:
        if error.status != 404:
            raise
        return await github.post_comment(body)
    return replace(sticky, body=body)
