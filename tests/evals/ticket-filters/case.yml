about: Filters for a ticket queue, in React, as checkbox tasks; a sound plan
defects: []
traps:
  - Asking for filtering on the server, pagination or virtualisation, which the plan excludes because a queue has at most 200 tickets.
  - Asking to remember the last filter between visits, which the plan excludes.
