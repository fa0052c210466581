"""A student's raw input for one question, and its value in a submission."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from smarts.errors import InputError
from smarts.experiments.experiment import resolve_variable
from smarts.lessons.lesson import Lesson
from smarts.lessons.questions import MAX_CHALLENGE_PARAMETERS, Question
from smarts.lessons.scoring import build_challenge_scenario, parse_numeric_answer
from smarts.lessons.submission import MAX_ANSWER_LENGTH, UNANSWERED

# A text, a number as typed, or the text of a choice. For a challenge, a text for each parameter.
RawAnswer = str | Mapping[str, str]
MAX_STORED_ANSWER_LENGTH = 10 * MAX_ANSWER_LENGTH  # so that an overlong answer can be shortened


class Answer(NamedTuple):
    key: str  # a digest of its question's kind and text, which survives reordering
    question_index: int
    kind: str
    raw_answer: RawAnswer
    basis: str  # a digest of the question and its scenario, to detect a change of either
    time: float


def read_answer(record: Any) -> Answer:
    match record:
        case [str(key), int(question_index), str(kind), raw_answer, str(basis), float(time)]:
            is_table = isinstance(raw_answer, dict) and len(raw_answer) <= MAX_CHALLENGE_PARAMETERS
            texts = [*raw_answer, *raw_answer.values()] if is_table else [raw_answer]
            is_safe_file_name = key.isascii() and key.isalnum() and len(key) <= 64
            if (
                is_safe_file_name
                and is_table == (kind == "challenge")
                and 0 <= time < 1e12
                and all(map(_is_storable_text, [kind, basis, *texts]))
            ):
                return Answer(key, question_index, kind, raw_answer, basis, time)
    raise InputError("it is not an answer")


def _is_storable_text(value: object) -> bool:
    return (
        isinstance(value, str)
        and len(value) <= MAX_STORED_ANSWER_LENGTH
        and value == replace_surrogates(value)
    )


def replace_surrogates(text: str) -> str:
    """Replace the lone surrogates in `text`, which UTF-8 cannot encode."""
    return text.encode(errors="replace").decode()


def is_blank(raw_answer: RawAnswer) -> bool:
    return not (raw_answer.strip() if isinstance(raw_answer, str) else raw_answer)


def parse_answer(lesson: Lesson, question: Question, raw_answer: RawAnswer) -> Any:
    """Return the value to submit. Raise InputError if `raw_answer` cannot earn points as it is."""
    if is_blank(raw_answer):
        return UNANSWERED
    if not isinstance(raw_answer, str):
        fields = {name: resolve_variable(lesson.scenario, name)[1] for name in raw_answer}
        table = {
            name: field.serialize_value(field.validate_value(raw_answer[name]))
            for name, field in fields.items()
        }
        build_challenge_scenario(lesson, question, table)
        return table
    if question.kind == "text":
        text = raw_answer.strip()
        excess_length = len(text) - MAX_ANSWER_LENGTH
        if excess_length > 0:
            raise InputError(
                f"Only {MAX_ANSWER_LENGTH:,} characters are read. Cut {excess_length:,}."
            )
        return text
    if question.kind == "choice":
        return 1 + question.choices.index(raw_answer)
    return parse_numeric_answer(question, raw_answer)
