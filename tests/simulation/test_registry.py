"""A new simulation type needs only a spec, and the registry works whatever was imported first."""

import multiprocessing
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np
import pytest

from smarts import InputError, Maze, Results, World, sweep
from smarts.cli import main
from smarts.lessons.lesson import Lesson, list_bundled_lessons
from smarts.lessons.progress import LessonProgress
from smarts.lessons.scoring import score_answer
from smarts.params.fields import Count
from smarts.params.settings import Settings
from smarts.simulation.base import Simulation
from smarts.simulation.loader import open_file
from smarts.simulation.metrics import CurveMetric, MetricSet, RunMetrics, TotalMetric
from smarts.simulation.registry import SPECS
from smarts.simulation.scenario import Scenario, ScenarioSize
from smarts.simulation.spec import SimulationSpec


@dataclass(frozen=True)
class CliffParams(Settings):
    height: Annotated[int, Count("Height", "", 1, 100)] = 2


@dataclass(frozen=True)
class RampParams(Settings):
    slope: Annotated[int, Count("Slope", "", 1, 100)] = 3


# One type whose parameters and metrics differ by name. "cliff" also abbreviates a maze's name.
PARAMS_CLASSES = {"cliff": CliffParams, "ramp": RampParams}


@dataclass(frozen=True, kw_only=True)
class ToyScenario(Scenario):
    KIND = "toy"
    KEYS = ("seed", "note", "toy")
    PLOTS: ClassVar = {}

    name: str

    @classmethod
    def _parse_values(cls, values, seed):
        name = values.pop("toy")
        return cls(name=name, params=PARAMS_CLASSES[name]().changed(values))

    def _serialize_values(self):
        return {"toy": self.name, **self.params.as_dict()}

    @property
    def size(self):
        return ScenarioSize("A toy", 1, 1, 1, 1)


class Toy(Simulation):
    """Its reward at every step is the value of its one parameter."""

    KIND = "toy"
    steps = 0
    turns_per_step = 1
    first_interval = 1
    scenario = None

    @classmethod
    def from_scenario(cls, scenario):
        toy = cls()
        toy._set_attributes(scenario=scenario, name=scenario.name, _params=scenario.params)
        return toy

    def _run_steps(self, steps):
        self._set_attributes(steps=self.steps + steps)
        return steps


def measure_toy(toy, edges, check_cancelled):
    toy.step(int(edges[-1]))
    (reward,) = toy.params.as_dict().values()
    curve = np.full(len(edges) - 1, float(reward))
    return RunMetrics({f"{toy.name}_total": reward * toy.steps}, {"late_reward": curve})


class ToySpec(SimulationSpec):
    model_class = Toy
    scenario_class = ToyScenario
    params_class = RampParams
    command = "toy"
    identifying_keys = ("toy",)
    built_in_names = tuple(PARAMS_CLASSES)

    def get_metric_sets(self, source):
        metric_set = MetricSet(
            totals={f"{source.name}_total": TotalMetric("The sum of all rewards")},
            curves={"late_reward": CurveMetric("Reward", "Reward per step", is_rate=True)},
            select_headlines=lambda _: ["late_reward"],
            default_length=10,
            measure_run=measure_toy,
        )
        return {"step": metric_set}

    def estimate_cost(self, scenario, step_count):
        return step_count

    def start_built_in(self, name, seed):
        return ToyScenario.from_dict({"toy": name}).start(seed)


@pytest.fixture
def toy_type(monkeypatch):
    monkeypatch.setitem(SPECS._importers, "toy", ToySpec)


@pytest.mark.usefixtures("toy_type")
@pytest.mark.parametrize(("name", "parameter"), [("ramp", "slope"), ("cliff", "height")])
def test_a_new_type_can_be_swept_and_saved(tmp_path, name, parameter):
    path = tmp_path / "sweep.smarts"
    arguments = ["--vary", f"{parameter}=1,4", "--repeats", "1", "--save", str(path)]
    assert main(["sweep", name, *arguments]) == 0
    rows = Results.load(path).rows()
    assert [(row[f"{name}_total"], row["late_reward"]) for row in rows] == [(10, 1), (40, 4)]


@pytest.mark.usefixtures("toy_type")
def test_a_new_type_can_be_graded(tmp_path):
    path = tmp_path / "homework.toml"
    path.write_text(
        'toy = "ramp"\n[lesson]\ntitle = "Ramp"\nsteps = 20\n[[questions]]\nask = "Earn 100."\n'
        'may_change = ["slope"]\nmeasure = "ramp_total"\nat_least = 100\n'
    )
    homework = open_file(path)
    (question,) = homework.questions
    scores = [score_answer(homework, question, "Ana", {"slope": slope}) for slope in (4, 5)]
    assert [(score.measured, score.points) for score in scores] == [(80, 0), (100, 1)]


@pytest.mark.usefixtures("toy_type")
def test_error_messages_know_a_new_type():
    with pytest.raises(InputError, match=r"it is a toy, not a maze\. Run it with `smarts toy`"):
        Maze.load("ramp")
    with pytest.raises(InputError, match=r"Unknown maze or task or toy .* Did you mean ramp"):
        sweep({}, "rmap")
    with pytest.raises(InputError, match="This task has no episodes"):
        sweep({}, "ramp", episodes=5)


@pytest.mark.parametrize("kind", SPECS)
def test_a_spec_is_registered_under_the_kind_of_its_classes(kind):
    assert kind == SPECS[kind].model_class.KIND == SPECS[kind].scenario_class.KIND


def run_python(source, *arguments):
    command = [sys.executable, "-c", source, *arguments]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout


@pytest.fixture
def world_with_lesson(tmp_path):
    lessons = (Lesson.load(bundled.path) for bundled in list_bundled_lessons("lessons"))
    lesson = next(lesson for lesson in lessons if lesson.scenario.KIND == "world")
    path = tmp_path / "world.smarts"
    lesson.scenario.start(1).write_file(path, LessonProgress(lesson))
    return path, lesson.title


@pytest.mark.parametrize(
    "import_line",
    [
        "from smarts.tasks.critters.world import World; load = World.load",
        "from smarts.simulation.loader import open_file as load",
    ],
)
def test_a_saved_lesson_loads_whatever_was_imported_first(world_with_lesson, import_line):
    path, title = world_with_lesson
    source = (
        f"{import_line}; import sys; print(ascii(load(sys.argv[1]).lesson_progress.lesson.title))"
    )
    assert run_python(source, path).strip() == ascii(title)


def test_a_saved_lesson_loads_in_a_worker_process(world_with_lesson):
    path, title = world_with_lesson
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        world = pool.submit(World.load, path).result()
    assert world.lesson_progress.lesson.title == title


def test_help_imports_no_task():
    source = (
        "import atexit, sys; from smarts.cli import main; "
        "atexit.register(lambda: print(*sys.modules)); main(['--help'])"
    )
    assert not {"numpy", "smarts.tasks", "smarts.lessons"} & set(run_python(source).split())
