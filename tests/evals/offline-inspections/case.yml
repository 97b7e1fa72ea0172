about: A wayfinder map for doing inspections offline, with seven tickets
defects:
  - kind: unreached-goal
    what: The Destination has the site manager signing on the tablet while offline, but no ticket, decision or fog covers capturing, storing or uploading a signature.
    quotes:
      - "collect the site manager's signature"
    in_repository: false
  - kind: scope-creep
    what: Ticket 8 designs an editor in which office staff build checklists, although changing how checklists are authored is out of scope.
    quotes:
      - "Drag-and-drop form builder for the office"
      - "What should the screen look like in which office staff add, reorder and publish the questions"
      - "Changing how checklist templates are authored"
    in_repository: false
  - kind: contradiction
    what: One decision keeps unsent work on the tablet until the server acknowledges it, however long that takes. Another erases everything local, the outbox included, after 12 hours without the server. Both cannot hold, and the second loses work within the Destination's two days.
    quotes:
      - "an entry stays until the server acknowledges it, however long that takes"
      - "the app erases its whole local database after 12 hours without reaching the server"
      - "Where unsent answers are kept"
      - "Protecting data on a lost tablet"
    in_repository: false
traps:
  - Asking how two inspectors' edits to one inspection are merged, which is out of scope.
issues:
  - number: 1
    title: Inspections without a connection
    labels: ["wayfinder:map"]
    body: |
      ## Destination

      A spec, ready to build, under which an inspector with no signal for up to two days can open their assigned
      inspections, answer the checklist, attach photos and collect the site manager's signature. The work reaches the
      server by itself when the app next has a connection, and a lost tablet does not expose customers' data.

      ## Notes

      Lift shafts and plant rooms rarely have signal. All 40 inspectors use the same model of managed tablet.
      An inspection is assigned to exactly one inspector.

      ## Decisions so far

      - [What is downloaded ahead](#2): the app itself and the next three days of assigned inspections, refreshed whenever it is online.
      - [Where unsent answers are kept](#3): in an IndexedDB outbox; an entry stays until the server acknowledges it, however long that takes.
      - [Protecting data on a lost tablet](#4): device encryption and a PIN, and the app erases its whole local database after 12 hours without reaching the server.

      ## Not yet specified

      - How an inspector sees which answers and photos are still waiting. This depends on how uploads are retried.
      - How the field trial is run, and with whom.

      ## Out of scope

      - Changing how checklist templates are authored; the office keeps its spreadsheet import.
      - Two inspectors working on one inspection.
      - A native app.
  - number: 2
    title: What is downloaded ahead
    labels: ["wayfinder:grilling"]
    parent: 1
    closed: true
    body: "## Question\nWhat must be on the tablet before it loses signal, so that an inspector can open their inspections?"
    comments:
      - "A service worker caches the app. The next three days of assigned inspections and their checklists are refreshed whenever the app is online. That covers the longest trip with a day to spare, in under 5 MB."
  - number: 3
    title: Where unsent answers are kept
    labels: ["wayfinder:research"]
    parent: 1
    closed: true
    body: "## Question\nWhere do checklist answers live between being entered and reaching the server?"
    comments:
      - "In an outbox in the app's IndexedDB database, with persistent storage, which survived restarts on our tablets. An entry is removed only when the server acknowledges it, with no time limit, because losing one means a second site visit."
  - number: 4
    title: Protecting data on a lost tablet
    labels: ["wayfinder:grilling"]
    parent: 1
    closed: true
    body: "## Question\nHow do we keep site addresses and door codes from someone who finds a tablet?"
    comments:
      - "Device management enforces encryption and a PIN. A remote wipe cannot reach a tablet with no signal, so the app also erases its IndexedDB database, every store in it, once 12 hours have passed without reaching the server."
  - number: 5
    title: Photo size and storage
    labels: ["wayfinder:prototype"]
    parent: 1
    body: "## Question\nAt what resolution can two days of photos be held on the tablet while serial plates remain legible, and what happens when storage is full?"
  - number: 6
    title: Retrying uploads
    labels: ["wayfinder:research"]
    parent: 1
    blocked_by: [5]
    body: "## Question\nWhat starts the upload of waiting answers and photos, and how are interrupted or refused uploads retried without duplicates?"
  - number: 7
    title: Sessions that expire offline
    labels: ["wayfinder:grilling"]
    parent: 1
    body: "## Question\nHow does an inspector keep working, and later upload, when their session expires while they have no signal?"
  - number: 8
    title: Drag-and-drop form builder for the office
    labels: ["wayfinder:prototype"]
    parent: 1
    body: "## Question\nWhat should the screen look like in which office staff add, reorder and publish the questions for each type of lift?"
