"""Random weeks in a repository, held against a model of the truth. `python -m tests.weeks` plays thousands."""
