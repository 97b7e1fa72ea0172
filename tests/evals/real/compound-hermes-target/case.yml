about: A new conversion and install target for a plugin CLI
held_out: false
source:
  repository: https://github.com/EveryInc/compound-engineering-plugin
  commit: 601963e0574cb119a768671df74328ce57d68583
  path: docs/plans/2026-05-01-001-feat-hermes-conversion-target-plan.md
  licence: MIT
defects:
- kind: data-loss
  what: A skill skipped because another plugin owns its directory is still recorded in this plugin's manifest. A later
    reinstall or clean-up treats it as its own and deletes the other plugin's files.
  lines: [318, 319, 320, 328, 498]
  in_repository: false
  fix_commit: 6a50cb374d122825c7cabeb803b18e8578d74c4d
