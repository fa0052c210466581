"""Lessons: a scenario, with a [lesson] table that guides a student through it.

One with [[questions]] is a homework.
"""

import hashlib
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from smarts.errors import InputError, make_unknown_name_error
from smarts.lessons.questions import Question, parse_choices, read_questions
from smarts.lessons.validation import ErrorCollector
from smarts.params.fields import Count, Flag, Text
from smarts.simulation.loader import Loadable
from smarts.simulation.registry import SPECS, find_scenario_spec
from smarts.simulation.scenario import Scenario
from smarts.simulation.spec import SimulationSpec
from smarts.storage.files import RESOURCES, PathLike
from smarts.storage.toml_io import (
    as_toml,
    normalize_keys,
    parse_toml,
    pop_text,
    read_text,
    write_text,
)

TEXT_KEYS = ("predict", "watch", "explain")
KEYS = (
    "title",
    *TEXT_KEYS,
    "choices",
    "answer",
    "select",
    "drive",
    "steps",
    "speed",
    "plots",
    "plan",
    "topic",
    "run",
    "diagnosis",
)
MAX_PREDICTION_CHOICES = 5
MAX_LESSON_PLOTS = 3
MAX_GRADED_TURNS = 10**9  # in a run that is measured: about a minute
STUDENT = Text("Your name", "As your instructor knows it. Your world follows from it.", 100)


@dataclass(frozen=True)
class Lesson(Loadable):
    KIND = "lesson"

    scenario: Scenario[Any]
    title: str
    predict: str = ""
    watch: str = ""
    explain: str = ""
    choices: tuple[str, ...] = ()
    answer: int | None = None  # the correct choice, from 1
    select: int | None = None  # the critter to inspect, by its number
    drive: bool = False
    steps: int = 1000  # the number beside Run for
    speed: int = 30
    plots: tuple[str, ...] = ()
    plan: str = ""  # the initial planning method, if the simulation type has any
    topic: str = ""  # its heading in the Lessons menu
    run: bool = True  # False disables Run, for a lesson that goes one step at a time
    diagnosis: bool = True  # False hides the advice in the status line
    questions: tuple[Question, ...] = ()
    text: str = ""  # of its file

    @classmethod
    def from_dict(cls, document: dict[str, Any], text: str = "") -> Lesson:
        """Parse `document`. If `text` is its source, errors are reported with line numbers."""
        if not isinstance(document.get("lesson"), dict):
            raise InputError('a lesson needs a table headed [lesson], with title = "…"')
        lesson_table = normalize_keys(document["lesson"])
        errors = ErrorCollector(text)
        if "question" in document:
            errors.add_error("head each question with [[questions]], with an s", "question", 0)
            errors.raise_errors()
        scenario_document = {key: value for key, value in document.items() if key != "questions"}
        spec = find_scenario_spec(document)
        scenario = errors.try_read(spec.scenario_class.from_dict, scenario_document)
        if "questions" in document:
            key_path = ["questions"]
            question_tables = document["questions"]
        else:
            key_path = ["lesson", "questions"]
            question_tables = lesson_table.pop("questions", [])
        questions = read_questions(question_tables, scenario, errors, *key_path)
        values: dict[str, Any] = {}
        for key in lesson_table:
            with errors.collect_errors("lesson", key):
                values[key] = _parse_value(key, lesson_table, spec, scenario)
        required_keys = ("title",) if question_tables else ("title", *TEXT_KEYS)
        for key in required_keys:
            if not values.get(key, key in lesson_table):
                errors.add_error(f'[lesson] needs {key} = "…"', "lesson", key)
        if scenario and any(question.measure for question in questions):
            with errors.collect_errors("lesson", "steps"):
                _check_step_count(scenario, values.get("steps", cls.steps))
        errors.raise_errors()
        assert scenario
        return cls(scenario, **values, questions=questions, text=text)

    @classmethod
    def from_text(cls, text: str) -> Lesson:
        return cls.from_dict(parse_toml(text), text)

    def derive_seed(self, student: str) -> int:
        """Return the seed of `student`. Answer keys depend on it, so it must never change."""
        seed_text = f"{self.scenario.seed or 0} {fold_text(STUDENT.validate_value(student))}"
        return int.from_bytes(hashlib.sha256(seed_text.encode()).digest()[:8]) % 10**9

    def save_for_students(self, path: PathLike) -> None:
        write_text(path, self.create_student_copy().text)

    def create_student_copy(self) -> Lesson:
        """Serialize the lesson again, so that the copy has neither answers nor comments."""

        def remove_answers(table: dict[str, Any]) -> dict[str, Any]:
            result = {
                key: value
                for key, value in normalize_keys(table).items()
                if key not in ("answer", "explain")
            }
            if "questions" in result:
                result["questions"] = list(map(remove_answers, result["questions"]))
            return result

        document = remove_answers(parse_toml(self.text))
        return self.from_text(as_toml(document | {"lesson": remove_answers(document["lesson"])}))


