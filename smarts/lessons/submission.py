"""The file that a student hands in. Nothing in one is trusted."""

import dataclasses
import datetime
import math
import re
from dataclasses import dataclass
from typing import Any, Self

from smarts.errors import InputError
from smarts.lessons.fingerprint import Fingerprint
from smarts.lessons.lesson import STUDENT
from smarts.params.fields import Text
from smarts.storage.files import PathLike
from smarts.storage.toml_io import decode_text, parse_toml, write_toml

MAX_SUBMISSION_BYTES = 200_000
MAX_STRUCTURE_LENGTH = 20_000  # characters outside quotes, which are slow to parse
MAX_ANSWER_LENGTH = 3000  # characters
MAX_NESTING_DEPTH = 5  # of the lists and tables in an answer
MAX_FORMER_NAMES = 20
UNANSWERED = ""


def has_submission_keys(data: bytes) -> bool:
    """Return True if `data` is a submission, even a damaged one or one in UTF-16."""
    pattern = rb"(?i)(^|[\r\n])\W{0,9}(homework|student|answers)\W{0,9}="
    return bool(re.search(pattern, data.replace(b"\0", b"")))


@dataclass(frozen=True)
class Submission:
    homework: str  # its title
    student: str
    answers: tuple[Any, ...]  # numbers, texts, and for a challenge a table of parameters
    handed_in: datetime.datetime | None = None
    fingerprint: Fingerprint | None = None  # None in a file that was typed, or written by 0.2
    former_names: tuple[str, ...] = ()  # under which some of the answers were entered

    def save(self, path: PathLike) -> None:
        now = datetime.datetime.now().astimezone().replace(microsecond=0)
        values: dict[str, Any] = {"homework": self.homework, "student": self.student}
        if self.former_names:
            values["former_names"] = self.former_names
        values["handed_in"] = now
        values["answers"] = self.answers
        if self.fingerprint:
            values["fingerprint"] = self.fingerprint._asdict()
        write_toml(path, values, multiline_key="answers")

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        values = parse_toml(decode_text(data), MAX_STRUCTURE_LENGTH)
        for key in "homework", "student", "answers":
            if key not in values:
                raise InputError(f"it has no {key} = …")
        answers = values["answers"]
        if not isinstance(answers, list):
            raise InputError("its answers are not a list")
        former_names = values.get("former_names", [])
        if not (isinstance(former_names, list) and len(former_names) <= MAX_FORMER_NAMES):
            raise InputError(f"its former_names are not a list of at most {MAX_FORMER_NAMES}")
        time = values.get("handed_in")
        name_field = dataclasses.replace(STUDENT, label="Its student")
        return cls(
            Text("Its homework", "", 200).validate_value(values["homework"]),
            name_field.validate_value(values["student"]),
            tuple(map(_limit_value, answers)),
            time if isinstance(time, datetime.datetime) and time.tzinfo else None,
            _parse_fingerprint(values.get("fingerprint"), len(answers)),
            tuple(map(name_field.validate_value, former_names)),
        )


def _limit_value(value: Any, depth: int = 0) -> Any:
    """Replace integers too long for `str` by infinity, and cut off nesting too deep for it."""
    if depth > MAX_NESTING_DEPTH:
        return "…"
    if isinstance(value, dict):
        return {key: _limit_value(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list):
        return [_limit_value(item, depth + 1) for item in value]
    return math.inf if isinstance(value, int) and abs(value) > 10**100 else value


def _parse_fingerprint(table: object, answer_count: int) -> Fingerprint | None:
    match table:
        case None:
            return None
        case {"seed": str(seed), "scenario": str(scenario), "questions": list(questions)} if (
            re.fullmatch("[0-9]{1,30}", seed) and all(isinstance(key, str) for key in questions)
        ):
            if len(questions) != answer_count:
                raise InputError(f"it has {answer_count} answers for {len(questions)} questions")
            return Fingerprint(seed, scenario, tuple(questions))
    raise InputError("its [fingerprint] needs a seed, a scenario and questions, all in quotes")
