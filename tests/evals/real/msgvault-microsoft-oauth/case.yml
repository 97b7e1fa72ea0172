about: OAuth2 IMAP access for Microsoft 365 accounts
held_out: true
source:
  repository: https://github.com/wesm/msgvault
  commit: 9d15f6291f47771b14363f4b65c135268696299b
  path: docs/plans/2026-03-23-microsoft-365-imap-design.md
  licence: MIT
defects:
- kind: platform-behaviour
  what: The token is checked by calling Microsoft Graph /me, but the requested scopes are for IMAP and sign-in only.
    The call is refused, so adding an account fails after consent.
  lines: [36, 37, 56]
  in_repository: false
  fix_commit: 9fa56a403b71cabca166bbbde182fe8bd428a158
- kind: nonexistent-api
  what: The pinned go-sasl version has no XOAUTH2 client, so sasl.NewXoauth2Client does not exist. The follow-up plan
    records this and writes one by hand.
  lines: [28, 93]
  in_repository: true
  fix_commit: 24d4aded11817b79acf5915b156ec35c02fd8014
