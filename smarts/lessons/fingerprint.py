"""Which version of a homework a submission answers.

Students and instructors may run different releases, so these digests must never change.
"""

import hashlib
import json
from collections import Counter
from typing import NamedTuple

from smarts.errors import InputError
from smarts.lessons.lesson import Lesson, fold_text
from smarts.storage.toml_io import parse_toml

# Top-level keys that do not affect a run, or that the fingerprint holds separately.
IGNORED_KEYS = ("lesson", "questions", "note", "seed")


class Fingerprint(NamedTuple):
    seed: str  # the homework file's, as text because it can exceed TOML's integers
    scenario: str  # a digest of the scenario and of the number of steps
    questions: tuple[str, ...]  # a digest of each question, in the order of the answers


def compute_fingerprint(homework: Lesson) -> Fingerprint:
    """Leave out what an instructor may correct later: points, answers, tolerances and bounds."""
    document = parse_toml(homework.text)
    scenario = {key: value for key, value in document.items() if key not in IGNORED_KEYS}
    occurrences: Counter[str] = Counter()
    question_digests = []
    for question in homework.questions:
        choices = sorted(map(fold_text, question.choices))
        digest = _compute_digest(
            question.kind, fold_text(question.ask), choices, question.measure, question.group
        )
        occurrences[digest] += 1
        question_digests.append(_compute_digest(digest, occurrences[digest]))
    return Fingerprint(
        str(homework.scenario.seed or 0),
        _compute_digest(scenario, homework.steps),
        tuple(question_digests),
    )


def _compute_digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()[:12]


def match_questions(homework: Lesson, expected: Fingerprint, submitted: Fingerprint) -> list[int]:
    """Return the index of the submitted answer to each question of `homework`.

    `expected` is the fingerprint of `homework`. Raise InputError if the student saw other
    questions or another run, since any mark would then be wrong.
    """
    indices = {digest: index for index, digest in enumerate(submitted.questions)}
    missing = [
        str(number) for number, digest in enumerate(expected.questions, 1) if digest not in indices
    ]
    has_measures = any(question.measure for question in homework.questions)
    if missing:
        difference = f"it lacked question {', '.join(missing)}, or had other words there"
    elif has_measures and submitted.seed != expected.seed:
        difference = f"its seed was {submitted.seed}, and yours is {expected.seed}"
    elif has_measures and submitted.scenario != expected.scenario:
        difference = "it had other parameters, another map or another number of steps"
    else:
        return [indices[digest] for digest in expected.questions]
    raise InputError(
        f"it answers another version of this homework: {difference}. "
        "Grade it with the version that was handed out"
    )
