"""A homework's questions, as an instructor writes them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from smarts.errors import InputError, make_unknown_name_error
from smarts.experiments.experiment import resolve_variable
from smarts.experiments.metrics import get_metric_sets
from smarts.lessons.validation import ErrorCollector
from smarts.params.fields import Count, Number, Text
from smarts.params.learner_class_field import LEARNER_FIELD
from smarts.params.settings import normalize_name
from smarts.simulation.scenario import Scenario
from smarts.storage.toml_io import normalize_keys, pop_text

MAX_QUESTIONS = 50
MAX_CHOICES = 8
MAX_CHALLENGE_PARAMETERS = 100
MAX_MAGNITUDE = 1e15

# The keys that each kind of question may have besides `ask` and `points`. The first is required.
KEYS = {
    "challenge": ("may_change", "measure", "at_least", "at_most", "group"),
    "reading": ("within", "measure", "group"),
    "choice": ("choices", "answer"),
    "number": ("within", "answer"),
    "text": (),
}
# A question is of the first kind of which it has one of these.
IDENTIFYING_KEYS = {
    "challenge": ("may_change", "at_least", "at_most"),
    "reading": ("measure",),
    "choice": ("choices",),
    "number": ("within", "answer"),
}
ALL_KEYS = list(dict.fromkeys(["ask", "points", *(key for keys in KEYS.values() for key in keys)]))


@dataclass(frozen=True)
class Question:
    """Stored answers hold a digest of its repr, so the class and its fields keep their names."""

    kind: str
    ask: str
    points: float = 1
    choices: tuple[str, ...] = ()
    answer: float | None = None  # for a choice, its number from 1; the students' copy has none
    within: float = 0
    measure: str = ""  # a column of an experiment
    group: str = ""  # the group to measure, or "" for all groups together
    at_least: float | None = None
    at_most: float | None = None
    may_change: tuple[str, ...] = ()

    @property
    def is_missing_answer(self) -> bool:
        return self.kind in ("choice", "number") and self.answer is None

    def is_met_by(self, value: float | None) -> bool:
        """Return True if `value` is within the bounds of this challenge."""
        return value is not None and not (
            (self.at_least is not None and value < self.at_least)
            or (self.at_most is not None and value > self.at_most)
        )


def read_questions(
    tables: object, scenario: Scenario[Any] | None, errors: ErrorCollector, *key_path: str
) -> tuple[Question, ...]:
    """Parse `tables`, adding any errors to `errors`. `scenario` is None if it has an error."""
    if not (isinstance(tables, list) and all(isinstance(table, dict) for table in tables)):
        errors.add_error("head each question with [[questions]], in double brackets", *key_path)
    elif len(tables) > MAX_QUESTIONS:
        errors.add_error(
            f"there are {len(tables):,} questions, and the limit is {MAX_QUESTIONS}", *key_path
        )
    else:
        questions = [
            _read_question(table, scenario, errors, *key_path, index)
            for index, table in enumerate(tables)
        ]
        # A file without any answer is the students' copy.
        if any(question.answer is not None for question in questions):
            for index, question in enumerate(questions):
                has_answer_key = "answer" in map(normalize_name, tables[index])
                if question.is_missing_answer and not has_answer_key:
                    errors.add_error(f"this {question.kind} needs answer = …", *key_path, index)
        return tuple(questions)
    return ()


def _read_question(
    table: Mapping[str, Any],
    scenario: Scenario[Any] | None,
    errors: ErrorCollector,
    *key_path: str | int,
) -> Question:
    raw_values: dict[str, Any] = {}
    with errors.collect_errors(*key_path):
        raw_values = normalize_keys(table)
    kind = next(
        (kind for kind, keys in IDENTIFYING_KEYS.items() if raw_values.keys() & keys), "text"
    )
    if raw_values.keys() - {"ask", "points"} == {"answer"} and _is_free_text(raw_values["answer"]):
        message = "free text has no answer. Keep yours in a # comment, which students do not get"
        errors.add_error(message, *key_path, "answer")
        return Question("text", "")
    values: dict[str, Any] = {"ask": ""}
    for key in sorted(
        raw_values, key=lambda key: key != "choices"
    ):  # `answer` depends on `choices`
        with errors.collect_errors(*key_path, key):
            if key not in ALL_KEYS:
                raise _make_unknown_key_error(key, scenario)
            if key not in ("ask", "points", *KEYS[kind]):
                raise InputError(
                    f"{key} does not go with a {kind}, which has {', '.join(KEYS[kind])}"
                )
            values[key] = _parse_value(key, raw_values[key], values, scenario)
    required_alternatives = [("ask",), KEYS[kind][:1]]
    if kind == "challenge":
        required_alternatives += [("measure",), ("at_least", "at_most")]
    for keys in required_alternatives:
        if keys and not raw_values.keys() & keys:
            noun = "question" if kind == "text" else kind
            errors.add_error(f"this {noun} needs {' or '.join(keys)} = …", *key_path)
    if values.get("at_least", -MAX_MAGNITUDE) > values.get("at_most", MAX_MAGNITUDE):
        errors.add_error(
            "at_least is above at_most, so nobody could succeed", *key_path, "at_least"
        )
    return Question(kind, **values)


def _is_free_text(answer: object) -> bool:
    return isinstance(answer, str) and answer.lstrip()[:1].isalpha()


def _make_unknown_key_error(key: str, scenario: Scenario[Any] | None) -> InputError:
    if scenario and key in scenario.KEYS:
        return InputError(f"{key} belongs to the scenario, so move it above [lesson]")
    return make_unknown_name_error("key in a question", key, ALL_KEYS)


def _parse_value(
    key: str, value: object, parsed_values: Mapping[str, Any], scenario: Scenario[Any] | None
) -> Any:
    """Validate and return the value of `key`, which is one of `ALL_KEYS`."""
    match key:
        case "ask":
            text = pop_text({key: value}, key).strip()
            if not text:
                raise InputError("ask is empty")
            return text
        case "choices":
            return parse_choices(value, MAX_CHOICES, min_count=2)
        case "answer" if "choices" in parsed_values:
            return Count(key, "", 1, len(parsed_values["choices"])).validate_value(value)
        case "measure":
            return scenario and _resolve_metric(scenario, _parse_name(key, value))
        case "group":
            return scenario and _resolve_group(scenario, _parse_name(key, value))
        case "may_change":
            return tuple(
                scenario and _resolve_parameter(scenario, _parse_name(key, name))
                for name in _parse_name_list(key, value)
            )
    minimum = 0 if key in ("points", "within") else -int(MAX_MAGNITUDE)
    return Number(key, "", minimum, int(MAX_MAGNITUDE)).validate_value(value)


def _parse_name(key: str, value: object) -> str:
    name: str = Text(key, "", 100).validate_value(value)
    return name


def _parse_name_list(key: str, value: object) -> list[Any]:
    names = [value] if isinstance(value, str) else value
    if not (isinstance(names, list) and names):
        raise InputError(f'{key} must list parameters, as in ["learning_rate", "discount_rate"]')
    if len(names) > MAX_CHALLENGE_PARAMETERS:
        raise InputError(f"{key} may list at most {MAX_CHALLENGE_PARAMETERS} parameters")
    return names


def parse_choices(value: object, max_count: int, min_count: int = 0) -> tuple[str, ...]:
    if not (isinstance(value, list) and min_count <= len(value) <= max_count):
        count = f"{min_count} to {max_count}" if min_count else f"at most {max_count}"
        raise InputError(f'choices must be a list of {count} texts, as in ["One", "Two"]')
    texts = (str(choice) if type(choice) in (int, float) else choice for choice in value)
    return tuple(map(Text("Each of the choices", "", 200).validate_value, texts))


def _resolve_metric(scenario: Scenario[Any], raw_name: str) -> str:
    if scenario.params.learner_classes:
        raise InputError("grading runs no code, so it cannot measure a learner of one's own")
    name = normalize_name(raw_name)
    columns = get_metric_sets(scenario)["step"].list_columns([scenario])
    if name not in columns:
        raise make_unknown_name_error("measure", raw_name, columns)
    return name


def _resolve_group(scenario: Scenario[Any], raw_name: str) -> str:
    for name in scenario.group_settings:
        if normalize_name(name) == normalize_name(raw_name):
            return name
    raise make_unknown_name_error("group", raw_name, scenario.group_settings)


def _resolve_parameter(scenario: Scenario[Any], raw_name: str) -> str:
    name, field = resolve_variable(scenario, raw_name)
    if field is LEARNER_FIELD:
        raise InputError("grading runs no code, so a challenge cannot change the learner")
    return name