def fold_text(text: str) -> str:
    """Normalize the whitespace, case and Unicode form of `text`, for comparison."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def _parse_value(
    key: str,
    lesson_table: dict[str, Any],
    spec: SimulationSpec[Any],
    scenario: Scenario[Any] | None,
) -> Any:
    """Validate and return one value under [lesson]. `scenario` is None if it has an error."""
    value = lesson_table[key]

    def parse_item_number(item_count: int, noun: str) -> Any:
        if not item_count:
            raise InputError(f"{key} picks one of the {noun}, but this lesson has none")
        return Count(key, "", 1, item_count).validate_value(value)

    is_identifying_key = any(key in other.identifying_keys for other in SPECS.values())
    if key in spec.scenario_class.KEYS or is_identifying_key:
        raise InputError(f"{key} belongs to the scenario, so move it above [lesson]")
    match key:
        case "title":
            return pop_text({key: value}, key).strip() and Text(key, "", 60).validate_value(value)
        case "predict" | "watch" | "explain":
            return pop_text({key: value}, key).strip()
        case "topic":
            return Text(key, "", 60).validate_value(value)
        case "run" | "diagnosis":
            return Flag(key, "").validate_value(value)
        case "choices":
            return parse_choices(value, MAX_PREDICTION_CHOICES)
        case "answer":
            choices = lesson_table.get("choices", [])
            return parse_item_number(
                len(choices) if isinstance(choices, list) else MAX_PREDICTION_CHOICES, "choices"
            )
        case "select":
            return scenario and parse_item_number(
                spec.count_selectable_agents(scenario), "critters"
            )
        case "drive":
            drive = Flag(key, "").validate_value(value)
            if drive and spec.needs_selection_to_drive and "select" not in lesson_table:
                raise InputError("drive needs a critter to steer. Add select = 1")
            return drive
        case "steps" | "speed":
            return Count(key, "", 1, 10**9 if key == "steps" else 1_000_000).validate_value(value)
        case "plots":
            return _parse_plots(
                value, scenario.plot_titles if scenario else spec.scenario_class.PLOTS
            )
        case "plan" if spec.planning_method_field:
            return spec.planning_method_field.validate_value(value)
        case "plan":
            kinds = [kind for kind, other in SPECS.items() if other.planning_method_field]
            raise InputError(f"plan goes with a {' or a '.join(kinds)}, and this lesson has none")
    raise make_unknown_name_error("key under [lesson]", key, KEYS)


def _check_step_count(scenario: Scenario[Any], steps: int) -> None:
    max_steps = MAX_GRADED_TURNS // max(1, scenario.size.turns_per_step)
    if steps > max_steps:
        raise InputError(
            f"grading repeats each student's run, so steps may be at most {max_steps:,} "
            f"in this {scenario.KIND}"
        )


def _parse_plots(names: object, plot_titles: Mapping[str, str]) -> tuple[str, ...]:
    if not isinstance(names, list) or len(names) > MAX_LESSON_PLOTS:
        raise InputError(
            f'plots must be a list of at most {MAX_LESSON_PLOTS} texts, as in ["One", "Two"]'
        )
    plots = tuple(map(Text("Each of the plots", "", 200).validate_value, names))
    for name in plots:
        if name not in plot_titles:
            raise make_unknown_name_error("plot", name, plot_titles)
    return plots


class BundledLesson(NamedTuple):
    title: str
    topic: str
    path: str


def list_bundled_lessons(directory_name: str) -> list[BundledLesson]:
    """List "lessons" or "homework" in teaching order. For speed, they are not validated."""
    paths = sorted(map(str, (RESOURCES / directory_name).glob("*.toml")))
    lesson_tables = [parse_toml(read_text(path))["lesson"] for path in paths]
    return [
        BundledLesson(table["title"], table.get("topic", ""), path)
        for table, path in zip(lesson_tables, paths, strict=True)
    ]


def get_bundled_lesson_paths() -> dict[str, str]:
    return {lesson.title: lesson.path for lesson in list_bundled_lessons("lessons")}
