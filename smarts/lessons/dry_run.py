"""A dry run of a homework, for an instructor to read before handing it out."""

from smarts.errors import InputError, format_count, quote_value
from smarts.lessons.lesson import Lesson
from smarts.lessons.questions import Question
from smarts.lessons.scoring import measure_question

MAX_TRIAL_SEEDS = 12
MAX_TRIAL_TURNS = 20_000_000  # for all seeds and questions together


def check_gradable(homework: Lesson) -> None:
    title = quote_value(homework.title)
    if not homework.questions:
        raise InputError(f"{title} is a lesson with no [[questions]].")
    if any(question.is_missing_answer for question in homework.questions):
        raise InputError(f"This copy of {title} has no answers. Use the instructor's own file.")


def describe_dry_run(homework: Lesson) -> str:
    """Return a line for each question. Those that measure a run are tried on several seeds."""
    check_gradable(homework)
    questions = homework.questions
    turns_per_seed = homework.steps * homework.scenario.size.turns_per_step * len(questions)
    seed_count = min(MAX_TRIAL_SEEDS, MAX_TRIAL_TURNS // turns_per_seed)
    seeds = [homework.derive_seed(f"Student {index}") for index in range(seed_count)]
    total_points = sum(question.points for question in questions)
    question_count = format_count(len(questions), "question")
    lines = [f"{homework.title}: {question_count}, {total_points:g} points", ""]
    for number, question in enumerate(questions, 1):
        lines.append(f"{number:>3}. {_describe_question(homework, question, seeds)}")
    return "\n".join(lines)


def _describe_question(homework: Lesson, question: Question, seeds: list[int]) -> str:
    if question.kind == "text":
        return "Free text, for you to mark."
    if question.kind == "choice":
        return f"A choice. The answer is “{question.choices[int(question.answer or 1) - 1]}”."
    if question.kind == "number":
        return f"A number. The answer is {question.answer:g}, within {question.within:g}."
    heading = f"A {question.kind}: {question.measure} after {homework.steps:,} steps."
    return f"{heading} {_describe_trials(homework, question, seeds)}"


def _describe_trials(homework: Lesson, question: Question, seeds: list[int]) -> str:
    if not seeds:
        return "It is too long a run to try here."
    results = (measure_question(homework, question, homework.scenario, seed) for seed in seeds)
    values = [value for value in results if value is not None]
    seeds_text = format_count(len(seeds), "seed")
    if not values and question.kind == "challenge":
        return f"With nothing changed it is met on none of {seeds_text}."
    if len(values) < len(seeds) and question.kind == "reading":
        return (
            f"Beware: it has no value on {len(seeds) - len(values)} of {seeds_text}, "
            "where no answer would be right."
        )
    range_text = f"{min(values):.4g} to {max(values):.4g} on {seeds_text}"
    if question.kind == "challenge":
        met_count = sum(map(question.is_met_by, values))
        return f"With nothing changed it is {range_text}, which is enough on {met_count or 'none'}."
    if max(values) - min(values) <= question.within:
        return f"It is {range_text}, so one student could copy from another."
    return f"It is {range_text}."
