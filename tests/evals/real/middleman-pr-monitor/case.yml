about: Link a workspace to the pull request opened from its branch
held_out: true
source:
  repository: https://github.com/wesm/middleman
  commit: 234925790428cc45e08cca195c3ff29f2086344d
  path: docs/plans/2026-04-20-workspace-pr-monitor-design.md
  licence: MIT
defects:
- kind: fail-open
  what: When a remote URL cannot be parsed, the repository check is dropped and only the branch name is matched. A pull
    request from another fork with the same branch name can be linked to the workspace.
  lines: [194, 204]
  in_repository: false
  fix_commit: e28754082699253b6f583ebd4e9776e8ce3bcf91
- kind: fail-open
  what: When a branch has an upstream but its metadata cannot be read, the monitor falls back to the local branch name.
    A passing git error can so persist a link to the wrong pull request.
  lines: [189, 208, 412]
  in_repository: false
  fix_commit: 0421e96c092193125ca5481159a0875b5ad2554c
