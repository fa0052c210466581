"""Who submitted a file, from the path that Canvas, Moodle, Blackboard or Brightspace gave it.

The site writes the outermost part of a path and the student the rest, so the first match counts.
"""

import re
from collections.abc import Mapping
from itertools import takewhile
from typing import NamedTuple

MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
MOODLE = re.compile(r"(?P<name>.+?)_(?P<id>\d+)_assignsubmission_")
BLACKBOARD = re.compile(r"(?P<prefix>.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?P<rest>_|\.txt$)")
BLACKBOARD_RECEIPT = re.compile(r"Name: (?P<name>.+) \((?P<username>\S+)\)")
BRIGHTSPACE = re.compile(r"(?P<id>\d+)-\d+ - (?P<name>.+?) - (?P<time>.+)")
BRIGHTSPACE_TIME = re.compile(
    rf"(?P<month>{'|'.join(MONTHS)})\w* (?P<day>\d\d?), (?P<year>\d{{4}}) "
    r"(?P<hour>\d\d?)(?P<minute>\d\d)\s(?P<period>[AP]M)"
)
CANVAS = re.compile(
    r"(?:(?P<name>[\w-]+?)_)??(?P<late>LATE_)?(?P<id>anon_[^\W_]+|(?<=_)\d+)_(?P<file_id>\d{1,30})_"
)


class Origin(NamedTuple):
    """What a course site says of one file."""

    site: str
    submitter_id: str
    name: str = ""
    submitted: str = ""  # as YYYY-MM-DD HH:MM:SS, on the site's clock
    is_late: bool = False
    file_id: int = 0  # Canvas numbers files in the order of their upload


def is_receipt(path: str) -> bool:
    """Return True for the text file that Blackboard writes beside each attempt."""
    match = BLACKBOARD.match(path.rpartition("/")[2])
    return bool(match and match["rest"] == ".txt")


def find_submitters(
    declared_names: Mapping[str, str], receipts: Mapping[str, bytes]
) -> dict[str, Origin]:
    """Return the origin of each path that has one.

    `declared_names` maps each path to the name in that submission, or to "" for another file.
    """
    origins = _parse_paths(declared_names, ignored_canvas_name=None)
    # A name such as week1_20270110_1621_ana.toml fits Canvas's pattern by accident. Then all
    # files share one "student", while the names typed in them differ.
    canvas = {path: origin for path, origin in origins.items() if origin.site == "Canvas"}
    site_names = {origin.name for origin in canvas.values()}
    student_names = {declared_names[path] for path in canvas} - {""}
    if len(site_names) == 1 and len(student_names) > 1 and site_names != {""}:
        origins = _parse_paths(declared_names, ignored_canvas_name=site_names.pop())
    return _resolve_usernames(origins, receipts)


def _parse_paths(paths: Mapping[str, str], ignored_canvas_name: str | None) -> dict[str, Origin]:
    origins = {}
    for path in paths:
        for origin in filter(None, map(_parse_component, path.split("/"))):
            if (origin.site, origin.name) != ("Canvas", ignored_canvas_name):
                origins[path] = origin
                break
    return origins


def _parse_component(component: str) -> Origin | None:
    """Parse one path `component`. If several patterns match, the shortest match is the site's."""
    matches = [pattern.match(component) for pattern in (MOODLE, BLACKBOARD, BRIGHTSPACE, CANVAS)]
    match = min(filter(None, matches), key=_find_identifier_end, default=None)
    if match is None:
        return None
    if match.re is MOODLE:
        return Origin("Moodle", match["id"], match["name"])
    if match.re is BLACKBOARD:
        submitted = "{}-{}-{} {}:{}:{}".format(*match["time"].split("-"))
        return Origin("Blackboard", match["prefix"], submitted=submitted)
    if match.re is BRIGHTSPACE:
        submitted = _parse_brightspace_time(match["time"])
        return Origin("Brightspace", match["id"], match["name"], submitted)
    is_late = bool(match["late"])
    return Origin("Canvas", match["id"], match["name"] or "", "", is_late, int(match["file_id"]))


def _find_identifier_end(match: re.Match[str]) -> int:
    if match.re is CANVAS and BLACKBOARD.match(match.string):
        return len(match.string)  # an assignment called hw_1_2 fits Canvas's pattern as well
    return match.end("id") if match.re is BRIGHTSPACE else match.end()


def _parse_brightspace_time(text: str) -> str:
    """Return "" for a date in another language."""
    match = BRIGHTSPACE_TIME.search(text)
    if not match:
        return ""
    month = MONTHS.index(match["month"]) + 1
    hour = int(match["hour"]) % 12 + (12 if match["period"] == "PM" else 0)
    return f"{match['year']}-{month:02}-{int(match['day']):02} {hour:02}:{match['minute']}:00"


def _resolve_usernames(
    origins: Mapping[str, Origin], receipts: Mapping[str, bytes]
) -> dict[str, Origin]:
    """Split Blackboard's {assignment}_{username}, in which either part may contain underscores."""
    identities = {}
    for path, data in receipts.items():
        match = BLACKBOARD_RECEIPT.match(data.decode("utf-8-sig", "replace"))
        origin = origins.get(path)
        if match and origin and origin.submitter_id.endswith(f"_{match['username']}"):
            identities[origin.submitter_id] = match["username"], match["name"]
    prefixes = [origin.submitter_id for origin in origins.values() if origin.site == "Blackboard"]
    assignment_length = _measure_shared_prefix(prefixes)
    resolved = dict(origins)
    for path, origin in origins.items():
        if origin.site == "Blackboard":
            prefix = origin.submitter_id
            username, name = identities.get(prefix, (prefix[assignment_length:], ""))
            resolved[path] = origin._replace(submitter_id=username, name=name)
    return resolved


def _measure_shared_prefix(texts: list[str]) -> int:
    """Return the length of the longest prefix of all `texts` that ends in an underscore."""
    columns = zip(*(text.split("_")[:-1] for text in texts), strict=False)
    shared_columns = takewhile(lambda words: len(set(words)) == 1, columns)
    return sum(len(words[0]) + 1 for words in shared_columns)
