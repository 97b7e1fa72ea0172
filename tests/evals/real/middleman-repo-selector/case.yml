about: One global repository filter for all views of a Svelte app
held_out: false
source:
  repository: https://github.com/wesm/middleman
  commit: 5089e1c5aa7af8b537c0e24f5eaf287ec3b5c028
  path: docs/superpowers/plans/2026-04-01-global-project-selector.md
  licence: MIT
defects:
- kind: dropped-behaviour
  what: The board's own handler, which reloads with state "open", is replaced by a global effect that calls loadPulls
    with no arguments. On the board this inherits the list view's state filter and can show closed pull requests.
  lines: [378, 383, 415, 467, 481]
  in_repository: true
  fix_commit: df47aadf37de02374f77f17471ff2c7e8433ea4c
