about: Replace a polling watcher with direct notifications
held_out: false
source:
  repository: https://github.com/cluesmith/codev
  commit: 4f5a6f7374efd177b6c538f5bf1b3027e10a3c83
  path: codev/plans/0108-porch-gate-notifications.md
  licence: Apache-2.0
defects:
- kind: missed-consumer
  what: gate-status.ts is deleted as dead code, but the dashboard API still calls its function and other server files
    import its type. The build breaks and gate status is lost.
  lines: [5, 123, 130, 155]
  in_repository: true
  fix_commit: 77c7dc6e44ed8738a542a92f434752880035186d
- kind: design-flaw
  what: The notification is also sent on the path that finds a gate already pending, with no de-duplication. Every repeated
    call while waiting sends the same message again.
  lines: [25, 71, 81]
  in_repository: false
  fix_commit: 77c7dc6e44ed8738a542a92f434752880035186d
