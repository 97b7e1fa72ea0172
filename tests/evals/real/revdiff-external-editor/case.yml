about: Write multi-line annotations in an external editor
held_out: false
source:
  repository: https://github.com/umputun/revdiff
  commit: e02a784b728c0771125ebe0f6e12c151828efffb
  path: docs/plans/20260416-external-editor-annotations.md
  licence: MIT
defects:
- kind: data-loss
  what: Reopening a multi-line annotation pre-fills the single-line input, which flattens newlines, and the editor is
    seeded from that input. Any re-edit destroys the line breaks.
  lines: [10, 64, 65, 185]
  in_repository: false
  fix_commit: d76a1ffc5cc3925949dcb4e90855ad74a1087ee7
- kind: false-assumption
  what: The output format separates records with lines that start with "## ". A multi-line Markdown comment can now hold
    such a line and is read as a new record; the plan says the framing already copes.
  lines: [11, 17, 198]
  in_repository: false
  fix_commit: d76a1ffc5cc3925949dcb4e90855ad74a1087ee7
- kind: input-handling
  what: EDITOR is split on whitespace, so an editor whose path holds a space, or a value with quoted arguments, cannot
    be started.
  lines: [100, 163]
  in_repository: false
  fix_commit: d76a1ffc5cc3925949dcb4e90855ad74a1087ee7
