"""The base class of every model."""

import copy
import operator
import warnings
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, NamedTuple, Self

from smarts._jit import copy_arrays, count_bytes
from smarts.custom_learners.adapter_pool import AdapterPool, describe_omitted_state
from smarts.custom_learners.errors import PartialStateError
from smarts.custom_learners.loader import match_replacement_classes
from smarts.errors import InputError, quote_value, require_type
from smarts.params.learner_class_field import LEARNER_FIELD, LearnerClass
from smarts.params.limits import MAX_STEPS, SEED, STEPS
from smarts.params.settings import Settings
from smarts.simulation.frozen_attributes import FrozenAttributes
from smarts.simulation.loader import Loadable
from smarts.simulation.registry import LESSON_CLASSES
from smarts.simulation.scenario import Scenario
from smarts.storage.archive import Archive, ArchiveContents, make_corruption_error, write_archive
from smarts.storage.files import PathLike
from smarts.storage.toml_io import validate_note

TURNS_PER_BATCH = 1_000_000  # Ctrl+C is noticed only between calls of compiled code
MAX_CHANGES = 1000
MAX_DESCRIPTION_LENGTH = 500
type Cell = tuple[int, int]


class Change(NamedTuple):
    """A user's edit of a run, which the plots annotate."""

    step: int
    description: str


