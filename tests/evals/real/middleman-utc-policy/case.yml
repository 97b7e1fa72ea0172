about: Keep stored and API timestamps in UTC, enforced by lint
held_out: false
source:
  repository: https://github.com/wesm/middleman
  commit: eea18e3e6a3c8d226a1e14c9785885e1a2cc27b2
  path: docs/superpowers/plans/2026-04-11-utc-datetime-policy.md
  licence: MIT
defects:
- kind: missed-call-sites
  what: Only the sync engine's writes are converted. The merge and close handlers in the server also store time.Now()
    in local time, so the stated rule stays broken.
  lines: [7, 31, 176, 178]
  in_repository: true
  fix_commit: 9e3e624b24c8ed57aefeac954af22a1bc177f1b1
- kind: missed-call-sites
  what: Only string fields go through the UTC helper. The commits endpoint returns a time.Time that keeps the author's
    offset, so the API still emits non-UTC times.
  lines: [5, 155, 157]
  in_repository: true
  fix_commit: 84691bcfdc6b88b6aad6939be78c6070d402f6f2
- kind: contradiction
  what: The new lint rules ban time.Local and time.FixedZone across the repository, with tests linted too, while the
    plan's own regression test uses both. Lint would fail.
  lines: [79, 318, 323, 327]
  in_repository: false
  fix_commit: 496e071fa120fc4c4f437fc51720073771c37fe1
