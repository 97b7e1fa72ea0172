# Copy this to .github/workflows/planharden.yml. docs/actions.md has the variables and secrets that it needs.
name: Plan review

on:
  # Runs this file as the default branch has it, with secrets, for forks too. That is safe only while no step
  # checks out or runs the pull request's code. Do not add one.
  pull_request_target:
    types: [opened, reopened, synchronize, ready_for_review, labeled, unlabeled, edited, closed]
  # In a public repository GitHub blocks the trigger above unless an Actions policy allows it, so this one stands in
  # for the repository's own branches. docs/actions.md says which of the two you can delete.
  pull_request:
    types: [opened, reopened, synchronize, ready_for_review, labeled, unlabeled, edited, closed]
  issues:
    types: [labeled, reopened, edited, closed]
  issue_comment:
    types: [created, edited]
  pull_request_review:
    types: [submitted, edited]
  pull_request_review_comment:
    types: [created, edited]
  merge_group:
    types: [checks_requested]
  # Brings the checks of open pull requests up to a new configuration.
  push:
    branches: ["**"]
    paths: [.github/planharden.yml, .github/planharden/**]

permissions: {}

jobs:
  # Not named planharden: that is the check run which carries the verdict.
  review:
    # A review or its comment on a fork gets no secrets and cannot post; the next run answers it.
    # Nor does `pull_request` on a fork, or by Dependabot.
    if: >-
      github.event_name == 'pull_request_target'
      || (github.event_name == 'pull_request' && !github.event.repository.private
      && github.event.pull_request.head.repo.id == github.event.repository.id && github.actor != 'dependabot[bot]')
      || github.event_name == 'merge_group'
      || (github.event_name == 'push' && github.ref_name == github.event.repository.default_branch)
      || (github.event_name == 'issues' && github.event.issue.labels[0])
      || (github.event_name == 'issue_comment'
      && (contains(github.event.comment.body, '/harden') || contains(github.event.comment.body, '@planharden')))
      || (startsWith(github.event_name, 'pull_request_review')
      && (contains(github.event.comment.body || github.event.review.body, '/harden')
      || contains(github.event.comment.body || github.event.review.body, '@planharden')
      || (github.event.comment.in_reply_to_id && github.event.comment.user.type != 'Bot'))
      && github.event.pull_request.head.repo.id == github.event.repository.id)
    runs-on: ubuntu-latest
    timeout-minutes: 30
    concurrency:
      group: planharden-${{ github.event.pull_request.number || github.event.issue.number || github.ref }}
      cancel-in-progress: false
    permissions:
      contents: read
      issues: write
      pull-requests: write
      checks: write
      statuses: write
    outputs:
      map: ${{ steps.review.outputs.map }}
    steps:
      - name: Install planharden
        env:
          SOURCE: ${{ secrets.PLANHARDEN_SOURCE || vars.PLANHARDEN_SOURCE }}
          REVISION: ${{ vars.PLANHARDEN_REVISION || 'HEAD' }}
          HAS_SIGNING_KEY: ${{ secrets.PLANHARDEN_SIGNING_KEY != '' }}
        run: |
          if [ -z "$SOURCE" ]; then
            echo "::error::Set the repository variable PLANHARDEN_SOURCE to the git address of your copy of planharden."
            exit 1
          fi
          if [ "$HAS_SIGNING_KEY" != true ]; then
            echo "::error::Set the repository secret PLANHARDEN_SIGNING_KEY to a long random string."
            exit 1
          fi
          git init --quiet "$RUNNER_TEMP/planharden"
          cd "$RUNNER_TEMP/planharden"
          git fetch --quiet --depth 1 -- "$SOURCE" "$REVISION"
          git checkout --quiet FETCH_HEAD
          python3 -m venv .venv
          .venv/bin/pip install --quiet -r deploy/requirements.lock
          .venv/bin/pip install --quiet --no-deps .
      - name: Review
        id: review
        env:
          GITHUB_TOKEN: ${{ github.token }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          ANTHROPIC_WORKSPACE_ID: ${{ vars.ANTHROPIC_WORKSPACE_ID }}
          PLANHARDEN_SIGNING_KEY: ${{ secrets.PLANHARDEN_SIGNING_KEY }}
          PLANHARDEN_MAP: later
        # With exec, a cancellation reaches planharden, which then completes its check run.
        run: exec "$RUNNER_TEMP/planharden/.venv/bin/planharden" review --post

  # A ticket's map is written in the map's own concurrency group, or two tickets could each post its summary.
  map:
    needs: review
    if: ${{ !cancelled() && needs.review.outputs.map }}
    runs-on: ubuntu-latest
    timeout-minutes: 30
    concurrency:
      group: planharden-${{ needs.review.outputs.map }}
      cancel-in-progress: false
    permissions:
      contents: read
      issues: write
    steps:
      - name: Install planharden
        env:
          SOURCE: ${{ secrets.PLANHARDEN_SOURCE || vars.PLANHARDEN_SOURCE }}
          REVISION: ${{ vars.PLANHARDEN_REVISION || 'HEAD' }}
        run: |
          git init --quiet "$RUNNER_TEMP/planharden"
          cd "$RUNNER_TEMP/planharden"
          git fetch --quiet --depth 1 -- "$SOURCE" "$REVISION"
          git checkout --quiet FETCH_HEAD
          python3 -m venv .venv
          .venv/bin/pip install --quiet -r deploy/requirements.lock
          .venv/bin/pip install --quiet --no-deps .
      - name: Update the map
        env:
          GITHUB_TOKEN: ${{ github.token }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          ANTHROPIC_WORKSPACE_ID: ${{ vars.ANTHROPIC_WORKSPACE_ID }}
          PLANHARDEN_SIGNING_KEY: ${{ secrets.PLANHARDEN_SIGNING_KEY }}
          PLANHARDEN_MAP: ${{ needs.review.outputs.map }}
        run: exec "$RUNNER_TEMP/planharden/.venv/bin/planharden" review --post
