about: Write annotations to the output file without quitting
held_out: false
source:
  repository: https://github.com/umputun/revdiff
  commit: ac846ffa21815633053674ac245425bd0c04a6e8
  path: docs/plans/20260702-in-session-annotation-flush.md
  licence: MIT
defects:
- kind: duplicates-existing
  what: The plan writes its own temp-file-and-rename routine although app/fsutil already has a tested AtomicWriteFile
    that does the same.
  lines: [6, 81, 92, 94, 128]
  in_repository: true
  fix_commit: 00f18101296b57f90fec296e0ef0bd54a8264024
