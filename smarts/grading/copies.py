"""Notes on rows that may be copies of others. Marks stay as they are: the instructor decides."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence

from smarts.errors import quote_value
from smarts.grading.report import Grade
from smarts.lessons.lesson import Lesson, fold_text

MIN_ESSAY_WORD_COUNT = 5  # shorter texts, such as "I do not know", agree by chance
MAX_LISTED_ROWS = 3

type Evidence = tuple[str, Hashable]  # the start of a note, and the value that rows share


def flag_copies(homework: Lesson, grades: Sequence[Grade]) -> None:
    """Add to the `suspicions` and `notes` of `grades`, in time linear in their number."""
    evidence = [list(_generate_evidence(homework, grade)) for grade in grades]
    holders: defaultdict[Evidence, list[Grade]] = defaultdict(list)
    for grade, items in zip(grades, evidence, strict=True):
        for item in items:
            holders[item].append(grade)
    readers = _group_correct_readings(homework, grades)

    for grade, items in zip(grades, evidence, strict=True):
        shared_items = [item for item in items if len(holders[item]) > 1]
        notes = [f"{item[0]} {_list_rows(holders[item], grade)}." for item in shared_items]
        for index, score in enumerate(grade.marks):
            owners = readers.get((index, score.answer), [])
            if owners and not score.is_correct:
                notes.append(
                    f"Question {index + 1} has the reading of {_list_rows(owners, grade)}."
                )
        for name in grade.submission.former_names:
            owners = holders.get(_get_name_evidence(name), [])
            owner_text = f", which is that of {_list_rows(owners, grade)}" if owners else ""
            notes.append(f"Begun under the name {quote_value(name)}{owner_text}.")
        grade.suspicions.extend(notes)
        grade.notes.extend(notes)


def _get_name_evidence(name: str) -> Evidence:
    return "Same typed name as", fold_text(name)


def _generate_evidence(homework: Lesson, grade: Grade) -> Iterator[Evidence]:
    yield _get_name_evidence(grade.student)
    essays = {
        index + 1: tuple(re.findall(r"\w+", fold_text(str(score.answer))))
        for index, score in enumerate(grade.marks)
        if homework.questions[index].kind == "text"
    }
    # Equal answers alone prove nothing, since all the right ones are equal.
    handed_in = grade.submission.handed_in
    answers = repr(grade.submission.answers)
    if handed_in:
        yield "Same answers and time as", (answers, handed_in)
    elif any(essays.values()):
        yield "Same answers as", answers
    for number, words in essays.items():
        if len(words) >= MIN_ESSAY_WORD_COUNT:
            yield f"Same text in question {number} as", words


def _group_correct_readings(
    homework: Lesson, grades: Sequence[Grade]
) -> dict[tuple[int, object], list[Grade]]:
    """Map (question index, number) to the rows that it is right for, if they share one seed."""
    readers = defaultdict(list)
    for grade in grades:
        for index, question in enumerate(homework.questions):
            if question.kind == "reading" and grade.marks[index].is_correct:
                readers[index, grade.marks[index].answer].append(grade)
    return {
        key: rows
        for key, rows in readers.items()
        if len({fold_text(row.student) for row in rows}) == 1
    }


def _list_rows(rows: Sequence[Grade], excluded_row: Grade) -> str:
    labels = [row.label for row in rows[: MAX_LISTED_ROWS + 2] if row is not excluded_row]
    listed = ", ".join(labels[:MAX_LISTED_ROWS])
    return f"{listed} and others" if len(labels) > MAX_LISTED_ROWS else listed
