"""Grading a class: one row for each submitter, whose latest submission counts."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from smarts.errors import InputError, format_count, quote_value
from smarts.experiments.scheduler import count_cores
from smarts.grading.copies import flag_copies
from smarts.grading.course_sites import Origin, find_submitters, is_receipt
from smarts.grading.discovery import NOT_A_SUBMISSION, DiscoveredFile, find_files
from smarts.grading.report import Grade, Grades
from smarts.lessons.dry_run import check_gradable
from smarts.lessons.fingerprint import Fingerprint, compute_fingerprint, match_questions
from smarts.lessons.lesson import Lesson, fold_text
from smarts.lessons.scoring import score_answer
from smarts.lessons.submission import UNANSWERED, Submission
from smarts.storage.files import PathLike

MAX_GRADED_ATTEMPTS = 5  # of one submitter, so that the instructor can compare them


class Attempt(NamedTuple):
    file: DiscoveredFile
    submission: Submission
    answers: list[Any]  # in the order of the homework's questions
    origin: Origin | None = None


def grade(
    homework: Lesson | PathLike,
    source: PathLike,
    progress: Callable[[int, int], object] = lambda done, total: None,
) -> Grades:
    """Grade every submission in a directory or an archive. `progress` may raise, to cancel."""
    homework = homework if isinstance(homework, Lesson) else Lesson.load(homework)
    check_gradable(homework)
    results = Grades(homework, Path(source).absolute())
    submitters, refused_files = _group_attempts(homework, find_files(source), results.left_out)
    progress(0, len(submitters))
    pool = ThreadPoolExecutor(count_cores(), "smarts-grading")
    try:
        for row, superseded in pool.map(partial(_grade_submitter, homework), submitters):
            for name in refused_files.get(_get_submitter_key(row.origin), []):
                row.notes.append(f"Another file of theirs, {name}, was not graded.")
            results.grades.append(row)
            results.left_out += superseded
            progress(len(results.grades), len(submitters))
    finally:
        pool.shutdown(cancel_futures=True)
    flag_copies(homework, results.grades)
    results.left_out.sort()
    return results


def _get_submitter_key(origin: Origin | None) -> object:
    return origin and (origin.site, origin.submitter_id)


def _group_attempts(
    homework: Lesson, files: Sequence[DiscoveredFile], left_out: list[tuple[str, str]]
) -> tuple[list[list[Attempt]], dict[object, list[str]]]:
    """Return each submitter's attempts, the latest first, and their files that need attention.

    A typed name is only a claim, so a file without a site's id is a submitter by itself.
    """
    fingerprint = compute_fingerprint(homework)
    receipts = {
        file.name: file.data for file in files if file.error_message and is_receipt(file.name)
    }
    attempts = []
    for file in files:
        try:
            if file.name not in receipts:
                attempts.append(_parse_attempt(homework, fingerprint, file))
        except InputError as error:
            left_out.append((file.name, str(error)))

    declared_names = dict.fromkeys((file.name for file in files), "")
    declared_names |= {
        attempt.file.name: fold_text(attempt.submission.student) for attempt in attempts
    }
    origins = find_submitters(declared_names, receipts)
    by_submitter = defaultdict(list)
    for index, attempt in enumerate(attempts):
        origin = origins.get(attempt.file.name)
        by_submitter[_get_submitter_key(origin) or index].append(attempt._replace(origin=origin))
    submitters = [sorted(group, key=_get_recency, reverse=True) for group in by_submitter.values()]
    submitters.sort(
        key=lambda group: (fold_text(group[0].submission.student), _get_recency(group[0]))
    )

    refused_files = defaultdict(list)
    for name, reason in left_out:
        if name in origins and not reason.startswith(NOT_A_SUBMISSION):
            refused_files[_get_submitter_key(origins[name])].append(name)
    return submitters, refused_files


def _get_recency(attempt: Attempt) -> tuple[Any, ...]:
    """Return a sort key: the site's record, with the file's own timestamp only to break ties."""
    origin = attempt.origin or Origin("", "")
    handed_in = attempt.submission.handed_in
    claimed_time = handed_in.timestamp() if handed_in else attempt.file.modified_time
    return origin.submitted, origin.file_id, claimed_time, Path(attempt.file.name).stem


def _parse_attempt(homework: Lesson, fingerprint: Fingerprint, file: DiscoveredFile) -> Attempt:
    if file.error_message:
        raise InputError(file.error_message)
    try:
        submission = Submission.from_bytes(file.data)
    except InputError as error:
        raise InputError(f"it is damaged: {error}") from error
    if fold_text(submission.homework) != fold_text(homework.title):
        raise InputError(
            f"it is {submission.student}'s hand-in for another homework, "
            f"{quote_value(submission.homework)}"
        )
    if submission.fingerprint:
        indices = match_questions(homework, fingerprint, submission.fingerprint)
        return Attempt(file, submission, [submission.answers[index] for index in indices])
    question_count = len(homework.questions)
    padded_answers = [*submission.answers, *[UNANSWERED] * question_count]
    return Attempt(file, submission, padded_answers[:question_count])


def _grade_submitter(
    homework: Lesson, attempts: list[Attempt]
) -> tuple[Grade, list[tuple[str, str]]]:
    """Return the grade of the latest attempt, and each earlier file with how it differs."""
    latest, *earlier = attempts
    row = _grade_attempt(homework, latest)
    superseded = []
    for number, attempt in enumerate(earlier, 2):
        reason = f"it is an earlier attempt by {row.label}"
        if (attempt.answers, attempt.submission.student) == (latest.answers, row.student):
            reason += ", with the same answers"
        elif number <= MAX_GRADED_ATTEMPTS:
            total = _grade_attempt(homework, attempt).total
            row.notes.append(f"An earlier hand-in, {attempt.file.name}, would get {total:g}.")
        superseded.append((attempt.file.name, reason))
    return row, superseded


def _grade_attempt(homework: Lesson, attempt: Attempt) -> Grade:
    submission = attempt.submission
    scores = [
        score_answer(homework, question, submission.student, answer)
        for question, answer in zip(homework.questions, attempt.answers, strict=True)
    ]
    notes = []
    if len(submission.answers) != len(scores):
        answer_count = format_count(len(submission.answers), "answer")
        notes.append(f"It has {answer_count} for {format_count(len(scores), 'question')}.")
    for number, score in enumerate(scores, 1):
        if score.diagnostic:
            notes.append(f"Question {number}: {score.diagnostic}")
    return Grade(
        submission.student, attempt.file.name, scores, notes, submission, attempt.origin, []
    )
