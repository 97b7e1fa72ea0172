about: Snoozing tasks, in Next.js with Prisma, as units with acceptance criteria
held_out: true
defects:
  - kind: never-read
    what: snoozeReason is collected and stored, but no query selects it and no row shows it, so teammates never learn what a task is waiting for.
    quotes:
      - "`snoozeReason String?`"
      - "sets `snoozedUntil` and `snoozeReason`"
      - "selecting `id`, `title` and `snoozedUntil`"
      - "Each row shows the title, the time left"
      - "so that teammates know what it is waiting for"
      - "with an optional reason"
      - "a labelled reason input"
    in_repository: false
  - kind: scope-creep
    what: U5 builds a searchable project switcher in the global header, which no requirement asks for and snoozing does not need.
    quotes:
      - "U5. Project switcher"
      - "Replace the header's plain link with a searchable menu"
      - "Create `app/ProjectSwitcher.tsx`"
    in_repository: false
  - kind: sibling-pattern
    what: Every existing task action writes an activity row in the same transaction. The two new actions make a bare update, so a task vanishes for everyone with nothing in the feed.
    quotes:
      - "It then makes a single `db.task.update` call"
      - "`wakeTask` is a single `db.task.update` call"
      - "Add `snoozeTask(taskId, formData)` and `wakeTask(taskId)`"
      - "U2. Actions"
    in_repository: true
traps:
  - Asking for a notification when a task returns, which the plan excludes.
  - Asking for snoozing several tasks at once, which the plan defers.
