about: Let users override the launcher scripts of two plugins
held_out: false
source:
  repository: https://github.com/umputun/revdiff
  commit: dbc53c295385a8f8afec34a006ea5f71c258b264
  path: docs/plans/20260419-launcher-override-chain.md
  licence: MIT
defects:
- kind: security
  what: The resolver prefers an executable inside the current project, and the plan-review hook runs it automatically
    in any repository. A cloned, untrusted repository can run its own code with no opt-in.
  lines: [5, 64, 69, 95, 129, 143]
  in_repository: true
  fix_commit: 5e58e8c0352ce1eae54e6b14cadeb72a85fd4db8
