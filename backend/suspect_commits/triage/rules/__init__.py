"""The verdict rules, one to a module. Each reads a `Case` and nothing else."""
