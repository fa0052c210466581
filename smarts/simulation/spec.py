"""What a simulation type declares, so that files, experiments, lessons and grading can use it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

from smarts.params.fields import Field
from smarts.params.settings import Settings
from smarts.simulation.base import Simulation
from smarts.simulation.loader import Loadable
from smarts.simulation.metrics import MetricSet
from smarts.simulation.scenario import Scenario

type CompileJob = Callable[[], object]


class ExperimentPreset(NamedTuple):
    """An experiment that is ready to run."""

    create_scenario: Callable[[], Scenario[Any]]
    vary: Mapping[str, object]
    repeats: int
    seed: int
    steps: int | None = None
    episodes: int | None = None


class SimulationSpec[ScenarioType: Scenario[Any]](ABC):
    """A simulation type. Subclass this once, and register an instance in `smarts.catalog`.

    Whatever can differ between the scenarios of one type is a method that takes the scenario.
    """

    model_class: ClassVar[type[Simulation[Any, Any]]]
    scenario_class: type[ScenarioType]
    # That of the default scenario. For any other, read the class from `scenario.params`.
    params_class: ClassVar[type[Settings]]
    command: ClassVar[str]  # the subcommand that runs it

    # Files.
    identifying_keys: ClassVar[tuple[str, ...]] = ()  # that identify a scenario's TOML as this type
    extra_archive_classes: ClassVar[tuple[type[Loadable], ...]] = ()  # besides `model_class`
    built_in_names: ClassVar[Sequence[str]] = ()

    # Experiments.
    presets: ClassVar[Mapping[str, ExperimentPreset]] = {}  # by title
    no_episodes_message: ClassVar[str] = "This task has no episodes."

    # Lessons.
    planning_method_field: ClassVar[Field | None] = None  # validates `plan`; None if unsupported
    needs_selection_to_drive: ClassVar[bool] = False

    @abstractmethod
    def get_metric_sets(
        self, source: ScenarioType | Simulation[Any, Any]
    ) -> Mapping[str, MetricSet]:
        """Return the metrics of `source` by unit of run length: "step", and perhaps "episode"."""

    @abstractmethod
    def estimate_cost(self, scenario: ScenarioType, step_count: int) -> float:
        """Estimate the time to start `scenario` and run it, in turns of a default critter."""

    def start_graded_run(
        self, scenario: ScenarioType, seed: int, metric: str, base_scenario: ScenarioType
    ) -> Simulation[Any, Any]:
        """Return a model at step 0, of which only `metric` will be read.

        `base_scenario` is the homework's, and `scenario` may have a student's changes to it.
        """
        model: Simulation[Any, Any] = scenario.start(seed)
        return model

    def list_params_classes(self) -> Mapping[str, type[Settings]]:
        """Return the parameters that `--help` lists, by heading."""
        return {"parameters": self.params_class}

    def count_selectable_agents(self, scenario: ScenarioType) -> int:
        """Return the highest number that a lesson's `select` may have."""
        return 0

    def convert_params(self, params: object) -> ScenarioType | None:
        """Return a scenario if `params` alone defines one of this type, or else None."""
        return None

    def match_built_in(self, name: str) -> str | None:
        """Return the built-in scenario that `name` stands for, or None."""
        return name if name in self.built_in_names else None

    def start_built_in(self, name: str, seed: int | None) -> Simulation[Any, Any]:
        """Return a model at step 0. `name` is a result of `match_built_in`."""
        raise ValueError(f"{type(self).__name__} has no built-in scenario; got name={name!r}.")

    def import_scenario(self, content: str | bytes, **import_options: Any) -> ScenarioType | None:
        """Parse text that is not TOML, or an image's bytes. Return None to leave it to others."""
        return None

    def list_compile_jobs(self, scenarios: Sequence[ScenarioType]) -> list[CompileJob]:
        """Return jobs that compile the loops of `scenarios`, if these can differ in their loops."""
        return []

    def list_default_compile_jobs(self) -> list[CompileJob]:
        """Return the jobs of `smarts compile`."""
        return []

    def list_extra_compile_jobs(self) -> list[CompileJob]:
        """Return the jobs that `--all` adds: all else that the window or a command can call."""
        return []
