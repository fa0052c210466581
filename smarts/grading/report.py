"""A class's grades: a row for each submitter, as a table and as a summary."""

import textwrap
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from smarts.errors import InputError, format_count, replace_control_characters
from smarts.grading.course_sites import Origin
from smarts.grading.discovery import HEAD_BYTE_COUNT, NOT_A_SUBMISSION
from smarts.lessons.lesson import Lesson
from smarts.lessons.scoring import Score
from smarts.lessons.submission import Submission, has_submission_keys
from smarts.storage.csv_export import Table, write_csv
from smarts.storage.files import PathLike

LEADING_COLUMNS = ("student", "file", "total")
SITE_COLUMNS = ("site_id", "site_name", "submitted", "late")


class Grade(NamedTuple):
    student: str  # the name that was typed
    file: str
    marks: list[Score]
    notes: list[str]
    submission: Submission
    origin: Origin | None  # None if the path is not a course site's
    suspicions: list[str]  # the notes that point to another row

    @property
    def total(self) -> float:
        """The sum of the points, excluding free-text questions, which the instructor scores."""
        return _round_points(sum(score.points or 0 for score in self.marks))

    @property
    def label(self) -> str:
        """The text that identifies this row in a note, even if students share a name."""
        if self.origin:
            return f"{self.origin.name or self.student} (id {self.origin.submitter_id})"
        return f"{self.student} ({self.file})"


def _round_points(points: float) -> float:
    return int(points) if points == int(points) else round(points, 9)


def check_output_path(path: PathLike, source: PathLike | None) -> None:
    """Refuse a `path` that holds a submission, or any file in `source` but an earlier table."""
    is_protected = False
    with suppress(OSError):
        target = Path(path).resolve()
        if target.is_file():
            with target.open("rb") as file:
                head = file.read(HEAD_BYTE_COUNT).removeprefix(b"\xef\xbb\xbf")
            if head.startswith(",".join(LEADING_COLUMNS).encode()):
                return
            is_protected = has_submission_keys(head) or (
                source is not None and any(map(Path(source).samefile, [target, *target.parents]))
            )
    if is_protected:
        raise InputError(f"Cannot write {path}: it is among the hand-ins. Choose another name.")


@dataclass
class Grades:
    homework: Lesson
    source: Path | None = None
    grades: list[Grade] = field(default_factory=list)
    left_out: list[tuple[str, str]] = field(default_factory=list)  # each file, and the reason

    def table(self) -> Table:
        has_origins = any(grade.origin for grade in self.grades)
        header = [*LEADING_COLUMNS, *(SITE_COLUMNS if has_origins else ())]
        for number, question in enumerate(self.homework.questions, 1):
            parts = ["answer", "measured", "points"] if question.measure else ["answer", "points"]
            header += [f"q{number}_{part}" for part in parts]
        rows = (list(self._generate_cells(grade, has_origins)) for grade in self.grades)
        return Table([*header, "seed", "notes"], rows)

    def _generate_cells(self, grade: Grade, has_origins: bool) -> Iterator[object]:
        yield from (grade.student, grade.file, grade.total)
        if has_origins:
            origin = grade.origin or Origin("", "")
            yield from (origin.submitter_id, origin.name, origin.submitted)
            yield "late" if origin.is_late else ""
        for question, score in zip(self.homework.questions, grade.marks, strict=True):
            yield score.answer
            if question.measure:
                yield score.measured
            yield None if score.points is None else _round_points(score.points)
        yield self.homework.derive_seed(grade.student)
        yield " ".join(grade.notes)

    def to_csv(self, path: PathLike) -> None:
        check_output_path(path, self.source)
        write_csv(path, self.table())

    def summary(self) -> str:
        questions = self.homework.questions
        lines = [f"{self.homework.title}: {format_count(len(self.grades), 'student')}"]
        if self.grades:
            max_points = sum(question.points for question in questions if question.kind != "text")
            mean = sum(grade.total for grade in self.grades) / len(self.grades)
            lines[0] += f", with a mean of {mean:.1f} out of {max_points:g}"
            lines += ["", *map(self._summarize_question, range(len(questions)))]
        unchecked_count = sum(not grade.submission.fingerprint for grade in self.grades)
        if unchecked_count:
            lines += [
                "",
                f"No [fingerprint] in {format_count(unchecked_count, 'hand-in')}, "
                "whose answers were taken in the order of your questions.",
            ]
        # Unrelated files go last, since they seldom need attention.
        left_out = sorted(self.left_out, key=lambda item: item[1] == NOT_A_SUBMISSION)
        sections = {
            "Late:": [
                grade.label for grade in self.grades if grade.origin and grade.origin.is_late
            ],
            "Graded, but for you to check:": [
                f"{grade.label}: {' '.join(grade.suspicions)}"
                for grade in self.grades
                if grade.suspicions
            ],
            "Not graded:": [f"{name}: {reason}" for name, reason in left_out],
        }
        for heading, entries in sections.items():
            if entries:
                lines += ["", heading, *(f"  {entry}" for entry in entries)]
        return "\n".join(map(replace_control_characters, lines))

    def _summarize_question(self, index: int) -> str:
        question = self.homework.questions[index]
        scores = [grade.marks[index] for grade in self.grades]
        wrong_answers = [score.answer for score in scores if not score.is_correct]
        outcome = f"missed by {len(wrong_answers)} of {len(scores)}"
        wrong_choices = Counter(answer for answer in wrong_answers if isinstance(answer, int))
        if question.kind == "text":
            unmarked_count = sum(score.points is None for score in scores)
            outcome = f"{unmarked_count} for you to mark, out of {question.points:g}"
        elif question.kind == "choice" and wrong_choices:
            ((choice, count),) = wrong_choices.most_common(1)
            outcome += f" ({count} chose {choice})"
        question_text = textwrap.shorten(question.ask.replace("**", ""), 58, placeholder="…")
        return f"{index + 1:>3}. {outcome:<33} {question_text}"
