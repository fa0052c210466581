"""The interface of a Q-function approximator."""

from typing import Protocol

from smarts._jit import Vector

DIVERGENCE_THRESHOLD = 1e12  # a larger TD error stops learning, long before a weight overflows
WEIGHT_BOUNDS = (-1e30, 1e30)  # no run is long enough to pass these, at 1e12 a step


class Approximator(Protocol):
    def predict_q_values(self, observation: int) -> Vector:
        """Return Q(`observation`, ·)."""

    def update_weights(
        self, observation: int, action: int, td_error: float, is_greedy: bool
    ) -> int:
        """Move Q(`observation`, `action`) by the step size times `td_error`.

        `is_greedy` says whether `action` had the highest Q-value. Return the number of weights
        that changed.
        """

    def get_step_size(self, observation: int, action: int) -> float:
        """Return the step size of the latest update of Q(`observation`, `action`)."""
