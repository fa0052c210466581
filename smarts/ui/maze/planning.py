"""Planning mode: while a method is selected, Step, Run and Back control its iterations."""

from functools import partial

import numpy as np
from PySide6.QtCore import QObject
from PySide6.QtGui import QActionGroup

from smarts.errors import InputError
from smarts.simulation.timeline import Timeline
from smarts.tasks.maze.dynamic_programming import PLANNING_METHODS, Planner
from smarts.tasks.maze.maze import Maze
from smarts.ui.session.session import Session
from smarts.ui.widgets.commands import create_action

METHOD_TOOLTIPS = {
    "": "Go back to the agent, which is as you left it.",
    "value-iteration": "Give each cell the value of its best action, again and again.",
    "random-policy": "Work out what each cell is worth to an agent that acts at random.",
    "policy-iteration": "Work out a policy's values, make it greedy, and repeat.",
}


class PlanningController(QObject):
    def __init__(self, session: Session[Maze]) -> None:
        super().__init__(session)
        self._session = session
        self.method = ""
        session.document.replaced.connect(lambda: self.restart_planner())
        group = QActionGroup(self)
        self.method_actions = {
            name: create_action(
                group,
                title,
                partial(self.select_method, name),
                tooltip=METHOD_TOOLTIPS[name],
                checkable=True,
            )
            for name, title in {**PLANNING_METHODS, "": "Back to learning"}.items()
        }
        self.method_actions[""].setChecked(True)

    def select_method(self, method: str) -> None:
        self._session.runner.pause_run()
        self.method = method
        self.method_actions[method].setChecked(True)
        self._session.request_started.emit()
        self.restart_planner()

    def restart_planner(self) -> None:
        """Reset the planner's iterations, leaving the agent's run unchanged."""

        session = self._session

        def reset_planner() -> None:
            session.secondary_timeline = None
            session.edit_count_before_secondary = session.timeline.now.edit_count
            self.ensure_planner(session.model)

        session.runner.submit_job(reset_planner)

    def ensure_planner(self, maze: Maze) -> Planner | None:
        """Return the planner, recreating it if the method or the transitions changed.

        Call this in the worker thread. It returns None if no method is selected.
        """
        session = self._session
        method = self.method
        previous = session.secondary_timeline and session.secondary_timeline.model
        if not (
            previous
            and previous.method == method
            and previous.transitions is maze.solver.transitions
        ):
            session.secondary_timeline = None
            try:
                if method:
                    planner = maze.planner(method)
                    planner.find_best_actions(np.zeros(0, np.uint32))  # triggers JIT compilation
                    session.secondary_timeline = Timeline(planner)
            except InputError as error:
                self.method = ""
                session.runner.post_to_ui(partial(self._report_error, error))
        return session.secondary_timeline.model if session.secondary_timeline else None

    def _report_error(self, error: InputError) -> None:
        self.select_method("")
        self._session.runner.failed.emit(error)


def run_planner_iterations(planner: Planner, iterations: int) -> str | None:
    planner.step(iterations)
    return "The values have settled." if planner.settled else None
