"""One student's answers to one homework, saved locally at every change.

Each answer has its own file, so that two windows do not overwrite each other's answers.
"""

import hashlib
import json
import shutil
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from smarts.errors import InputError
from smarts.lessons.answers import Answer, RawAnswer, is_blank, parse_answer, read_answer
from smarts.lessons.fingerprint import compute_fingerprint
from smarts.lessons.lesson import STUDENT, Lesson, fold_text
from smarts.lessons.submission import MAX_ANSWER_LENGTH, MAX_FORMER_NAMES, Submission
from smarts.storage.files import get_data_directory, translate_file_errors
from smarts.storage.toml_io import parse_toml, read_text, write_text

HOMEWORK_FILE_NAME = "homework.toml"
OWNER_FILE_NAME = "owner.json"
UNFINISHED_FILE_NAME = "unfinished"
READ_ERRORS = (InputError, OSError, ValueError, RecursionError)


def _compute_digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:20]


def _compute_answer_id(answer: Answer) -> str:
    """Return a digest that an answer shares only with its copies."""
    return _compute_digest(answer.raw_answer, answer.time)


def _get_store_directory(title: str, student: str) -> Path:
    return get_data_directory() / "homework" / _compute_digest(fold_text(title), fold_text(student))


def _delete_directory(directory: Path) -> None:
    with translate_file_errors(directory, "delete"), suppress(FileNotFoundError):
        shutil.rmtree(directory)


def _delete_copies(directory: Path, answer_ids: set[str]) -> bool:
    """Delete the answers with `answer_ids`, and `directory` too unless it has other answers.

    Return whether it has none.
    """
    has_other_answers = False
    for path in list(directory.glob("*.answer")):
        try:
            answer = read_answer(json.loads(read_text(path)))
        except READ_ERRORS:
            has_other_answers = True  # its owner is unknown
            continue
        if _compute_answer_id(answer) in answer_ids:
            with translate_file_errors(path, "delete"):
                path.unlink(missing_ok=True)
        elif not is_blank(answer.raw_answer):
            has_other_answers = True
    if not has_other_answers:
        _delete_directory(directory)
    return not has_other_answers


def _contains_lesson(path: str) -> bool:
    with suppress(*READ_ERRORS):
        return "lesson" in parse_toml(read_text(path))
    return False


class StartedHomework(NamedTuple):
    """A homework that a student has started on this computer."""

    modified_time: float
    title: str
    student: str
    directory: Path

    def load(self) -> Lesson:
        return Lesson.load(self.directory / HOMEWORK_FILE_NAME)

    @property
    def is_unfinished(self) -> bool:
        """Whether it has changed since it was submitted or its flag was cleared."""
        return (self.directory / UNFINISHED_FILE_NAME).exists()

    def clear_unfinished_flag(self) -> None:
        with suppress(OSError):
            (self.directory / UNFINISHED_FILE_NAME).unlink()


def list_started_homework() -> list[StartedHomework]:
    """Return the homework started on this computer, the most recently modified first."""
    started = []
    for path in get_data_directory().glob(f"homework/*/{OWNER_FILE_NAME}"):
        with suppress(*READ_ERRORS):
            match json.loads(read_text(path)):
                case {"homework": str(title), "student": str(student)}:
                    started.append(
                        StartedHomework(path.parent.stat().st_mtime, title, student, path.parent)
                    )
    return sorted(started, reverse=True)


