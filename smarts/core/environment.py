"""The interface of an environment. An observation is an integer, such as a cell's index."""

from typing import Protocol

from smarts._jit import Vector


class Environment(Protocol):
    def observe(self) -> int:
        """Return the present observation."""

    def mask_actions(self, observation: int, values: Vector) -> Vector:
        """Return `values`, with −∞ for each action that is not allowed at `observation`."""

    def apply_action(self, observation: int, action: int) -> tuple[float, int, bool, bool]:
        """Return the reward, the next observation, `terminated` and `truncated`."""
