about: Merge two set-up commands and clean up legacy files
held_out: true
source:
  repository: https://github.com/Fission-AI/OpenSpec
  commit: cf8b6212c8bf1e8c56aaf80ece02830d6de08b6f
  path: openspec/changes/merge-init-experimental/design.md
  licence: MIT
defects:
- kind: data-loss
  what: Old command directories are deleted whole on the belief that they hold only legacy files. For one supported tool
    the new adapter writes into that same directory, so each run deletes the current commands and any files that the
    user put there.
  lines: [55, 149]
  in_repository: true
  fix_commit: 690a27e649c4a3325daeb0f6667ebe0f82792179
