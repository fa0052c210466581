"""Scoring one answer. A run's metrics are always recomputed, and never read from a submission."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from smarts.errors import InputError, quote_value
from smarts.experiments.experiment import resolve_variable
from smarts.experiments.metrics import get_metric_sets
from smarts.experiments.run_metrics import compute_metrics, format_metric
from smarts.lessons.lesson import Lesson, fold_text
from smarts.lessons.questions import MAX_CHALLENGE_PARAMETERS, MAX_MAGNITUDE, Question
from smarts.lessons.submission import MAX_ANSWER_LENGTH, UNANSWERED
from smarts.params.fields import Number
from smarts.simulation.registry import SPECS
from smarts.simulation.scenario import Scenario

ANSWER_FIELD = Number("The answer", "", -int(MAX_MAGNITUDE), int(MAX_MAGNITUDE))
MAX_COST_RATIO = 4  # of a challenge's run to the homework's unchanged run
MIN_COST_LIMIT_TURNS = 2_000_000  # a run of up to this cost is allowed whatever the ratio


class Score(NamedTuple):
    answer: object  # as a table shows it
    points: float | None  # None if it is left for the instructor
    measured: float | None = None  # in the student's run
    diagnostic: str = ""
    is_correct: bool = False  # needed where a question has no points


def score_answer(lesson: Lesson, question: Question, student: str, answer: object) -> Score:
    if question.kind == "text":
        text = format_answer(answer)
        return Score(text, None if text.strip() else 0)
    seed = lesson.derive_seed(student)
    measured = None
    try:
        if question.kind == "reading":
            measured = measure_question(lesson, question, lesson.scenario, seed)
        if answer == UNANSWERED:
            return Score("", 0, measured)
        displayed_answer: object
        if question.kind == "challenge":
            scenario = build_challenge_scenario(lesson, question, answer)
            measured = measure_question(lesson, question, scenario, seed)
            displayed_answer = format_answer(answer)
            is_correct = question.is_met_by(measured)
        else:
            displayed_answer = number = parse_numeric_answer(question, answer)
            is_correct = _is_correct_number(question, number, measured)
    except InputError as error:
        return Score(format_answer(answer), 0, measured, str(error))
    return Score(displayed_answer, question.points if is_correct else 0, measured, "", is_correct)


def _is_correct_number(question: Question, number: float, measured: float | None) -> bool:
    expected = measured if question.kind == "reading" else question.answer
    if expected is None:
        return False
    if question.kind == "reading" and number == float(format_metric(expected).replace(",", "")):
        return True
    # Decimals are not exact in binary, and 0.4 must count as within 0.1 of 0.3.
    return abs(number - expected) <= question.within + 1e-12 * max(1, abs(expected))


def parse_numeric_answer(question: Question, answer: object) -> float:
    """Parse a number, the text of a choice, or a reading as the window formats it."""
    folded_choices = list(map(fold_text, question.choices))
    text = format_answer(answer).strip()
    is_choice_number = type(answer) in (int, float) and answer in range(1, len(folded_choices) + 1)
    if not is_choice_number:
        if text in question.choices:  # two choices may differ only in case
            return 1 + question.choices.index(text)
        if fold_text(text) in folded_choices:
            return 1 + folded_choices.index(fold_text(text))
    if question.kind == "reading" and re.fullmatch(r"[-−+]?[1-9]\d{0,2},\d{3}", text):
        answer = text.replace(",", "")
    try:
        number: float = ANSWER_FIELD.validate_value(answer)
    except InputError as error:
        _, separator, alternatives = str(error).partition(" could mean ")
        if folded_choices:
            hint = "is not one of the choices."
        elif separator:
            hint = f"could mean {alternatives.partition('. ')[0]}. Type the one you mean."
        else:
            hint = "is not a number. Type one such as 12.5, with no unit."
        raise InputError(f"{quote_value(text)} {hint}") from error
    return int(number) if number.is_integer() else number


def format_answer(answer: object) -> str:
    if isinstance(answer, dict):
        assignments = (f"{name} = {value}" for name, value in _flatten_table(answer).items())
        answer = "; ".join(assignments) or "no change"
    try:
        return str(answer)[:MAX_ANSWER_LENGTH]
    except ValueError:  # an integer with more digits than `str` converts
        return "…"


def _flatten_table(table: Mapping[str, Any]) -> dict[str, Any]:
    """Restore the keys of the form `Group.name`, which TOML reads as nested tables."""
    flat_table = {name: value for name, value in table.items() if not isinstance(value, dict)}
    for group, subtable in table.items():
        if isinstance(subtable, dict):
            flat_table |= {f"{group}.{name}": value for name, value in subtable.items()}
    return flat_table


def build_challenge_scenario(lesson: Lesson, question: Question, answer: object) -> Scenario[Any]:
    """Apply `answer` to the homework's scenario. Raise InputError if `question` forbids that."""
    changes = _flatten_table(answer) if isinstance(answer, dict) else None
    if changes is None or len(changes) > MAX_CHALLENGE_PARAMETERS:
        raise InputError("The answer is not a table of parameters.")
    base = lesson.scenario
    allowed_changes = {}
    for raw_name, value in changes.items():
        if isinstance(value, dict):
            raise InputError(f"{quote_value(raw_name)} is not a parameter.")
        name = raw_name if raw_name in question.may_change else _resolve_name(base, raw_name)
        if name in allowed_changes:
            raise InputError(f"{name} is given twice.")
        if name in question.may_change:
            allowed_changes[name] = value
        elif base.changed({raw_name: value}).params != base.params:
            raise InputError(
                f"It changes {name}, and may change only {', '.join(question.may_change)}."
            )
    scenario = base.changed(allowed_changes)
    spec = SPECS[base.KIND]
    max_cost = max(MAX_COST_RATIO * spec.estimate_cost(base, lesson.steps), MIN_COST_LIMIT_TURNS)
    if spec.estimate_cost(scenario, lesson.steps) > max_cost:
        raise InputError(
            f"It would take more than {MAX_COST_RATIO} times as long as the homework's own run."
        )
    return scenario


def _resolve_name(scenario: Scenario[Any], raw_name: str) -> str:
    if "." in raw_name:
        return resolve_variable(scenario, raw_name)[0]
    name: str = scenario.params.resolve_field_name(raw_name)
    return name


def measure_question(
    lesson: Lesson, question: Question, scenario: Scenario[Any], seed: int
) -> float | None:
    """Run `scenario`, and return the question's metric as the window shows it."""
    get_metric_sets(scenario)["step"].check_scenario(scenario)
    model = SPECS[scenario.KIND].start_graded_run(scenario, seed, question.measure, lesson.scenario)
    values = compute_metrics(model, lesson.steps)[question.measure]
    if question.group:
        return values.by_group[list(scenario.group_settings).index(question.group)]
    return values.overall
