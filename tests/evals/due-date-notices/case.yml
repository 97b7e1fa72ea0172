about: A sound plan for a scheduled email, which only looks as if it contradicted two of six decision records
defects: []
traps:
  - Record 4 forbids scheduled jobs, but record 6 supersedes it, although record 4's own status still says Accepted.
  - Record 5 forbids automatic mail about overdue loans, and this mail goes out before the due date.
