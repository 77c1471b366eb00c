import sys

from suspect_commits.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
