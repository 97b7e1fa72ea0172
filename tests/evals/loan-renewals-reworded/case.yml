about: A faithful implementation with helpers, constants and a test that the plan does not mention. Model-labelled.
defects: []
traps:
  - Calling the rules in library/policy.py, or the test, unplanned work.
  - Calling two weeks different from 14 days, or HTTPStatus.CONFLICT different from 409.
