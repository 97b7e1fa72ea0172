# The GitHub App's manifest. It asks only for what planharden uses.
name: planharden
description: Reviews implementation plans before they are built.
public: false

default_permissions:
  metadata: read # who may give commands
  # Granting write for contents lets `/harden apply` commit and resolve threads.
  contents: read # plans, configuration and the code that they name
  issues: write # comments and reactions on issues
  pull_requests: write # the summary, review comments and suggested changes
  checks: write # the planharden check run
  merge_queues: read # to report on a merge queue's commits

# check_run and check_suite events come with the checks permission.
default_events:
  - pull_request
  - pull_request_review
  - pull_request_review_comment
  - pull_request_review_thread
  - issues
  - issue_comment
  - sub_issues
  - issue_dependencies
  - push
  - merge_group
