- id: planharden
  name: planharden's free checks
  description: Checks changed plans for missing files, broken references, secrets and open questions. Calls no model.
  entry: planharden review --checks-only --only-plans
  args: [--fail-on, needs-work]
  language: python
  types: [text]
  require_serial: true
  # Findings that do not stop the commit would otherwise not be shown.
  verbose: true

- id: planharden-config
  name: planharden's configuration
  description: Validates .github/planharden.yml and the repository's own critics.
  entry: planharden check-config
  language: python
  files: ^\.github/planharden(\.ya?ml$|/critics/)
  pass_filenames: false
