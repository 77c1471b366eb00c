"""Says whether a GitHub issue is worth starting. The only part that uses the network, and it only reads."""
