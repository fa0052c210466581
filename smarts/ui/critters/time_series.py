"""A series sampled once per snapshot, for values of which the engine keeps no curve."""

from collections.abc import Mapping

import numpy as np

from smarts._jit import Floats
from smarts.tasks.critters.metrics import Curve

MAX_POINT_COUNT = 400


class TimeSeries:
    """A series that is downsampled whenever it reaches `MAX_POINT_COUNT` points."""

    def __init__(self, points: Mapping[int, Floats] | None = None) -> None:
        self._points = dict(points or {})

    def discard_from(self, first_step: int) -> None:
        self._points = {step: values for step, values in self._points.items() if step < first_step}

    def add_point(self, current_step: int, values: Floats) -> Curve:
        """Record `values` at `current_step`, and return the curve up to that step."""
        if len(self._points) >= MAX_POINT_COUNT:
            self._downsample_points()
        self._points[current_step] = values
        steps = sorted(step for step in self._points if step <= current_step)
        return Curve(np.array(steps), np.array([self._points[step] for step in steps]))

    def _downsample_points(self) -> None:
        """Keep the earliest point in each of about `MAX_POINT_COUNT / 2` bins of equal width."""
        bin_width = (max(self._points) - min(self._points)) / (MAX_POINT_COUNT / 2)
        step_by_bin = {int(step / bin_width): step for step in sorted(self._points, reverse=True)}
        self._points = {step: self._points[step] for step in step_by_bin.values()}
