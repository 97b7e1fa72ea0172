"""The rules that code runs on a plan. They are free and exact."""
