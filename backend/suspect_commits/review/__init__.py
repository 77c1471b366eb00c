"""Commit clean-up: analyse a range, replay a plan, validate and merge."""
