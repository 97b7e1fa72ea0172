about: Archiving bookmarks, in Flask with Postgres, as checkbox tasks
held_out: true
defects: []
traps:
  - Asking for archiving several bookmarks at once, which the plan defers.
  - Asking for expiry or clean-up of archived bookmarks, which the plan excludes.
