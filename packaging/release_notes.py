"""Print this version's section of the changelog. Fails unless the given tag names this version."""

import argparse
import re
import sys
from pathlib import Path

from smarts import __version__

CHANGELOG_PATH = Path(__file__).resolve().parents[1] / "CHANGELOG.md"


def extract_release_notes(changelog: str, version: str, tag: str) -> str:
    if tag != f"v{version}":
        sys.exit(f"The tag is {tag}, but smarts.__version__ is {version}. Expected v{version}.")
    section = re.search(r"^## (\S+).*\n((?:(?!## ).*\n)*)", f"{changelog}\n", re.MULTILINE)
    if not (section and section[1] == version and section[2].strip()):
        sys.exit(f"CHANGELOG.md must begin with a non-empty section headed '## {version}'.")
    return section[2].strip()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tag", help=f"the release's Git tag: v{__version__}")
    tag = parser.parse_args().tag
    print(extract_release_notes(CHANGELOG_PATH.read_text("utf-8"), __version__, tag))
