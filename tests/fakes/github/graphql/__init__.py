"""The part of GitHub's GraphQL API that covers review threads and commits."""
