"""Setting suspect up changes an agent's own settings, so only the command line offers these."""

from suspect_commits.tools import Tool

INSTALL = Tool("install", "install.commands:install", "Sets up the skill, the server and the hook.", read_only=False)
UNINSTALL = Tool("uninstall", "install.commands:uninstall", "Puts back what install changed.", read_only=False)
