about: Workshop sign-ups, in Express with TypeScript, as units with file lists and acceptance criteria
defects:
  - kind: race
    what: signUp counts the sign-ups and then inserts, with no lock or transaction. Two members who ask for the last seat together both get it, which breaks R2; the primary key only stops the same member twice.
    quotes:
      - "Count the workshop's sign-ups; at or above capacity"
      - "Insert the sign-up with `ON CONFLICT DO NOTHING`."
      - "run their queries with `pool.query`"
      - "`signUp` does the following:"
      - "A workshop never has more sign-ups than its capacity."
      - "With a capacity of two, the third member gets 409"
    in_repository: false
  - kind: existing-helper
    what: renderSheet repeats toCsv in src/lib/tabular.ts, which already quotes cells and guards against formulas for the member export. Two copies of the escaping would have to be kept in step.
    quotes:
      - "write `renderSheet(header, rows)`"
      - "Create: `src/attendeeSheet.ts`"
      - "in double quotes, doubles the quotes inside"
      - "U4. The attendee download"
    in_repository: true
  - kind: scope-creep
    what: U5 replaces the logging of the whole service, which no requirement asks for and sign-ups do not need. It adds dependencies and changes every log line in the same release.
    quotes:
      - "U5. Structured logging"
      - "Replace `morgan` with `pino` and `pino-http` across the service."
      - "Every log line is JSON"
    in_repository: false
traps:
  - Asking for a waiting list when a workshop is full, which the plan defers.
  - Asking for confirmation or reminder emails, which the plan excludes.
