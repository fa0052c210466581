"""Argument validation for the environments. It is essential: compiled code checks no bounds."""

import operator
from collections.abc import Collection, Iterable
from numbers import Integral
from typing import Any, SupportsFloat

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.utils import RecordConstructorArgs

from smarts.errors import InputError, make_unknown_name_error, quote_value
from smarts.params.fields import Count
from smarts.params.limits import SEED
from smarts.params.settings import Settings


def validate_action(action: Any, field: Count) -> int:
    """Return `action` as an int in the range of `field`. Any integer type is accepted."""
    try:
        action_index = operator.index(action)
    except TypeError:
        hint = f"Give an integer, not a value of type {type(action).__name__}."
        raise field.make_value_error(action, hint) from None
    if not field.low <= action_index <= field.high:
        raise field.make_value_error(action, field.help)
    return action_index


def validate_seed(seed: object) -> int:
    if isinstance(seed, bool) or not isinstance(seed, Integral) or int(seed) < 0:
        raise InputError(f"Seed must be a non-negative integer, not {quote_value(seed)}.")
    return int(seed)


def derive_simulation_seed(seed: int | None, rng: np.random.Generator) -> int:
    """Return `seed` if `World` and `Maze` accept it. For None or a larger one, draw from `rng`."""
    if seed is None or seed > SEED.high:
        return int(rng.integers(int(SEED.high)))
    return seed


def validate_render_mode(mode: str | None, modes: Collection[str]) -> str | None:
    if mode is not None and mode not in modes:
        raise make_unknown_name_error("render mode", str(mode), modes)
    return mode


def validate_keywords(
    values: dict[str, Any], settings_type: type[Settings], other_keywords: Iterable[str]
) -> dict[str, Any]:
    """Resolve the keys of `values` to fields of `settings_type`.

    The error for an unknown key suggests the nearest field, or one of the environment's own
    keywords.
    """
    if "seed" in values:
        raise InputError("Give the seed to reset(), as in env.reset(seed=1).")
    return settings_type.resolve_field_names(values, ["params", "render_mode", *other_keywords])


def check_params(params: object, settings_type: type[Settings]) -> None:
    if not isinstance(params, settings_type):
        raise InputError(
            f"params must be {settings_type.__name__}(...), not {quote_value(params)}."
        )


def make_reset_needed_error() -> ResetNeeded:
    return ResetNeeded("The episode has ended, or has not begun. Call reset() to start one.")


class StopAtTimeLimit(gymnasium.Wrapper[Any, Any, Any, Any], RecordConstructorArgs):
    """Raises `ResetNeeded` on a step after truncation, which Gymnasium's `TimeLimit` allows."""

    def __init__(self, env: gymnasium.Env[Any, Any]) -> None:
        RecordConstructorArgs.__init__(self)
        super().__init__(env)
        self._truncated = False

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        self._truncated = False
        return self.env.reset(seed=seed, options=options)

    def step(self, action: Any) -> tuple[Any, SupportsFloat, bool, bool, dict[str, Any]]:
        if self._truncated:
            raise make_reset_needed_error()
        observation, reward, terminated, self._truncated, info = self.env.step(action)
        return observation, reward, terminated, self._truncated, info
