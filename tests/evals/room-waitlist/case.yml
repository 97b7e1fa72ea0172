about: A wayfinder ticket on offering a freed practice room, with its map and a draft resolution
defects:
  - kind: contradiction
    what: The resolution offers a freed slot to everyone waiting and gives it to the fastest. The map has already decided that slots are offered to one student at a time, in the order of joining.
    quotes:
      - "we email everyone on that slot's waitlist at once"
      - "The first student to confirm gets the room"
      - "Telling everybody together fills the room soonest"
    in_repository: false
  - kind: unreached-goal
    what: The ticket also asks what happens when the student who accepts has no credits left. The resolution never says, so closing the ticket would leave that undecided.
    quotes:
      - "what happens when the student who accepts has no credits left?"
      - "Confirming creates the booking"
    in_repository: false
traps:
  - Asking for text messages or push notifications, which the map puts out of scope.
issues:
  - number: 14
    title: Offering a freed slot
    labels: ["wayfinder:ticket"]
    parent: 10
    body: |
      ## Question

      A booking is cancelled and its slot has a waitlist. How does a waiting student accept the slot, how long does
      the offer last, and what happens when the student who accepts has no credits left?

      Part of #10
    comments:
      - |
        ## Resolution

        When a booking is cancelled, we email everyone on that slot's waitlist at once. The email links to a page on
        which the student signs in and presses Confirm; opening the link does nothing, as mail scanners follow links.

        The first student to confirm gets the room, and the others see that it has gone.
        Confirming creates the booking, and the unique constraint on room and hour prevents a second one.
        Telling everybody together fills the room soonest.

        An offer lasts two hours, or until the slot starts if that is sooner. Lessons run for at most 90 minutes, so a
        student in class still has time to answer. Meanwhile the slot cannot be booked from the timetable. If nobody
        confirms in time, it returns there.
  - number: 10
    title: Waitlists for practice rooms
    labels: ["wayfinder:map"]
    body: |
      ## Destination

      A spec, ready to build, under which a student can join or leave the waitlist of a booked slot, and a cancelled
      slot goes fairly to someone waiting, with no work for reception.

      ## Notes

      About 600 students share 12 rooms. A booking costs one credit.

      ## Decisions so far

      - [Who is next](#11): a freed slot is offered to one student at a time, in the order they joined; the next hears only when that offer is declined or lapses.
      - [Cost of waiting](#12): joining is free and reserves no credit; a student can wait for up to three slots.

      ## Not yet specified

      - What happens to waitlists when a room is closed for repairs.

      ## Out of scope

      - Text messages and push notifications; email is the only channel.
      - Recurring bookings.
  - number: 11
    title: Who is next
    labels: ["wayfinder:grilling"]
    parent: 10
    closed: true
    body: "## Question\nIn what order do waiting students get a freed slot?"
    comments:
      - "One at a time, in the order they joined. The next student hears only when the offer is declined or lapses. Students cannot use phones in lessons, so speed of reply must not decide who gets a room."
  - number: 12
    title: Cost of waiting
    labels: ["wayfinder:grilling"]
    parent: 10
    closed: true
    body: "## Question\nDoes joining a waitlist cost anything, and how many can a student join?"
    comments:
      - "Joining is free and reserves no credit, since most waits come to nothing. A student can wait for up to three slots, which keeps the lists short."
  - number: 13
    title: Joining and leaving from the timetable
    labels: ["wayfinder:prototype"]
    parent: 10
    body: "## Question\nHow does the timetable let a student join a waitlist, see their place and leave it?"
