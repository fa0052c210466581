"""An animation of the agent along its greedy path. It does not change the simulation."""

import math

from PySide6.QtCore import QObject, QTimer

from smarts.ui.maze.view import MazeView
from smarts.ui.widgets.commands import create_action

MOVES_PER_SECOND = 6
MAX_DURATION_SECONDS = 8
FINAL_PAUSE_SECONDS = 1
TICKS_PER_SECOND = 25


class PathAnimation(QObject):
    def __init__(self, view: MazeView) -> None:
        super().__init__(view)
        self._view = view
        self._tick_count = 0
        self._timer = QTimer(self, interval=1000 // TICKS_PER_SECOND)
        self._timer.timeout.connect(self._on_tick)
        tooltip = (
            "Watch the agent follow its greedy path, without exploring. The run is not changed."
        )
        self.action = create_action(self, "&Walk the path", self.start_animation, "W", tooltip)

    def start_animation(self) -> None:
        if self._view.snapshot:  # None until the first maze is ready
            self._tick_count = 0
            self._timer.start()

    def stop_animation(self) -> None:
        if self._timer.isActive():
            self._timer.stop()
            self._view.set_animated_cell(None)

    def _on_tick(self) -> None:
        snapshot = self._view.snapshot
        assert snapshot
        move_count = len(snapshot.path) - 1
        elapsed_seconds = self._tick_count / TICKS_PER_SECOND
        moves_per_second = max(MOVES_PER_SECOND, move_count / MAX_DURATION_SECONDS)
        self._tick_count += 1
        self._view.set_animated_cell(
            snapshot.plan.get_cell(
                snapshot.path[min(move_count, math.floor(elapsed_seconds * moves_per_second))]
            )
        )
        if elapsed_seconds > move_count / moves_per_second + FINAL_PAUSE_SECONDS:
            self.stop_animation()
