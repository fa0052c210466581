"""Rewinding. A run is deterministic, so any moment is a checkpoint plus a replay from there."""

import math
import operator
import time
import weakref
from bisect import bisect_right, insort
from collections.abc import Callable
from itertools import pairwise
from typing import Any, NamedTuple

from smarts.custom_learners.errors import CannotCopyError
from smarts.errors import InputError
from smarts.simulation.base import Simulation
from smarts.simulation.patches import Patch

MAX_TIMELINE_BYTES = 256_000_000  # for the checkpoints and the edits together
MAX_EDIT_COUNT = 20_000  # past this, the oldest part of the run is discarded
EDIT_BYTES = 800  # generous for a brush stroke or a change of parameters
MAX_CHECKPOINTS = 100
TURNS_PER_CHECKPOINT = 300_000
EDITS_PER_CHECKPOINT = 100
MAX_SAMPLING_TURNS = 4_000_000
NONDETERMINISTIC_LEARNER_MESSAGE = (
    "This run cannot be rewound, because its learner did not do the same again when it was "
    "replayed. It must take random numbers only from the `random` that __init__ is given, and "
    "keep all that it learns on self."
)

_get_checkpoint_moment = operator.itemgetter(0)


class Moment(NamedTuple):
    step: int
    edit_count: int


class Edit(NamedTuple):
    change: Callable[[Any], object]
    start_step: int
    end_step: int  # later than `start_step` if the edit runs steps, as driving does
    is_joined: bool  # undone together with the previous edit
    nbytes: int
    checksum: object  # of the Python learners' outputs, just before the edit


def _get_learner_checksum(model: object) -> object:
    """Return a checksum of all outputs of the Python learners in `model`, or None without any."""
    adapter_pool = getattr(model, "adapter_pool", None)
    return adapter_pool and adapter_pool.output_checksums


