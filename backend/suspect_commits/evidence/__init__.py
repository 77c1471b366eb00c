"""Events to facts: edits as line hashes, check runs, git steps and claims. Pure functions."""
