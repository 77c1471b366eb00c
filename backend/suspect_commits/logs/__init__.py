"""One module for each agent, which turns its files into the common events."""
