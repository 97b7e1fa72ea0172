about: An implementation that leaves out a step, adds a feature and builds something excluded. Model-labelled.
defects:
  - kind: missing-step
    what: Step 3 is not built, so a book that another member has reserved can be renewed.
    quotes: ["Refuse to renew a book that another member has reserved"]
  - kind: unplanned-work
    what: A route that transfers a loan to another member is added, and no step asks for it.
    quotes: ["A member can keep a book longer"]
  - kind: excluded-work
    what: The second renewal is charged for, although the plan excludes charging for renewals.
    quotes: ["Charging for renewals."]
