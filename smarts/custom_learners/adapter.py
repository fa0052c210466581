"""The wrapper of one `Learner` instance, which makes and validates every call to its code."""

import copy
import math
import operator
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from smarts._jit import Floats
from smarts.agents.learner import Transition
from smarts.approximators.interface import WEIGHT_BOUNDS
from smarts.custom_learners.errors import (
    LEARNER_EXCEPTIONS,
    Interrupted,
    LearnerError,
    MissingLearnerError,
    check_methods,
    make_return_value_error,
    wrap_learner_exception,
)
from smarts.custom_learners.serialization import (
    Attributes,
    NotSerializableError,
    StateReader,
    StateWriter,
    restore_attributes,
)
from smarts.custom_learners.state import (
    LearnerState,
    copy_closures,
    find_changed_attributes,
    find_unsaved_attributes,
    get_slot_values,
    hash_attributes,
    hash_unsaved_state,
    is_equal_data,
)
from smarts.custom_learners.watchdog import mark_learner_caller
from smarts.errors import InputError, quote_value
from smarts.params.learner_class_field import LearnerClass, MissingLearner
from smarts.params.settings import Settings

MAX_Q_VALUE = WEIGHT_BOUNDS[1]
FLOAT = np.dtype(float)
MAX_DEEP_COPY_LENGTH = 50
PROBABILITY_SAMPLE_COUNT = 100
MAX_CUSTOM_GROUP_SIZE = 10_000  # copying this many for rewinding takes a second
type ActionMasks = NDArray[np.bool_]  # [state, action], or one row for all states


class LiveParams:
    """The read-only `params` that a learner receives. Change params updates them in place."""

    _action_masks: ActionMasks

    def sync_settings(self, settings: Settings, action_masks: ActionMasks | None = None) -> None:
        vars(self).update({name: getattr(settings, name) for name in settings.get_fields()})
        if action_masks is not None:
            action_masks.flags.writeable = False
            vars(self)["_action_masks"] = action_masks

    def on_offer(self, inputs: Floats) -> NDArray[np.bool_]:
        state = np.argmax(inputs) if len(self._action_masks) > 1 else 0
        action_mask: NDArray[np.bool_] = self._action_masks[state]
        return action_mask

    def __getattr__(self, name: str) -> Any:
        """Raise an AttributeError that lists the available parameters."""
        names = ", ".join(key for key in vars(self) if not key.startswith("_"))
        raise AttributeError(f"params has no “{name}”. It has {names}.")

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"params cannot be assigned. Keep a {name} of your own, on self.")

    def __deepcopy__(self, _: object) -> Self:
        return copy.copy(self)


