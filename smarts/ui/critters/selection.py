"""Commands on the selected critter: manual control, run until, wipe, save and track a value."""

import math
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QMessageBox

from smarts._jit import Floats
from smarts.tasks.critters.brain import Brain
from smarts.tasks.critters.cell_types import BUMP_OUTCOMES, EAT_OUTCOMES
from smarts.tasks.critters.critter import Critter
from smarts.tasks.critters.editing import describe_overridden_settings
from smarts.tasks.critters.metrics import Curve
from smarts.tasks.critters.params import Group
from smarts.tasks.critters.world import World
from smarts.ui.critters.editing import make_critter_edit
from smarts.ui.critters.inspector import Inspector
from smarts.ui.critters.snapshot import WorldSnapshot
from smarts.ui.critters.time_series import TimeSeries
from smarts.ui.critters.tracked_value import TrackedValue
from smarts.ui.session.manual_control import ManualControlBar
from smarts.ui.session.workspace import Workspace
from smarts.ui.widgets.commands import create_action, create_message_box
from smarts.ui.widgets.file_dialogs import show_open_dialog

MANUAL_ACTIONS = (
    ("↑ Move", "Up 0"),
    ("→ 60°", "Right 1"),
    ("120°", "2"),
    ("↓ 180°", "Down 3"),
    ("240°", "4"),
    ("← 300°", "Left 5"),
    ("Rest", "6 ."),
)
OUTCOMES_BY_EVENT = {"eats": EAT_OUTCOMES, "bumps": BUMP_OUTCOMES}
CRITTER_FILE_FILTER = "SMARTS critter (*.critter)"


class Selection(QObject):
    changed = Signal()  # the set of watched critters has changed
    inspector: Inspector

    def __init__(self, workspace: Workspace[World]) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self._session = workspace.session
        self.index: int | None = None
        self.tracked: tuple[int, TrackedValue] | None = None
        self.time_series = TimeSeries()
        self.manual_control_bar = ManualControlBar(
            MANUAL_ACTIONS, self.force_action, "Keys: arrows, or 0 to 6"
        )
        self.manual_control_bar.toggle.toggled.connect(self._on_manual_control_toggled)
        self.live_critter_actions = [
            create_action(self, "Run until it &eats", partial(self.run_until_event, "eats"), "U"),
            create_action(
                self, "Run until it &bumps", partial(self.run_until_event, "bumps"), "Shift+U"
            ),
        ]
        self.any_critter_actions = [
            create_action(
                self,
                "&Wipe its brain",
                self.wipe_brain,
                tooltip="Give it a newborn's weights and age.",
            ),
            create_action(
                self,
                "&Save critter…",
                self.save_brain,
                tooltip="Save its weights and age to a file.",
            ),
        ]
        self.add_action = create_action(
            self,
            "&Add a saved critter…",
            lambda: show_open_dialog(
                workspace, "Add a saved critter", CRITTER_FILE_FILTER, self._load_brain
            ),
        )

    def select_critter(self, index: int | None) -> None:
        self.index = index
        self.changed.emit()

    def update_actions(self, snapshot: WorldSnapshot, index: int | None) -> None:
        is_alive = (
            index is not None and bool(snapshot.bodies[index].alive) and self._workspace.is_ready
        )
        for action in (*self.any_critter_actions, self.manual_control_bar.toggle):
            action.setEnabled(index is not None)
        if index is not None and snapshot.groups[snapshot.bodies[index].group].learner:
            self.any_critter_actions[-1].setEnabled(False)  # saved only as part of its world
        for action in self.live_critter_actions:
            action.setEnabled(is_alive)
        self.manual_control_bar.setEnabled(is_alive)

    def _on_manual_control_toggled(self, is_enabled: bool) -> None:
        """Pause the run and show the update view when manual control is enabled."""
        if is_enabled:
            self._session.runner.pause_run()
            self.inspector.show_update_view()

    def force_action(self, action: int) -> None:
        def step_critter(critter: Critter) -> None:
            critter.drive(action)
            critter.world.step()

        self._session.runner.pause_run()
        self._session.edit_model(make_critter_edit(self.index, step_critter))

    def run_until_event(self, event: str) -> None:
        def step_until_event(world: World, steps: int) -> str | None:
            if index is None or index >= len(world.critters):
                return ""
            critter = world.critters[index]
            if not world.step_until(critter, OUTCOMES_BY_EVENT[event], steps):
                return None
            return f"Critter {critter.number} {event if critter.alive else 'is dead'}."

        index = self.index
        self._workspace.run_steps(math.inf, step_until_event)

    def wipe_brain(self) -> None:
        self._session.edit_model(
            make_critter_edit(self.index, Critter.wipe, include_dead=True),
            on_done=lambda is_wiped: self._workspace.show_status_message(
                "Its brain is wiped. Back undoes that." if is_wiped else ""
            ),
        )

    def save_brain(self) -> None:
        if snapshot := self.inspector.snapshot:
            name = f"critter-{snapshot.index + 1}"
            brain = snapshot.brain
            self._workspace.export_content(
                "Save critter", CRITTER_FILE_FILTER, name, lambda _, path: brain.save(path)
            )

    def _load_brain(self, path: str) -> None:
        self._session.runner.submit_job(lambda: Brain.load(path), self.add_brain)

    def add_brain(self, brain: Brain) -> None:
        def add_critter(world: World) -> tuple[int, Group]:
            critter = world.add_critter(brain=brain)
            return critter.number, critter.group

        def on_added(result: tuple[int, Group]) -> None:
            number, group = result
            self.select_critter(number - 1)
            text = f"The saved critter is now critter {number}."
            self._workspace.show_status_message(text)
            if overridden := describe_overridden_settings(brain.group, group):
                text += f" It has joined the group “{group.name}”, and so now has {overridden}."
                create_message_box(self._workspace, text, QMessageBox.Icon.Information).open()

        self._session.edit_model(
            add_critter, on_added, nbytes=brain.rows.nbytes + brain.visited.nbytes
        )

    def track_value(self, index: int, tracked_value: TrackedValue) -> None:
        """Plot `tracked_value` of critter `index`, with as much history as the timeline holds."""

        def read_value(world: World) -> Floats:
            if index < len(world.critters):
                critter = world.critters[index]
                if tracked_value.is_compatible(critter.group):
                    return np.array([tracked_value.read_value(critter.brain)])
            return np.full(1, np.nan)

        def start_tracking(history: dict[int, Floats]) -> None:
            self.tracked = (index, tracked_value)
            self.time_series = TimeSeries(history)
            if "followed" not in self._workspace.plots.chart_names:
                self._workspace.plots.select_chart(2, "followed")
            self.changed.emit()

        self._session.runner.submit_job(
            lambda: self._session.timeline.sample_history(read_value), start_tracking
        )

    def update_tracked_curve(self, snapshot: WorldSnapshot) -> tuple[str, Curve] | None:
        if not self.tracked:
            return None
        index, tracked_value = self.tracked
        critter = snapshot.critter_snapshots.get(index)
        if not (critter and tracked_value.is_compatible(critter.group)):
            return None
        curve = self.time_series.add_point(
            snapshot.steps, np.array([tracked_value.read_value(critter.brain)])
        )
        owner = critter.name.lower()
        if critter.group.evolves:
            owner += " of each generation"
        return f"{owner}: {tracked_value.name}", curve
