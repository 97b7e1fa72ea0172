"""Ways to take one fix out of the product, which show that the weeks would find its fault."""

FIXES = {}