class Timeline[Model: Simulation[Any, Any]]:
    """Step and edit a model through this, and it can return to any earlier moment.

    Rewinding loses nothing until the run continues differently. Then `abandoned_curves` is the
    result of `extract_curves` for the model at the end of the abandoned branch.
    """

    def __init__(
        self,
        model: Model,
        extract_curves: Callable[[Model], Any] = lambda _: None,
        max_bytes: int = MAX_TIMELINE_BYTES,
    ) -> None:
        self._model = self._latest = model
        self.end = model.steps
        self.abandoned_curves: Any = None
        self.forks: tuple[int, int] = (0, 0)  # the number of forks, and the step of the last
        self.rewind_error = ""  # why it cannot rewind, if a Python learner prevents that
        self._verified_ranges: set[tuple[Moment, Moment]] = set()  # seen to replay identically
        self._extract_curves = extract_curves
        self._max_bytes = max_bytes
        self._edit_count = 0
        self._edits: dict[int, Edit] = {}  # by index; the oldest may have been discarded
        self._edit_bytes = 0
        self._checkpoints: list[tuple[Moment, Model]] = []
        self._latest_moment = self.now
        self._synced_moment = self.now
        self._synced_revision = model.revision
        self._synced_checksum = _get_learner_checksum(model)
        self._replaced_models: list[weakref.ref[Model]] = []
        self._add_checkpoint()

    @property
    def model(self) -> Model:
        return self._model

    @property
    def latest(self) -> Model:
        """The model at the end of the run, wherever the timeline is now."""
        return self._latest

    @property
    def now(self) -> Moment:
        return Moment(self.model.steps, self._edit_count)

    @property
    def start(self) -> Moment:
        return self._checkpoints[0][0] if self._checkpoints else self.now

    @property
    def is_rewound(self) -> bool:
        return self.model.steps < self.end or self._edit_count in self._edits

    @property
    def nbytes(self) -> int:
        return self._edit_bytes + sum(model.nbytes for _, model in self._checkpoints)

    # Advancing.

    def advance[Value](self, run_steps: Callable[[Model], Value]) -> Value:
        """Call `run_steps` on the model. Edits that were undone stay undone."""
        self._sync_with_model()
        try:
            return run_steps(self.model)
        finally:  # steps count even if Ctrl+C interrupted them
            self._sync_with_model()

    def apply[Value](self, change: Callable[[Model], Value], joined: bool = False) -> Value:
        """Make any edit. Replays reproduce its effect, and do not call `change` again."""
        self._sync_with_model()
        try:
            before = self.model.copy()
        except CannotCopyError as error:
            self._disable_rewinding(error)
            return self.advance(change)
        replaced_models = filter(None, map(operator.call, self._replaced_models))
        stale_revisions = [(model, model.revision) for model in replaced_models]
        try:
            result = change(self.model)
        finally:
            if (before.steps, before.revision) != (self.model.steps, self.model.revision):
                self._record_patch(before, joined)
        if any(model.revision != revision for model, revision in stale_revisions):
            raise InputError(
                "`change` edited a model that going back has replaced. Edit its argument instead, "
                "as in timeline.apply(lambda world: world.critters[0].wipe())."
            )
        return result

    def edit[Value](
        self, change: Callable[[Model], Value], joined: bool = False, nbytes: int = 0
    ) -> Value:
        """Make an edit that depends only on the model, faster than `apply`. Replays call `change`.

        If `change` raises, or returns False or 0, it must have changed nothing.
        """
        self._sync_with_model()
        result = change(self.model)
        if result is None or result:
            self._record_edit(change, joined, nbytes)
        return result

    def _sync_with_model(self) -> None:
        """Record the steps and edits that were made since the last synchronization."""
        if self.model.revision != self._synced_revision:
            self._record_patch(None, is_joined=False)
        elif self.now > self._synced_moment:
            if self._edit_count in self._edits:
                self._discard_future(self._synced_moment)
            self._record_progress()

    def _record_patch(self, before: Model | None, is_joined: bool) -> None:
        try:
            patch = Patch(before, self.model)
        except CannotCopyError as error:
            self._disable_rewinding(error)
            self._record_edit(lambda _: None, is_joined, 0)
        else:
            self._record_edit(patch, is_joined, patch.nbytes)

    def _record_edit(self, change: Callable[[Model], object], is_joined: bool, nbytes: int) -> None:
        start_step = self._synced_moment.step
        if start_step < self.end or self._edit_count in self._edits:
            self._discard_future(self._synced_moment)
        nbytes += EDIT_BYTES
        self._edits[self._edit_count] = Edit(
            change, start_step, self.model.steps, is_joined, nbytes, self._synced_checksum
        )
        self._edit_bytes += nbytes
        self._edit_count += 1
        self._record_progress()
        self._ensure_capacity(0)

    def _record_progress(self) -> None:
        """Mark the model as synchronized, and add a checkpoint if one is due."""
        now = self.now
        self.end = max(self.end, now.step)
        self._synced_moment = now
        self._synced_revision = self.model.revision
        self._synced_checksum = _get_learner_checksum(self.model)
        if not self.is_rewound:
            self._latest = self.model
            self._latest_moment = now
        interval = self._checkpoint_interval
        index = bisect_right(self._checkpoints, now, key=_get_checkpoint_moment)
        previous = self._checkpoints[index - 1][0] if index else Moment(-interval, 0)
        if (
            now.step - previous.step >= interval
            or now.edit_count - previous.edit_count >= EDITS_PER_CHECKPOINT
        ):
            self._add_checkpoint()

    def _discard_future(self, fork: Moment) -> None:
        if self.end > fork.step:
            self.abandoned_curves = self._extract_curves(self._latest)
        self.end = fork.step
        self.forks = (self.forks[0] + 1, fork.step)
        self._checkpoints = [
            (moment, model) for moment, model in self._checkpoints if moment <= fork
        ]
        self._verified_ranges.clear()
        self._discard_edits(lambda index: index >= fork.edit_count)

    # Rewinding.

    def moment_at(self, step: int) -> Moment:
        """Return the moment at `step`, after all edits that were made up to and at that step."""
        self._sync_with_model()
        step = min(max(step, self.start.step), self.end)
        for index, edit in self._edits.items():
            if edit.end_step > step:  # an edit that runs steps is atomic
                return Moment(min(step, edit.start_step), index)
        return Moment(step, max(self._edits, default=self._edit_count - 1) + 1)

    def get_previous_moment(self) -> Moment:
        """Return the moment before the last step, or before the last edit if that came later."""
        step, edit_count = self.now
        edit = self._edits.get(edit_count - 1)
        if not edit or edit.end_step < step:
            return max(self.start, Moment(step - 1, edit_count))
        while edit.is_joined and edit_count - 2 in self._edits:
            edit_count -= 1
            edit = self._edits[edit_count - 1]
        return max(self.start, Moment(edit.start_step, edit_count - 1))

    def get_next_moment(self) -> Moment:
        step, edit_count = self.now
        edit = self._edits.get(edit_count)
        if not edit or edit.start_step > step:
            return Moment(min(step + 1, self.end), edit_count)
        while edit_count + 1 in self._edits and self._edits[edit_count + 1].is_joined:
            edit_count += 1
        return Moment(self._edits[edit_count].end_step, edit_count + 1)

    def go_to(self, moment: Moment, seconds: float = math.inf) -> bool:
        """Move to `moment`. Return False if `seconds` elapsed first; call again to continue."""
        deadline = time.perf_counter() + seconds
        self._sync_with_model()
        if self.rewind_error:
            raise InputError(self.rewind_error)
        moment = min(max(moment, self.start), self.moment_at(self.end))
        if self._checkpoints and moment != self.now:
            index = bisect_right(self._checkpoints, moment, key=_get_checkpoint_moment) - 1
            checkpoint_moment, model = self._checkpoints[index]
            if _get_learner_checksum(self.model):
                self._replace_model(self._replay_verified(index, moment), moment.edit_count)
                self._record_progress()
            elif not checkpoint_moment <= self.now <= moment:
                self._replace_model(model.copy(), checkpoint_moment.edit_count)
        while self.now < moment:
            self._edit_count = self._replay_segment(
                self.model, self._edit_count, moment, self._checkpoint_interval
            )
            self._record_progress()
            if time.perf_counter() > deadline:
                break
        return self.now >= moment

    def _replace_model(self, model: Model, edit_count: int) -> None:
        live_references = filter(operator.call, self._replaced_models)
        self._replaced_models = [*live_references, weakref.ref(self.model)]
        self._model = model
        self._edit_count = edit_count
        self._synced_moment = self.now
        self._synced_revision = model.revision

    def _replay_verified(self, checkpoint_index: int, moment: Moment) -> Model:
        """Replay a copy of a checkpoint up to `moment`, and return it.

        A Python learner may raise or be nondeterministic, and the run must then stay unchanged.
        So a first replay runs up to the next stored model, and their checksums are compared.
        """
        stored_models = [*self._checkpoints, (self._latest_moment, self._latest)]
        start, start_model = stored_models[checkpoint_index]
        end, end_model = stored_models[checkpoint_index + 1]

        def replay_to(target: Moment) -> Model:
            model = start_model.copy()
            edit_count = start.edit_count
            while (model.steps, edit_count) < target:
                edit_count = self._replay_segment(
                    model, edit_count, target, self._checkpoint_interval
                )
            return model

        if (start, end) not in self._verified_ranges:
            try:
                checksum = _get_learner_checksum(replay_to(end))
                is_deterministic = checksum == _get_learner_checksum(end_model)
            except RuntimeError:
                is_deterministic = False
            if not is_deterministic:
                raise InputError(NONDETERMINISTIC_LEARNER_MESSAGE)
            self._verified_ranges.add((start, end))
        return replay_to(moment)

    def _disable_rewinding(self, error: CannotCopyError) -> None:
        self.rewind_error = str(error)
        self._checkpoints.clear()

    def _replay_segment(self, model: Model, edit_count: int, target: Moment, max_steps: int) -> int:
        """Replay one edit or up to `max_steps` steps towards `target`. Return the edit count."""
        edit = self._edits[edit_count] if edit_count < target.edit_count else None
        if edit and edit.start_step == model.steps:
            checksum = _get_learner_checksum(model)
            if checksum != edit.checksum:
                raise RuntimeError(
                    f"Replay diverged at step {model.steps}: the learner checksum is {checksum}, "
                    f"expected {edit.checksum}."
                )
            edit.change(model)
            return edit_count + 1
        end_step = edit.start_step if edit else target.step
        if not model.step(min(max_steps, end_step - model.steps)):
            raise RuntimeError(f"Replay stopped at step {model.steps}, before step {end_step}.")
        return edit_count

    def sample_history[Value](
        self, measure: Callable[[Model], Value], count: int = 150
    ) -> dict[int, Value]:
        """Return `measure` by step: at about `count` steps, or at the checkpoints of a long run."""
        checkpoints = [(moment, model) for moment, model in self._checkpoints if moment <= self.now]
        step_count = self.now.step - self.start.step
        if not checkpoints or step_count * self.model.turns_per_step > MAX_SAMPLING_TURNS:
            return {moment.step: measure(model) for moment, model in checkpoints}
        start, start_model = checkpoints[0]
        model = start_model.copy()
        edit_count = start.edit_count
        samples = {model.steps: measure(model)}
        while (model.steps, edit_count) < self.now:
            edit_count = self._replay_segment(model, edit_count, self.now, 1 + step_count // count)
            samples[model.steps] = measure(model)
        return samples

    # Limiting memory.

    @property
    def _checkpoint_interval(self) -> int:
        """In steps: few enough to replay without delay, unless copying would then slow the run."""
        turn_count = max(TURNS_PER_CHECKPOINT, self.model.nbytes // 10)
        return max(1, turn_count // self.model.turns_per_step)

    def _add_checkpoint(self) -> None:
        try:
            if not self.rewind_error and self._ensure_capacity(self.model.nbytes):
                insort(self._checkpoints, (self.now, self.model.copy()), key=_get_checkpoint_moment)
        except CannotCopyError as error:
            self._disable_rewinding(error)

    def _ensure_capacity(self, nbytes: int) -> bool:
        """Evict checkpoints and edits to stay within the limits. Return True if `nbytes` fit."""
        checkpoints = self._checkpoints
        while len(self._edits) > MAX_EDIT_COUNT or self._edit_bytes > self._max_bytes // 8:
            if not checkpoints or self.is_rewound:
                break
            checkpoints.pop(0)
            self._discard_edits(lambda index: index < self.start.edit_count)
        while len(checkpoints) > 1 and (
            self.nbytes + nbytes > self._max_bytes or len(checkpoints) > MAX_CHECKPOINTS
        ):
            checkpoints.pop(self._select_checkpoint_to_evict())
        if not checkpoints or self.nbytes > self._max_bytes:  # even one, with its edits, is too big
            checkpoints.clear()
            self._discard_edits(lambda _: True)
        return self.nbytes + nbytes <= self._max_bytes

    def _select_checkpoint_to_evict(self) -> int:
        """Return the index, never 0, that leaves the smallest gap for its distance from now."""
        steps = [moment.step for moment, _ in self._checkpoints] + [self.end]
        gaps = [later - earlier for earlier, later in pairwise(steps)]
        interval = self._checkpoint_interval
        current_step = self.model.steps

        def compute_relative_gap(index: int) -> float:
            return (gaps[index - 1] + gaps[index]) / (abs(current_step - steps[index]) + interval)

        return min(range(1, len(self._checkpoints)), key=compute_relative_gap)

    def _discard_edits(self, should_discard: Callable[[int], bool]) -> None:
        self._edits = {
            index: edit for index, edit in self._edits.items() if not should_discard(index)
        }
        self._edit_bytes = sum(edit.nbytes for edit in self._edits.values())
