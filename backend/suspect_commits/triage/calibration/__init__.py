"""Measures whether flags predicted later fixes and reverts."""
