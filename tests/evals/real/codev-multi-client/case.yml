about: Let several clients attach to one terminal process
held_out: true
source:
  repository: https://github.com/cluesmith/codev
  commit: 8242800c73d564a429ebf5389e4a569cc654e7e2
  path: codev/plans/0118-shellper-multi-client.md
  licence: Apache-2.0
defects:
- kind: missing-scope
  what: The socket is looked up by role id alone in a database shared by all workspaces. With the same builder id in
    two workspaces, attach can connect to the wrong terminal.
  lines: [166]
  in_repository: true
  fix_commit: 7fc0446d9a0d17975379ba5c3c0eda0c4eef58e1
- kind: security
  what: A connection gets its role only at HELLO, but nothing rejects frames sent before it. A socket that never shakes
    hands can type into and resize the terminal, unseen by the connection map.
  lines: [85, 89, 97, 99]
  in_repository: false
  fix_commit: 7fc0446d9a0d17975379ba5c3c0eda0c4eef58e1
