about: A command that renames the current shell tab
held_out: false
source:
  repository: https://github.com/cluesmith/codev
  commit: a93a837a4313906a1df6210b22fcbb71a40975a4
  path: codev/plans/468-af-rename-command-to-rename-cu.md
  licence: Apache-2.0
defects:
- kind: false-assumption
  what: The plan expects existing polling to show the new label, but the state endpoint hard-codes each shell's name
    as "Shell N". A rename would never appear in the dashboard.
  lines: [19, 239, 247]
  in_repository: true
  fix_commit: 17d9743cca000d465bbc5b7b2d2c71f7a12de610
- kind: missed-path
  what: The label is written to SQLite, but the start-up code that reconnects sessions builds labels from the role id
    and is not changed. Names are lost on restart, against a stated goal.
  lines: [17, 65, 66]
  in_repository: true
  fix_commit: 17d9743cca000d465bbc5b7b2d2c71f7a12de610
- kind: identity-mismatch
  what: The id put in the shell's environment is not the id stored in terminal_sessions, and reconnection after a restart
    does not restore it. Rename returns 404 for every session that survived a restart.
  lines: [70, 155, 245]
  in_repository: true
  fix_commit: 3b4954a1af43e10a5634f341d6441a4017b77ce8
