about: Rework a terminal UI detail view and add create and filter forms
held_out: true
source:
  repository: https://github.com/wesm/kata
  commit: d562eb0ddebaacd1d087971409536b87fbece614
  path: docs/superpowers/plans/2026-05-02-kata-8-detail-rework-and-create-form-design.md
  licence: MIT
defects:
- kind: wrong-target
  what: The filter form is special-cased in routeFormMutation, which only runs after a mutation finishes. The key press
    goes through commitInput, which marks any centred form as saving, so applying a filter hangs for ever.
  lines: [281, 336, 339, 433]
  in_repository: true
  fix_commit: c60f057e9b422c9f501d83a8c86cf217775c62f7
- kind: security
  what: Labels are sanitised only to measure their width and are then drawn raw, so control sequences in a user-written
    label reach the terminal.
  lines: [129, 130]
  in_repository: false
  fix_commit: c60f057e9b422c9f501d83a8c86cf217775c62f7
