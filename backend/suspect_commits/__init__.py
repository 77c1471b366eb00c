"""Says before a push which commits came from an agent session that never proved them."""

__version__ = "0.1.0"
