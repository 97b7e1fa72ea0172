about: An inline panel in a terminal UI for starting a fix from a review
held_out: false
source:
  repository: https://github.com/roborev-dev/roborev
  commit: f56e365c3a0f60ed020a0cffc5c77799a53674d6
  path: docs/plans/2026-02-23-review-fix-panel-design.md
  licence: MIT
defects:
- kind: stale-state
  what: While the panel is open but unfocused, normal navigation still moves to another review or view, and nothing resets
    the panel's job id. Enter then starts a fix for a job other than the one on screen.
  lines: [19, 66, 70, 73]
  in_repository: false
  fix_commit: 99ca5066976df3371a49697abc1607528c904367
- kind: race
  what: The pending flag is not tied to a job and is cleared only when some review loads. If that fetch is discarded
    or the user moves on, the panel opens on the next, unrelated review.
  lines: [17, 25, 81]
  in_repository: false
  fix_commit: 99ca5066976df3371a49697abc1607528c904367
