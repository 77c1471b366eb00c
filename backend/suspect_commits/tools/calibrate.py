"""The tool that measures the flags. It diffs a whole history, so only the command line offers it."""

from suspect_commits.tools import Tool

CALIBRATE = Tool(
    "calibrate",
    "triage.calibration.report:calibrate",
    "Compares how often flagged and proven commits of like size were later reverted or fixed.",
    reports_progress=True,
)