class AnswerStore:
    """Question indices are 0-based.

    If a write fails, `error_message` says why, and the answers stay in memory.
    """

    def __init__(
        self,
        lesson: Lesson,
        student: str,
        imported_answers: Iterable[Answer] = (),
        former_names: Iterable[str] = (),
    ) -> None:
        """Load the stored answers. `imported_answers`, from a saved run, replace older ones."""
        self.lesson = lesson
        self.student = STUDENT.validate_value(student)
        self.error_message = ""
        self.seed = lesson.derive_seed(student)
        self._directory = _get_store_directory(lesson.title, student)
        prompts = [(question.kind, fold_text(question.ask)) for question in lesson.questions]
        self._keys = [
            _compute_digest(prompt, prompts[:index].count(prompt))
            for index, prompt in enumerate(prompts)
        ]
        run_digest = _compute_digest(lesson.scenario.as_dict(), lesson.steps, self.seed)
        self._bases = [
            _compute_digest(
                replace(question, points=0, answer=None), run_digest if question.measure else ""
            )
            for question in lesson.questions
        ]
        self.former_names: tuple[str, ...] = ()  # under which some of the answers were entered
        self._add_former_names([*self._read_former_names(), *former_names])
        # By former name, the ids of the answers that this student left stored under it.
        self._former_answer_ids = self._read_former_answer_ids()
        stored_answers = self._read_answers()
        self._answers = self._match_to_questions(
            sorted([*stored_answers, *imported_answers], key=lambda answer: answer.time)
        )
        self._unsaved_indices = {
            index for index, answer in self._answers.items() if answer not in stored_answers
        }
        if self._unsaved_indices:
            self._write_files(rewrite_metadata=bool(self.former_names))

    def _read_former_names(self) -> list[str]:
        with suppress(*READ_ERRORS):
            match json.loads(read_text(self._directory / OWNER_FILE_NAME)):
                case {"former_names": list(names)}:
                    return list(map(STUDENT.validate_value, names))
        return []

    def _read_former_answer_ids(self) -> dict[str, set[str]]:
        with suppress(*READ_ERRORS):
            match json.loads(read_text(self._directory / OWNER_FILE_NAME)):
                case {"former_answer_ids": dict(ids_by_name)}:
                    return {
                        STUDENT.validate_value(name): set(map(str, answer_ids))
                        for name, answer_ids in ids_by_name.items()
                        if isinstance(answer_ids, list)
                    }
        return {}

    def _add_former_answer_ids(self, name: str, answer_ids: Iterable[str]) -> None:
        if fold_text(name) != fold_text(self.student):
            known_name = next(
                (other for other in self._former_answer_ids if fold_text(other) == fold_text(name)),
                name,
            )
            self._former_answer_ids.setdefault(known_name, set()).update(answer_ids)

    def _add_former_names(self, names: Iterable[str]) -> None:
        by_key = {fold_text(name): name for name in (*self.former_names, *names)}
        by_key.pop(fold_text(self.student), None)
        self.former_names = tuple(by_key.values())[:MAX_FORMER_NAMES]

    def _read_answers(self) -> list[Answer]:
        answers = []
        for path in self._directory.glob("*.answer"):
            try:
                answers.append(read_answer(json.loads(read_text(path))))
            except READ_ERRORS:
                self.error_message = (
                    "An answer that was kept is damaged. Look for one that is blank."
                )
        return answers

    def _match_to_questions(self, answers: list[Answer]) -> dict[int, Answer]:
        """Index `answers` by question. A reissued homework may reorder or reword its questions."""
        latest_by_key = {answer.key: answer for answer in answers}
        orphaned = {
            (answer.question_index, answer.kind): answer
            for answer in answers
            if answer.key not in self._keys
        }
        matched = {}
        for index, (key, question) in enumerate(
            zip(self._keys, self.lesson.questions, strict=True)
        ):
            answer = latest_by_key.get(key) or orphaned.get((index, question.kind))
            if answer and answer.kind == question.kind:
                matched[index] = answer._replace(key=key, question_index=index)
        return matched

    @property
    def answers(self) -> tuple[Answer, ...]:
        return tuple(self._answers[index] for index in sorted(self._answers))

    def get_raw_answer(self, index: int) -> RawAnswer:
        """Return the answer, without any choice or parameter that the question no longer has."""
        question = self.lesson.questions[index]
        raw_answer = self._answers[index].raw_answer if index in self._answers else ""
        if not isinstance(raw_answer, str):
            return {name: text for name, text in raw_answer.items() if name in question.may_change}
        return raw_answer if question.kind != "choice" or raw_answer in question.choices else ""

    def is_blank(self, index: int) -> bool:
        return is_blank(self.get_raw_answer(index))

    def is_outdated(self, index: int) -> bool:
        """Return True if the question, or the run that it measures, changed after the answer."""
        return not self.is_blank(index) and self._answers[index].basis != self._bases[index]

    def parse_value(self, index: int) -> Any:
        return parse_answer(self.lesson, self.lesson.questions[index], self.get_raw_answer(index))

    def get_answer_error(self, index: int) -> str:
        try:
            self.parse_value(index)
        except InputError as error:
            return str(error)
        return ""

    def set_answer(self, index: int, raw_answer: RawAnswer) -> None:
        kind = self.lesson.questions[index].kind
        self._answers[index] = Answer(
            self._keys[index], index, kind, raw_answer, self._bases[index], time.time()
        )
        self._unsaved_indices.add(index)
        self._write_files()

    def save_homework(self) -> None:
        """Store the homework's text, so that it can be continued without its file."""
        self._write_files(rewrite_metadata=True)

    def _write_files(self, rewrite_metadata: bool = False) -> None:
        directory = self._directory
        owner = {
            "homework": self.lesson.title,
            "student": self.student,
            "former_names": self.former_names,
            "former_answer_ids": {
                name: sorted(answer_ids) for name, answer_ids in self._former_answer_ids.items()
            },
        }
        try:
            with translate_file_errors(directory, "write"):
                directory.mkdir(parents=True, exist_ok=True)
                if self._unsaved_indices:
                    (directory / UNFINISHED_FILE_NAME).touch()
            if rewrite_metadata or not (directory / OWNER_FILE_NAME).exists():
                write_text(directory / HOMEWORK_FILE_NAME, self.lesson.text)
                write_text(directory / OWNER_FILE_NAME, json.dumps(owner))
            for index in self._unsaved_indices:
                write_text(
                    directory / f"{self._keys[index]}.answer", json.dumps(self._answers[index])
                )
        except InputError as error:
            self.error_message = (
                f"Your answers are not being kept, so hand in before you quit. {error}"
            )
        else:
            if self._unsaved_indices:
                self.error_message = ""
            self._unsaved_indices.clear()

    def list_differing_indices(self, other: AnswerStore) -> list[int]:
        """Return the indices at which `other` has a non-blank answer that is not this store's."""
        if other._directory == self._directory:
            return []
        return [
            index
            for index in sorted(other._answers)
            if not other.is_blank(index)
            and other.get_raw_answer(index) != self.get_raw_answer(index)
        ]

    def copy_to_student(self, student: str, prefer_current: bool = False) -> AnswerStore:
        """Copy the answers to the name `student`, and return its store. No answer is lost.

        Where both names have an answer, `student` keeps its own. With `prefer_current`, the two
        are swapped instead. Raise InputError if the displaced answers cannot be stored.
        """
        target = AnswerStore(self.lesson, student)
        differing_indices = self.list_differing_indices(target)
        copied_answers = {
            index: answer for index, answer in self._answers.items() if target.is_blank(index)
        }
        if prefer_current:
            copied_answers |= self._swap_answers(
                {
                    index: target._answers[index]
                    for index in differing_indices
                    if not self.is_blank(index)
                }
            )
        target._answers |= copied_answers
        target._unsaved_indices.update(copied_answers)
        if not all(map(self.is_blank, self._answers)):
            target._add_former_names([*self.former_names, self.student])
        for name, answer_ids in self._former_answer_ids.items():
            target._add_former_answer_ids(name, answer_ids)
        target._add_former_answer_ids(self.student, map(_compute_answer_id, self._read_answers()))
        self._clear_unfinished_flag()
        target.save_homework()
        return target

    def _swap_answers(self, new_answers: dict[int, Answer]) -> dict[int, Answer]:
        """Store `new_answers`, and return the answers that they replace.

        Both get the current time, so that opening an older saved run does not revert the swap.
        """
        now = time.time()
        old_answers = {index: self._answers[index]._replace(time=now) for index in new_answers}
        self._answers |= {index: answer._replace(time=now) for index, answer in new_answers.items()}
        self._unsaved_indices.update(new_answers)
        self._write_files()
        if new_answers and self._unsaved_indices:
            self._answers |= old_answers
            self._write_files()  # revert a partial write
            raise InputError(
                f"Cannot store the other answers in {self._directory}, so the name is unchanged."
            )
        return old_answers

    def list_stored_former_names(self) -> list[str]:
        """Return the former names that have a store on this computer."""
        by_key = {fold_text(name): name for name in (*self.former_names, *self._former_answer_ids)}
        return [
            name
            for name in by_key.values()
            if _get_store_directory(self.lesson.title, name).is_dir()
        ]

    def delete_answers(self, former_names: Iterable[str] = ()) -> list[str]:
        """Delete this store, and the answers that this student left under `former_names`.

        Any other answer under a former name may be another student's, and is kept. Return the
        names that have no answers left.
        """
        answer_ids = set(map(_compute_answer_id, self.answers)).union(
            *self._former_answer_ids.values()
        )
        # This store is deleted last, so that a retry after an error still has `answer_ids`.
        deleted_names = [
            name
            for name in former_names
            if _delete_copies(_get_store_directory(self.lesson.title, name), answer_ids)
        ]
        _delete_directory(self._directory)
        return [self.student, *deleted_names]

    def write_submission(self, path: str) -> None:
        with translate_file_errors(path, "write"):
            if _contains_lesson(path):
                raise InputError("it is the homework itself. Choose another name")
        Submission(
            self.lesson.title,
            self.student,
            tuple(map(self._get_submitted_value, range(len(self.lesson.questions)))),
            fingerprint=compute_fingerprint(self.lesson),
            former_names=self.former_names,
        ).save(path)
        self._clear_unfinished_flag()

    def _get_submitted_value(self, index: int) -> Any:
        """Return the parsed answer, or the raw one if it is invalid or a choice.

        The text of a choice stays valid if the choices are reordered.
        """
        is_verbatim = self.lesson.questions[index].kind == "choice" or self.get_answer_error(index)
        value = self.get_raw_answer(index) if is_verbatim else self.parse_value(index)
        return value[:MAX_ANSWER_LENGTH] if isinstance(value, str) else value

    def _clear_unfinished_flag(self) -> None:
        StartedHomework(0, self.lesson.title, self.student, self._directory).clear_unfinished_flag()