class Simulation[Parameters: Settings, Arrays](FrozenAttributes, Loadable, ABC):
    """The same parameters and seed give the same run, however the steps are split into calls."""

    seed: int
    state: Arrays  # all that stepping changes
    adapter_pool: AdapterPool | None = None  # and these, if there are Python learners
    changes: tuple[Change, ...] = ()
    revision = 0  # incremented by every mutation except stepping
    lesson_progress: Any = None  # a LessonProgress, if it was saved or started in a lesson
    _params: Parameters
    _note: str

    @property
    def params(self) -> Parameters:
        """Assign to change rewards and learning as it runs. Nothing learned is lost."""
        return self._params

    @params.setter
    def params(self, params: Parameters) -> None:
        require_type(params, type(self._params))
        if restart_names := self._params.list_restart_changes(params):
            raise InputError(f"To change {', '.join(restart_names)}, start a new {self.KIND}.")
        if params != self._params:
            self._check_params(params)
            description = self._params.describe_change(params)
            self._params = params
            self._apply_params()
            self.record_change(description)

    @property
    def note(self) -> str:
        return self._note

    @note.setter
    def note(self, note: str) -> None:
        self._note = validate_note(note)
        self.record_change()

    def record_change(self, description: str = "") -> None:
        """Increment `revision`. A nonempty `description` is also shown on the plots."""
        self._annotate_plots(description)
        self._set_attributes(revision=self.revision + 1)

    def _annotate_plots(self, description: str) -> None:
        change = Change(self.steps, description[:MAX_DESCRIPTION_LENGTH])
        if description and change not in self.changes[-1:]:
            self._set_attributes(changes=(*self.changes[1 - MAX_CHANGES :], change))

    def step(self, steps: int = 1) -> int:
        """Run `steps` steps and return the number run, which is lower if the last critter dies."""
        if type(steps) is int and 0 <= steps * self.turns_per_step <= TURNS_PER_BATCH:
            return self._run_steps(steps)
        return sum(map(self._run_steps, self.iter_batches(steps)))

    def iter_batches(self, steps: int) -> Iterator[int]:
        """Yield batch sizes that add up to `steps`, but stop if a batch was not run in full."""
        max_batch_size = max(1, TURNS_PER_BATCH // self.turns_per_step)
        expected_step = self.steps
        end_step = expected_step + STEPS.validate_value(steps)
        while self.steps == expected_step < end_step:
            batch_size = min(max_batch_size, end_step - expected_step)
            yield batch_size
            expected_step += batch_size

    @property
    def nbytes(self) -> int:
        return count_bytes(self.state) + (self.adapter_pool.nbytes if self.adapter_pool else 0)

    def copy(self) -> Self:
        """Return an independent copy, which will continue exactly as this model will."""
        clone = copy.copy(self)
        clone._set_attributes(state=copy_arrays(self.state))
        if self.adapter_pool:
            clone._set_attributes(adapter_pool=self.adapter_pool.copy())
        return clone

    def use_learner(self, *learners: LearnerClass, allow_partial_state: bool = False) -> list[str]:
        """Replace the learner classes in use, or named by a file, by `learners` of the same names.

        If part of a learner's state cannot be restored, raise PartialStateError and change nothing.
        With `allow_partial_state`, continue instead, and return the names of those parts.
        """
        replacements = match_replacement_classes(
            self._params.learner_classes, list(map(LEARNER_FIELD.validate_value, learners))
        )
        if not (replacements and self.adapter_pool):
            raise InputError(f"This {self.KIND} has no learner of that name. Start a new one.")
        clone = copy.copy(self)
        clone._params = self._params.replace_learner_classes(replacements)
        adapter_pool, omitted_names = self.adapter_pool.replace_classes(clone._get_agent_settings)
        if omitted_names and not allow_partial_state:
            raise PartialStateError(omitted_names)
        self._set_attributes(_params=clone._params, adapter_pool=adapter_pool)
        self.record_change(f"reset {', '.join(omitted_names)}" if omitted_names else "")
        return omitted_names

    def save(self, path: PathLike) -> None:
        if omitted_names := self.write_file(path):
            warnings.warn(describe_omitted_state(omitted_names), stacklevel=2)

    def write_file(self, path: PathLike, lesson_progress: Any = None) -> list[str]:
        """Save, and return the names of Python learners' attributes that could not be saved."""
        record, arrays, tables = self._serialize_state()
        omitted_names: list[str] = []
        if self.adapter_pool:
            (sizes, learner_arrays, _), omitted_names = self.adapter_pool.serialize_learners()
            record = record | sizes
            arrays = arrays | learner_arrays
        if lesson_progress:
            record["lesson"], arrays["lesson"] = lesson_progress.to_record()
        metadata = {"seed": self.seed, "note": self.note, "changes": self.changes}
        record = {"params": self._params.as_dict(), **metadata, **record}
        write_archive(path, self.KIND, record, arrays, **tables)
        return omitted_names

    @classmethod
    def from_archive(cls, archive: Archive) -> Self:
        model = cls.__new__(cls)
        model._set_attributes(
            seed=SEED.validate_value(archive.get_value("seed", int)),
            _note=validate_note(archive.get_value("note", str)),
            changes=tuple(map(_read_change, archive.get_value("changes", list)[-MAX_CHANGES:])),
        )
        model._restore_state(archive)
        if model.adapter_pool:
            model.adapter_pool.restore_learners(archive, len(model.state.last))  # type: ignore[attr-defined]
        if "lesson" in archive.record:
            progress = LESSON_CLASSES["progress"].from_archive(archive)
            model._set_attributes(lesson_progress=progress)
        return model

    @property
    @abstractmethod
    def steps(self) -> int:
        """The number of steps run so far."""

    @property
    @abstractmethod
    def turns_per_step(self) -> int:
        """The approximate cost of one step, which sets the size of batches."""

    @abstractmethod
    def _run_steps(self, steps: int) -> int:
        """Run one batch of at most `steps` steps, and return the number run."""

    # A registered type implements the rest too. A model that is only stepped and rewound, such as
    # the maze's planner, does not, so these are not abstract.

    @classmethod
    def from_scenario(cls, scenario: Any) -> Self:
        raise NotImplementedError

    @property
    def first_interval(self) -> int:
        """The steps between the samples of its curves, at the start of a run."""
        raise NotImplementedError

    @property
    def scenario(self) -> Scenario[Parameters]:
        raise NotImplementedError

    def restarted(self, params: Parameters | None = None, seed: int | None = None) -> Self:
        raise NotImplementedError

    def _check_params(self, params: Parameters) -> None:
        """Raise InputError if `params` is invalid for this model."""

    def _apply_params(self) -> None:
        raise NotImplementedError

    def _get_agent_settings(self, agent: int) -> Any:
        raise NotImplementedError

    def _serialize_state(self) -> ArchiveContents:
        raise NotImplementedError

    def _restore_state(self, archive: Archive) -> None:
        raise NotImplementedError


def _read_change(entry: object) -> Change:
    match entry:
        case [int(step), str(description)] if 0 <= step <= MAX_STEPS:
            return Change(step, description)
    raise make_corruption_error("changes")


def validate_cell(cell: Cell, shape: tuple[int, ...]) -> Cell:
    try:
        row, column = map(operator.index, cell)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"A cell is a row and a column, as in (2, 3), not {quote_value(cell)}."
        ) from error
    if not (0 <= row < shape[0] and 0 <= column < shape[1]):
        raise InputError(f"There is no cell at row {row}, column {column}. Both count from 0.")
    return row, column
