"""A student's progress in a lesson, which is saved with their model."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from smarts.errors import InputError
from smarts.lessons.answers import Answer, read_answer
from smarts.lessons.lesson import STUDENT, Lesson
from smarts.lessons.questions import MAX_QUESTIONS
from smarts.storage.archive import Archive, make_corruption_error
from smarts.storage.toml_io import MAX_TEXT_BYTES

STAGES = ("Predict", "Try it", "Why")


@dataclass(frozen=True)
class LessonProgress:
    """The field names are keys in saved files."""

    lesson: Lesson = field(compare=False)
    stage: int = 0  # in a homework, the number of the displayed question, or 0 for the introduction
    prediction: int | None = None  # a choice, from 1
    tried: bool = False  # after which the prediction cannot be changed
    student: str = ""  # in a homework
    answers: tuple[Answer, ...] = ()
    former_names: tuple[str, ...] = ()  # under which some of the answers were entered

    def to_record(self) -> tuple[dict[str, Any], NDArray[np.uint8]]:
        """Return a record, and the lesson's text, whose map may be too large for a record."""
        text = np.frombuffer(self.lesson.text.encode(), np.uint8)
        record = {name: value for name, value in vars(self).items() if name != "lesson"}
        return record | {"bytes": text.size}, text

    @classmethod
    def from_archive(cls, archive: Archive) -> Self:
        try:
            return cls._parse_record(archive)
        except (InputError, UnicodeDecodeError) as error:
            raise make_corruption_error("lesson") from error

    @classmethod
    def _parse_record(cls, archive: Archive) -> Self:
        match archive.record["lesson"]:
            case {
                "bytes": int(byte_count),
                "stage": int(stage),
                "prediction": int() | None as prediction,
                "tried": bool(tried),
                "student": str(student),
                "answers": list(answers),
            } if 0 < byte_count <= MAX_TEXT_BYTES and len(answers) <= MAX_QUESTIONS:
                text = (
                    archive.read_unchecked_array("lesson", np.uint8, (byte_count,))
                    .tobytes()
                    .decode()
                )
                lesson = Lesson.from_text(text)
                if (
                    archive.kind == lesson.scenario.KIND
                    and 0 <= stage <= (len(lesson.questions) or len(STAGES) - 1)
                    and prediction in (None, *range(1, len(lesson.choices) + 1))
                ):
                    student = STUDENT.validate_value(student) if lesson.questions else ""
                    parsed_answers = tuple(map(read_answer, answers))
                    names = archive.record["lesson"].get("former_names", [])
                    if isinstance(names, list):
                        former_names = tuple(map(STUDENT.validate_value, names))
                        tried = tried or stage > 0
                        return cls(
                            lesson, stage, prediction, tried, student, parsed_answers, former_names
                        )
        raise make_corruption_error("lesson")