class LearnerAdapter:
    """If the class is a `MissingLearner`, it only holds the saved state, so that none is lost."""

    def __init__(
        self, settings: Settings, input_count: int, action_masks: ActionMasks, seed: Sequence[int]
    ) -> None:
        count = getattr(settings, "count", 1)
        if count > MAX_CUSTOM_GROUP_SIZE:
            raise InputError(
                f"A group with a Python learner may have {MAX_CUSTOM_GROUP_SIZE:,} critters, "
                f"not {count:,}."
            )
        self.learner_class: LearnerClass = settings.learner_classes[0]
        self.input_count = input_count
        self.action_count = action_masks.shape[1]
        self._seed = seed
        self.params = LiveParams()
        self.params.sync_settings(settings, action_masks)
        self.has_choose_method = hasattr(self.learner_class, "choose")
        self.output_checksum = 0  # of the learner's return values, to detect a diverging replay
        self._saved = LearnerState(Attributes())
        self.rng = np.random.default_rng(seed)
        self.learner: Any = (
            None
            if issubclass(self.learner_class, MissingLearner)
            else self._create_learner(self.rng)
        )
        self._initial_hashes = {} if self.learner is None else self._hash_unsaved_state()

    def __getstate__(self) -> dict[str, Any]:
        """Route deepcopy and pickle through the learner's `get_state`, if it has one."""
        if not self.has_state_methods:
            return vars(self)
        custom_state = self._get_state(self.learner)
        changed = self._restore_into(self._create_blank_learner(), custom_state)
        return vars(self) | {"learner": None, "_saved": LearnerState(changed, (custom_state,))}

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        vars(self).update(attributes)
        if self.has_state_methods:
            self._saved = LearnerState(Attributes())
            self.rng = np.random.default_rng(self._seed)
            self.learner = self._create_learner(self.rng)
            self.restore_state(attributes["rng"], attributes["_saved"])

    @property
    def has_state_methods(self) -> bool:
        return hasattr(self.learner_class, "get_state") and hasattr(self.learner_class, "set_state")

    @property
    def name(self) -> str:
        return self.learner_class.__name__

    def check_present(self) -> None:
        if self.learner is None:
            raise MissingLearnerError(self.name)

    @mark_learner_caller
    def _create_learner(self, rng: np.random.Generator) -> Any:
        check_methods(self.learner_class)  # type: ignore[arg-type]  # classes are hashable
        try:
            learner = self.learner_class(self.input_count, self.action_count, self.params, rng)
        except LEARNER_EXCEPTIONS as error:
            raise wrap_learner_exception(error, self.name, self.learner_class.__init__) from error
        if not hasattr(self.learner_class, "on_offer"):
            vars(learner).setdefault("on_offer", self.params.on_offer)
        return learner

    @mark_learner_caller
    def compute_q_values(self, inputs: Floats) -> Floats:
        try:
            q_values: Floats = self.learner.q_values(inputs)
        except LEARNER_EXCEPTIONS as error:
            raise wrap_learner_exception(error, self.name, self.learner_class.q_values) from error
        if not (
            type(q_values) is np.ndarray
            and q_values.dtype is FLOAT
            and q_values.shape == (self.action_count,)
        ):
            q_values = self._convert_q_values(q_values)
        norm = math.hypot(*q_values.tolist())
        if not norm < MAX_Q_VALUE:  # also true for NaN
            raise self._make_q_values_error(
                f"returned {q_values[np.abs(q_values).argmax()]:g} as a Q-value. "
                f"Each must be a number within ±{MAX_Q_VALUE:g}. "
                "Look for a division by 0, or a learning rate that is too high."
            )
        self.output_checksum = hash((self.output_checksum, norm))
        return q_values

    def _convert_q_values(self, returned_value: Any) -> Floats:
        try:
            q_values = np.asarray(returned_value)
        except Exception:
            q_values = np.asarray(None)
        if q_values.dtype.kind in "biuf" and q_values.shape == (self.action_count,):
            return q_values.astype(float)
        description = f"shape {q_values.shape}" if q_values.ndim else "one number"
        if q_values.dtype.kind not in "biuf":
            description = (
                "None"
                if returned_value is None
                else f"a {type(returned_value).__name__} that is not numbers"
            )
        raise self._make_q_values_error(
            f"returned {description}. It must return {self.action_count} numbers, "
            f"one for each action: shape ({self.action_count},)."
        )

    def _make_q_values_error(self, problem: str) -> LearnerError:
        return make_return_value_error(self.name, self.learner_class.q_values, problem)

    @mark_learner_caller
    def choose_action(self, inputs: Floats) -> int:
        try:
            returned_value = self.learner.choose(inputs)
        except LEARNER_EXCEPTIONS as error:
            raise wrap_learner_exception(error, self.name, self.learner.choose) from error
        try:
            action = operator.index(returned_value)
        except TypeError:
            action = -1
        if not 0 <= action < self.action_count:
            problem = (
                f"{quote_value(returned_value)}. "
                f"It must return a whole number, 0 to {self.action_count - 1}."
            )
        elif not self.params.on_offer(inputs)[action]:
            problem = f"{action}, a move into a wall. self.on_offer(inputs) marks the other moves."
        else:
            self.output_checksum = hash((self.output_checksum, action))
            return action
        raise make_return_value_error(self.name, self.learner.choose, f"returned {problem}")

    def estimate_probabilities(self, inputs: Floats) -> Floats:
        """Estimate the action probabilities of the learner's `choose` by sampling it."""
        choices = [self.choose_action(inputs) for _ in range(PROBABILITY_SAMPLE_COUNT)]
        return np.bincount(choices, minlength=self.action_count) / PROBABILITY_SAMPLE_COUNT

    def compute_input_effects(self, inputs: Floats) -> Floats:
        """Return, by [action, input], Q with that input at 1 minus Q with it at 0.

        For a linear network these are its weights. All are 0 if the learner rejects a flipped
        input.
        """
        flipped_inputs = np.abs(inputs - np.eye(self.input_count))
        q_values = self.compute_q_values(inputs).copy()
        try:
            flipped_q_values = np.array(
                [self.compute_q_values(row).copy() for row in flipped_inputs]
            )
        except LearnerError as error:  # no bug: flipped inputs are not real observations
            if isinstance(error.__cause__, Interrupted):
                raise
            return np.zeros((self.action_count, self.input_count))
        return np.asarray((flipped_q_values - q_values).T * (1 - 2 * inputs))

    @mark_learner_caller
    def update_learner(self, step: Transition) -> None:
        try:
            self.learner.learn(step)
        except LEARNER_EXCEPTIONS as error:
            raise wrap_learner_exception(error, self.name, self.learner_class.learn) from error

    def create_query_copy(self) -> Self:
        """Return a copy to query, since `q_values` may draw random numbers or mutate state."""
        self.check_present()
        try:
            return self.create_copy(_create_shallow_memo(self.learner))
        except LearnerError:
            raise
        except Exception:
            return self._create_partial_copy()

    def create_copy(self, memo: dict[int, Any]) -> Self:
        """Return a deep copy. `memo` is that of `copy.deepcopy`."""
        clone = copy.deepcopy(self, memo)
        if not (self.learner is None or self.has_state_methods):
            copy_closures(clone.learner, memo)
        return clone

    def _create_partial_copy(self) -> Self:
        """Return a copy that shares each attribute that `copy.deepcopy` refuses."""
        clone = copy.copy(self)
        memo = _create_shallow_memo(self.learner)
        clone.learner = memo[id(self.learner)] = object.__new__(self.learner_class)
        for name, value in vars(self.learner).items():
            vars(clone.learner)[name] = value
            with suppress(Exception):
                vars(clone.learner)[name] = copy.deepcopy(value, dict(memo))
        return clone

    @mark_learner_caller
    def _get_state(self, learner: Any) -> Any:
        try:
            return learner.get_state()
        except LEARNER_EXCEPTIONS as error:
            raise wrap_learner_exception(error, self.name, learner.get_state) from error

    @mark_learner_caller
    def _set_state(self, learner: Any, custom_state: Any) -> None:
        try:
            learner.set_state(custom_state)
        except LEARNER_EXCEPTIONS as error:
            raise wrap_learner_exception(error, self.name, learner.set_state) from error

    def _create_blank_learner(self) -> Any:
        """Return a new learner whose generator is in the same state as that of `learner`."""
        rng = np.random.default_rng(self._seed)
        blank_learner = self._create_learner(rng)
        rng.bit_generator.state = self.rng.bit_generator.state
        return blank_learner

    def _restore_into(self, target: object, custom_state: Any) -> Attributes:
        """Pass a copy of `custom_state` to `target`. Return the attributes that still differ."""
        try:
            custom_copy = copy.deepcopy(custom_state)
        except Exception as error:
            problem = f"returned a value that is not plain data ({error})."
            raise make_return_value_error(self.name, self.learner.get_state, problem) from error
        self._set_state(target, custom_copy)
        return find_changed_attributes(self.learner, target, self.learner_class.__module__)

    def _verify_state(self, custom_state: Any) -> tuple[Attributes, list[str]]:
        """Restore `custom_state` into a new learner, and compare that with `learner`.

        Return the attributes to store beside `custom_state`, and the names of what is lost.
        """
        restored = self._create_blank_learner()
        blank_hashes = hash_attributes(restored)
        changed = self._restore_into(restored, custom_state)
        restored_hashes = hash_attributes(restored)
        omitted = [
            f"{self.name}.{name}"
            for name, digest in hash_attributes(self.learner, changed).items()
            if digest != restored_hashes.get(name) == blank_hashes.get(name)
        ]
        restore_attributes(changed, restored, self.name)
        if not omitted and not is_equal_data(custom_state, self._get_state(restored)):
            omitted.append(f"{self.name}.get_state() (it differs after set_state)")
        return changed, omitted

    def find_uncopied_state(self) -> list[str]:
        """Name what a copy would lack because the learner's state methods do not restore it."""
        if not self.has_state_methods:
            return []
        _, omitted = self._verify_state(self._get_state(self.learner))
        return omitted

    def _write_state(self, writer: StateWriter) -> tuple[dict[str, Any], list[Any]]:
        """Write any result of `get_state`. Return the attributes left to write, and that result.

        A failure is recorded in `writer.omitted`, so that the rest of the run is still saved.
        """
        if self.learner is None:
            writer.omitted += self._saved.omitted or ()
            return self._saved.attributes, [writer.write_value(item) for item in self._saved.custom]
        written_custom = []
        if self.has_state_methods:
            try:
                custom_state = self._get_state(self.learner)
                written_custom.append(writer.write_atomically(custom_state))
                changed, omitted = self._verify_state(custom_state)
                writer.omitted += omitted
            except NotSerializableError as error:
                writer.omitted.append(f"{self.name}.get_state() (it returned {error})")
            except LearnerError as error:
                cause = str(error).splitlines()[-1]
                method = "set_state" if written_custom else "get_state"
                writer.omitted.append(f"{self.name}.{method}() ({cause})")
            else:
                return changed, written_custom
        writer.omitted += [f"{self.name}.{name}" for name in self._find_unwritable_attributes()]
        return vars(self.learner), written_custom

    def _hash_unsaved_state(self) -> dict[str, str | None]:
        return hash_unsaved_state(self.learner, (self.learner, self.params, self.rng))

    def _find_unwritable_attributes(self) -> list[str]:
        """Name the slots, and the class and function attributes that changed after `__init__`."""
        changed_names = [
            name
            for name, digest in self._hash_unsaved_state().items()
            if digest is None or digest != self._initial_hashes.get(name)
        ]
        return [*changed_names, *get_slot_values(self.learner)]

    def write_entries(self, writer: StateWriter) -> tuple[Any, Any]:
        """Return its entries in the members `learners/text` and `learners/state`."""
        writer.module = self.learner_class.__module__
        first_omitted = len(writer.omitted)
        attributes, custom = self._write_state(writer)
        text_entry = {
            "list": [
                StateWriter().write_value(self.rng),
                writer.write_attributes(attributes, self.name),
            ]
        }
        if self._saved.omitted is None:
            return text_entry, None
        return text_entry, {"custom": custom, "omitted": writer.omitted[first_omitted:]}

    def read_entries(self, reader: StateReader, text_entry: Any, state_entry: Any) -> list[str]:
        """Restore what `write_entries` returned, and name what could not be restored."""
        match reader.read_value(text_entry), state_entry:
            case [np.random.Generator() as rng, Attributes() as attributes], None:
                return self.restore_state(rng, LearnerState(attributes, omitted=None))
            case [np.random.Generator() as rng, Attributes() as attributes], {
                "custom": [] | [_] as custom,
                "omitted": list(omitted),
            } if all(isinstance(name, str) for name in omitted):
                custom_state = tuple(map(reader.read_value, custom))
                return self.restore_state(
                    rng, LearnerState(attributes, custom_state, tuple(omitted))
                )
        raise ValueError("Expected a generator, attributes and a list of omitted names.")

    def restore_state(self, rng: np.random.Generator, saved: LearnerState) -> list[str]:
        """Return the names of the parts of the original state that are not restored."""
        omitted = list(saved.omitted or ())
        if self.learner is None:
            self._saved = saved
        else:
            if saved.omitted is None:
                omitted = find_unsaved_attributes(
                    saved.attributes, self.learner, self.name, (LiveParams,)
                )
            if saved.custom and self.has_state_methods:
                self._set_state(self.learner, saved.custom[0])
            elif saved.custom:
                omitted.append(f"{self.name}.get_state() (the class needs it and set_state)")
            omitted += restore_attributes(saved.attributes, self.learner, self.name)
        self.rng.bit_generator.state = rng.bit_generator.state
        return omitted

    def create_untrained(self, settings: Settings) -> LearnerAdapter:
        return LearnerAdapter(settings, self.input_count, self.params._action_masks, self._seed)

    def transfer_state(self, settings: Settings) -> tuple[LearnerAdapter, list[str]]:
        """Move its state to an instance of `settings.learner`. Also name what is not restored."""
        writer = StateWriter(skipped_types=(LiveParams,))
        entries = self.write_entries(writer)
        successor = self.create_untrained(settings)
        return successor, successor.read_entries(StateReader(bytes(writer.data)), *entries)


def _create_shallow_memo(owner: object, depth: int = 2) -> dict[int, Any]:
    """Return a `deepcopy` memo that copies long sequences, such as replay buffers, shallowly."""
    memo: dict[int, Any] = {}
    for value in getattr(owner, "__dict__", {}).values():
        if type(value) in (list, deque) and len(value) > MAX_DEEP_COPY_LENGTH:
            memo[id(value)] = value.copy()
        elif depth and not callable(value):
            memo |= _create_shallow_memo(value, depth - 1)
    return memo
