"""The base class of every page that runs a simulation."""

import dataclasses
import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, ClassVar, Protocol, cast

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAction, QKeyEvent
from PySide6.QtWidgets import QFrame, QLabel, QLayout, QWidget

from smarts._jit import generate_seed
from smarts.custom_learners.loader import check_supplied
from smarts.lessons.lesson import Lesson
from smarts.params.learner_class_field import LearnerClass
from smarts.params.limits import SEED, STEPS
from smarts.simulation.base import Simulation
from smarts.simulation.scenario import Scenario
from smarts.ui.lessons.panel import LessonPanel
from smarts.ui.plots.image_export import create_image_export_actions
from smarts.ui.plots.plot_row import PlotRow
from smarts.ui.session.controls import CountField, SpeedControl
from smarts.ui.session.document import FileVersion
from smarts.ui.session.learner_reload import install_learners
from smarts.ui.session.lesson_controller import LessonController
from smarts.ui.session.manual_control import ManualControlBar
from smarts.ui.session.metrics_controller import MetricsController
from smarts.ui.session.note import NotePanel
from smarts.ui.session.rewind import RewindBar, TimelineStatus
from smarts.ui.session.session import Session, Stepper
from smarts.ui.session.tab import MainWindowBase, Menus, Page, TableBuilders
from smarts.ui.session.tools import ToolStrip
from smarts.ui.widgets.basic import ElidedLabel, create_label, format_tooltip
from smarts.ui.widgets.commands import Callback, create_action, create_button, create_message_box
from smarts.ui.widgets.forms import FormSection, ParamsDialog
from smarts.ui.widgets.layout import (
    STRETCH,
    LayoutItem,
    WrappingRow,
    create_card,
    create_column,
    create_panel,
    create_row,
    create_splitter,
)
from smarts.ui.widgets.panels import PanelToggle
from smarts.ui.widgets.presentation_view import PresentationView, UpdateEquation
from smarts.ui.widgets.text_size import scale_with_text
from smarts.ui.widgets.zoom import ZoomView

COMPILING_MESSAGE = "Compiling the engine…\nThis takes a few seconds, and only on the first launch."
BUSY_PREFIX = "Working…  ·  "
STUCK_MESSAGE = "Your learner's code has not come back. Pause stops it, and shows where it is."
CUSTOM_LEARNER_HINT = "Your learner is given these as params, and decides for itself what they do."
RUNNING_DISABLED_MESSAGE = (
    "This lesson goes a step at a time, so running is off until you finish or close it."
)
ZOOM_FACTOR = 1.4


class Snapshot(Protocol):
    """What `Workspace` reads from the result of `take_snapshot`.

    If the model's run can end early, the snapshot should also have a Boolean `is_over`.
    """

    @property
    def seed(self) -> int: ...
    @property
    def params(self) -> Any: ...
    @property
    def note(self) -> str: ...
    @property
    def map_contents(self) -> frozenset[str]:
        """The features of the map on which parameters depend. Empty if there is no map."""


class Workspace[Model: Simulation[Any, Any]](Page):
    """Provides Step, Run, Change params, rewinding, saving, lessons, homework and Measures.

    A subclass sets `NOUN` and `SECTIONS`, passes its view to `__init__`, assigns `plots` there,
    and implements the three required hooks. Every other hook has a default.
    """

    NOUN: ClassVar[str]  # what the model is called on screen
    SECTIONS: ClassVar[Sequence[Sequence[FormSection]]]  # the columns of Change params
    HINT: ClassVar[str] = ""  # shown below those columns
    NEW_SEED_TEXT: ClassVar[str] = "&New seed"
    NEW_SEED_TOOLTIP: ClassVar[str] = "Begin again with a new seed."
    COMPILE_NOTICE: ClassVar[str] = COMPILING_MESSAGE  # see `set_compiling`
    plots: PlotRow[Any]

    def __init__(self, view: ZoomView, tools: ToolStrip | None = None) -> None:
        """Omit `tools` if the task has nothing to edit."""
        super().__init__()
        self.view = view
        self.tools = tools or ToolStrip(view, {"Inspect": ""})
        self.tools.toggle.setVisible(tools is not None)
        self.snapshot: Snapshot | None = None
        self.timeline_status: TimelineStatus | None = None
        self.is_ready = False  # whether `warm_up_engine` has finished
        self.is_compiling = False
        self.presentation_view: PresentationView | None = None  # only in presentation mode
        self.dialog: ParamsDialog[Any] | None = None
        self.status = ElidedLabel()
        self.notice = ElidedLabel("warning")
        self._status_message = ""
        self._diagnostic = ""
        self._compiled_loop_keys: set[Hashable] = set()
        self._default_tooltips: dict[QAction | QWidget, str] = {}
        self._compile_notice_timer = QTimer(self, singleShot=True, interval=400)
        self._compile_notice_timer.timeout.connect(lambda: view.show_toast(self.COMPILE_NOTICE))

        self.session = Session(self, self.NOUN, self.take_snapshot, self.get_abandoned_curves)
        self.runner = self.session.runner
        self.document = self.session.document
        self._connect_session()
        self._create_controls()
        self._create_actions()
        self.setFocusProxy(view)

        self.lesson_panel = LessonPanel()
        self.lesson_controller = LessonController(self)
        self._metrics_controller = MetricsController(
            self, self.session, self.lesson_panel, self.lesson_controller.homework
        )
        self.lesson_panel.visibility_changed.connect(lambda _: self._update_run_controls())

    def _connect_session(self) -> None:
        self.session.snapshot_ready.connect(self._on_snapshot)
        self.session.request_started.connect(lambda: self.show_status_message(""))
        self.document.replaced.connect(self._on_replaced)
        self.document.saved.connect(self._on_saved)
        self.document.error_reported.connect(self.show_status_message)
        self.runner.running_changed.connect(self._on_running_changed)
        self.runner.stuck_changed.connect(self._on_stuck_changed)
        self.runner.delayed.connect(self._on_delayed)
        self.runner.halted.connect(
            lambda reason: self.show_status_message(reason or self._status_message)
        )
        self.runner.failed.connect(self.show_error)

    def _create_controls(self) -> None:
        self.note = NotePanel()
        self.rewind_bar = RewindBar(self.document.undo_action)
        self.rewind_bar.seek_requested.connect(self.session.seek_moment)
        self.speed = SpeedControl()
        self.speed.changed.connect(lambda speed: setattr(self.runner, "speed", speed))
        self.steps_field = CountField(
            dataclasses.replace(STEPS, low=1, high=10**9), "How many steps Run for takes.", "1000"
        )
        self.steps_field.submitted.connect(self.run_steps)
        self.seed_field = CountField(
            SEED, f"{SEED.help} Type one, then press Enter or Restart.", max_digits=10
        )
        self.seed_field.submitted.connect(self.restart_run)

    def _create_actions(self) -> None:
        self.step_action = create_action(self, "&Step", self.step_once, "S F10", "Take one step.")
        self.run_action = create_action(self, "&Run", self.toggle_running, "R F5", "Run, or pause.")
        self.run_for_action = create_action(
            self,
            "Run &for",
            self.steps_field.submit_value,
            "Shift+R",
            "Run for this many steps, at the chosen speed, and then pause.",
        )
        self.params_action = create_action(
            self, "&Change params…", self.change_params, "Ctrl+P", "Change rewards and learning."
        )
        self.restart_action = create_action(
            self,
            "Res&tart",
            self.seed_field.submit_value,
            "Ctrl+R",
            "Begin again with the same seed.",
        )
        self.new_seed_action = create_action(
            self, self.NEW_SEED_TEXT, self.restart_with_new_seed, "Ctrl+N", self.NEW_SEED_TOOLTIP
        )
        self.clear_abandoned_action = create_action(
            self, "&Clear grey curves", self._clear_abandoned_curves
        )
        view = self.view
        self.zoom_actions = {
            "+": create_action(
                self, "Zoom &in", lambda: view.zoom_by(ZOOM_FACTOR), "Ctrl++ Ctrl+= +"
            ),
            "−": create_action(
                self, "Zoom &out", lambda: view.zoom_by(1 / ZOOM_FACTOR), "Ctrl+- -"
            ),
            "Fit": create_action(
                self, "&Fit to window", view.zoom_to_fit, "Ctrl+0", "Show all of it."
            ),
        }
        self.speed_actions = [
            create_action(self, "Faster", lambda: self.speed.shift_speed(1), "]"),
            create_action(self, "Slower", lambda: self.speed.shift_speed(-1), "["),
        ]
        # A subclass may add to these two lists in `__init__`. Each of the first gets a button and
        # a menu item, and is enabled with Run. Each of the second gets a button after Restart.
        self.extra_run_actions: list[QAction] = []
        self.extra_restart_actions: list[QAction] = []

    @property
    def run_actions(self) -> list[QAction]:
        return [self.step_action, self.run_action, self.run_for_action, *self.extra_run_actions]

    def on_attached(self, window: MainWindowBase) -> None:
        self._build_layout(self.create_body())
        builders = self.get_table_builders()
        self.table_actions = dict(zip(builders, self.create_table_exports(builders), strict=True))
        widgets = {**self.get_exportable_widgets(), **self.plots.plots_by_name}
        actions = create_image_export_actions(self, self.redraw_snapshot, widgets)
        self.image_actions = dict(zip(widgets, actions, strict=True))
        self._load_initial_model()

    # Required hooks.

    @classmethod
    def create_initial_model(cls) -> Model:
        """Return the model that a new window shows. Called in the worker thread."""
        raise NotImplementedError

    def take_snapshot(self, model: Model) -> Snapshot:
        """Copy from `model` everything that the UI draws. Called in the worker thread."""
        raise NotImplementedError

    def show_snapshot(self, snapshot: Any, timeline_status: TimelineStatus) -> None:
        """Update the view and `plots` from `snapshot`, and call `show_status`."""
        raise NotImplementedError

    # Optional hooks that are called in the worker thread.

    @classmethod
    def create_default_scenario(cls) -> Scenario[Any]:
        """Return the scenario that experiments start from until this page has been shown."""
        return cls.create_initial_model().scenario

    def warm_up_engine(self) -> None:
        """Compile the engine, or load it from the cache. Running is disabled until this returns."""
        self.create_initial_model().step()

    def advance_model(self, model: Model, steps: int) -> str | None:
        """Take at most `steps` steps. Return why the run must stop, or None if it can continue."""
        model.step(steps)
        return None

    def get_abandoned_curves(self, model: Model) -> object:
        """Return the curves to draw in grey if the run of `model` is rewound and then diverges.

        They come back to `show_snapshot` as `timeline_status.abandoned`.
        """
        return None

    # Optional hooks that are called in the UI thread.

    def is_engine_cached(self) -> bool:
        """Return False to show `COMPILING_MESSAGE` during `warm_up_engine`."""
        return True

    def get_form_sections(self, params: Any) -> Sequence[Sequence[FormSection]]:
        """Return the columns of Change params, if they depend on the class of `params`."""
        return self.SECTIONS

    def create_body(self) -> QWidget:
        """Lay out the view card, `note`, `lesson_panel` and `plots`."""
        view_row = create_row((self.create_view_card(self.note), 2), (self.create_lesson_card(), 1))
        PanelToggle(self, "Plots", self.plots)
        return create_splitter(
            f"{self.NOUN} view and plots",
            (create_panel(view_row), 470),
            (self.plots, 190),
            vertical=True,
        )

    def get_table_builders(self) -> TableBuilders:
        """Return the tables for File → Export. Their actions are stored in `table_actions`."""
        return {}

    def get_exportable_widgets(self) -> Mapping[str, QWidget]:
        """Return the images for File → Export, besides the plots. See also `image_actions`."""
        return {self.NOUN.title(): self.view}

    def create_presentation_widgets(self) -> tuple[list[QWidget], list[QWidget]]:
        """Return the view with the widgets above and below it, and any additional controls."""
        return [self.view], []

    def get_update_equation(self) -> UpdateEquation:
        """Return the worked update that presentation mode shows."""
        return UpdateEquation("", "")

    def reset_view(self, params: Any) -> None:
        """Restore the view options of a new window, for a new document with `params`."""
        for plot_index, chart_name in enumerate(list(self.plots.charts)[:3]):
            self.plots.select_chart(plot_index, chart_name)

    def prepare_lesson_view(self, lesson: Lesson) -> None:
        """Show the panels and the selection that `lesson` refers to."""
        for toggle in self.findChildren(PanelToggle):
            toggle.show_panel()

    def create_menus(self) -> Menus:
        save_scenario_action = create_action(
            self,
            "Save as s&cenario…",
            self.save_scenario,
            tooltip="Save how it starts, as text to hand out.",
        )
        metrics_action = create_action(
            self,
            "&Measures…",
            self.show_metrics,
            tooltip="List every measure of this run, as experiments and homework name them.",
        )
        return {
            "&File": [save_scenario_action],
            "Export": [*self.table_actions.values(), None, *self.image_actions.values()],
            f"&{self.NOUN.title()}": [
                *self.run_actions,
                *self.speed_actions,
                None,
                self.rewind_bar.back,
                self.rewind_bar.forward,
                self.document.undo_action,
                self.tools.toggle,
                None,
                self.params_action,
                self.restart_action,
                self.new_seed_action,
            ],
            "&View": [
                *self.zoom_actions.values(),
                None,
                self.clear_abandoned_action,
                self.note.toggle,
                metrics_action,
            ],
        }

    # Layout.

    def create_view_card(self, *header: LayoutItem) -> QFrame:
        """Create a card with `header`, the tools, the view, and the rewind and zoom controls."""
        zoom_buttons = [
            create_button(action, "flat", text) for text, action in self.zoom_actions.items()
        ]
        edit_button = create_button(self.tools.toggle, "flat")
        footer = create_row((self.rewind_bar, 1), 8, edit_button, *zoom_buttons, spacing=0)
        return create_card(
            create_column(*header, self.tools, (self.view, 1), footer, margin=3, spacing=0)
        )

    def create_lesson_card(self) -> QFrame:
        """Create a card for `lesson_panel` that is visible only during a lesson."""
        card = create_card(create_column(self.lesson_panel, margin=3))
        card.hide()
        self.lesson_panel.visibility_changed.connect(card.setVisible)
        return card

    def _build_layout(self, body: QWidget) -> None:
        run_button = create_button(self.run_action, "primary")
        step_button = create_button(self.step_action)
        run_button.setMinimumWidth(self.fontMetrics().horizontalAdvance("Pause") + 36)
        step_button.setMinimumWidth(run_button.minimumWidth() - 10)
        controls = WrappingRow(
            create_row(
                step_button,
                run_button,
                create_button(self.params_action),
                4,
                self.speed,
                create_button(self.run_for_action),
                self.steps_field,
                create_label("steps", "muted"),
                STRETCH,
            ),
            create_row(
                *map(create_button, self.extra_run_actions),
                STRETCH,
                create_button(self.restart_action),
                *map(create_button, self.extra_restart_actions),
                create_label("Seed", "muted"),
                self.seed_field,
            ),
        )
        scale_with_text(run_button, step_button, self.status, self.steps_field, self.seed_field)
        scale_with_text(*self.speed.findChildren(QLabel))
        self.status.setMinimumWidth(self.fontMetrics().horizontalAdvance("0" * 36))
        layout = create_column(
            controls,
            (body, 1),
            create_row(self.status, 12, (self.notice, 1), self.create_undo_button()),
        )
        layout.setContentsMargins(8, 2, 8, 4)
        self._main_panel = create_panel(layout)
        self.setLayout(create_column(self._main_panel))

    def start_presenting(self, leave_action: QAction, menu_actions: Sequence[QAction]) -> None:
        """Enter presentation mode. `menu_actions` keep their shortcuts while menus are hidden."""
        self.tools.set_editing(False)  # otherwise a click would paint
        self.tools.toggle.setEnabled(False)
        presentation = self.presentation_view = PresentationView(self)
        presentation.addActions(menu_actions)
        view_widgets, extra_controls = self.create_presentation_widgets()
        run_button = create_button(self.run_action, "primary")
        run_button.setMinimumWidth(90)  # wide enough for Pause too
        controls = (
            create_button(self.step_action),
            run_button,
            *extra_controls,
            STRETCH,
            create_button(leave_action),
        )
        presentation.build_layout(
            controls, [*view_widgets, self.rewind_bar], [self.status, self.speed], self.notice
        )
        self._main_panel.hide()
        cast(QLayout, self.layout()).addWidget(presentation)
        presentation.show()
        self.view.setFocus()
        self.runner.request_snapshot()

    def stop_presenting(self) -> None:
        if presentation := self.presentation_view:
            self.presentation_view = None
            presentation.restore_widgets()
            presentation.hide()
            presentation.deleteLater()
            self._main_panel.show()
            self.tools.toggle.setEnabled(True)
            self.view.setFocus()

    def set_manual_control(self, is_enabled: bool) -> None:
        for bar in self.findChildren(ManualControlBar):
            bar.toggle.setChecked(is_enabled)
            bar.setVisible(is_enabled)

    # Compiling.

    def _load_initial_model(self) -> None:
        """Show the first model as soon as it exists, and enable running after the warm-up."""

        def start_warm_up() -> None:
            self.runner.submit_job(self.warm_up_engine, lambda _: self._on_engine_ready())

        self._update_run_controls()
        self.view.show_toast("Starting…" if self.is_engine_cached() else COMPILING_MESSAGE)
        self.session.replace_model(self.create_initial_model)
        self.runner.call_after_jobs(start_warm_up)

    def _on_engine_ready(self) -> None:
        self.is_ready = True
        self._update_run_controls()
        self.view.show_toast("")
        self.runner.request_snapshot()

    def set_compiling(self, is_compiling: bool) -> None:
        """Show `COMPILE_NOTICE` over the view if a compilation after the warm-up is slow.

        The caller clears the toast afterwards.
        """
        self.is_compiling = is_compiling
        if is_compiling:
            self._compile_notice_timer.start()
        else:
            self._compile_notice_timer.stop()

    def compile_loop_once(self, key: Hashable, compile_loop: Callable[[Model], object]) -> None:
        """Call `compile_loop` in the worker, with a notice, if `key` has not been seen before."""

        def on_compiled(_: object) -> None:
            self.set_compiling(False)
            self.view.show_toast("")

        if key not in self._compiled_loop_keys:
            self._compiled_loop_keys.add(key)
            self.set_compiling(True)
            self.runner.submit_job(lambda: compile_loop(self.session.model), on_compiled)

    # Running.

    @property
    def can_run(self) -> bool:
        """Whether commands that take more than one step are allowed."""
        return self.is_ready and not self.lesson_controller.is_step_only

    def _update_run_controls(self) -> None:
        is_step_only = self.lesson_controller.is_step_only
        actions = [action for action in self.run_actions if action is not self.step_action]
        controls: list[QAction | QWidget] = [*actions, self.steps_field]
        for control in controls:
            tooltip = self._default_tooltips.setdefault(control, control.toolTip())
            control.setToolTip(
                format_tooltip(RUNNING_DISABLED_MESSAGE) if is_step_only else tooltip
            )
        for action in actions:
            action.setEnabled(self.can_run)
        self.step_action.setEnabled(self.is_ready)
        self.steps_field.setEnabled(not is_step_only)

    def step_once(self) -> None:
        self.session.step_once(
            self.advance_model, lambda reason: self.show_status_message(reason or "")
        )

    def toggle_running(self) -> None:
        if self.runner.is_running or self.runner.is_stuck:
            self.runner.pause_run()
        else:
            self.run_steps(math.inf)

    def run_steps(
        self, steps: float, stepper: Stepper[Model] | None = None, unthrottled: bool = False
    ) -> None:
        """Run `stepper`, by default `advance_model`, for at most `steps` steps."""
        if self.lesson_controller.is_step_only:
            self.show_status_message(RUNNING_DISABLED_MESSAGE)
        if self.can_run:
            self.session.start_run(stepper or self.advance_model, steps, unthrottled)

    def replay_run(self, steps: int) -> None:
        """Run unthrottled to step `steps`, which is the end of one of an experiment's runs."""
        if not self.is_ready:
            self.runner.call_after_jobs(lambda: self.replay_run(steps))
            return
        self.run_steps(steps, unthrottled=True)
        self.show_status_message(
            "This is that very run. Drag the timeline back, and press Run, to watch it."
        )

    def _on_running_changed(self, is_running: bool) -> None:
        self.run_action.setText("Pa&use" if is_running or self.runner.is_stuck else "&Run")

    def _on_stuck_changed(self, is_stuck: bool) -> None:
        self._on_running_changed(self.runner.is_running)
        if is_stuck:
            self.show_status_message(STUCK_MESSAGE)
        elif self._status_message == STUCK_MESSAGE:
            self.show_status_message("")

    def _on_delayed(self) -> None:
        if self.snapshot:  # the next snapshot overwrites the prefix
            self.status.setText(BUSY_PREFIX + self.status.text().removeprefix(BUSY_PREFIX))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space:  # a shortcut would intercept it from focused buttons
            self.toggle_running()
        else:
            super().keyPressEvent(event)

    # Opening, saving and restarting.

    @property
    def content(self) -> Model:
        return self.session.model

    def open_object(
        self, loaded: Any, file: FileVersion | None, is_unsaved: bool, on_done: Callback
    ) -> None:
        self.open_document(lambda: loaded, file, is_unsaved, on_done)

    def open_document(
        self,
        create_model: Callable[[], Model],
        file: FileVersion | None = None,
        is_unsaved: bool = False,
        on_done: Callback = lambda: None,
    ) -> None:
        """Open the result of `create_model` as a new document, which ends the current lesson."""
        self.session.replace_model(create_model, file, is_unsaved, on_done, is_new_document=True)

    def _on_replaced(self, is_restored: bool) -> None:
        if is_restored:
            self.show_status_message("The last run is back.")
        self.lesson_controller.on_document_replaced(is_restored)

    def save_scenario(self) -> None:
        def write_scenario(model: Model, path: str) -> None:
            model.scenario.save(path)

        self.export_content("Save as scenario", "Scenario (*.toml)", self.NOUN, write_scenario)

    def _on_saved(self, path: str) -> None:
        self.show_status_message(f"Saved {path}")
        if warning := self.session.timeline.save_warning:
            create_message_box(self, f"Saved {path}\n\n{warning}").open()

    def install_learners(self, learner_classes: Sequence[LearnerClass]) -> None:
        install_learners(self, self.session, learner_classes, self.show_status_message)

    def request_missing_learners(self) -> None:
        self.runner.submit_job(lambda: check_supplied(self.session.model.params.learner_classes))

    def restart_run(self, seed: int | None = None, params: Any = None) -> None:
        """Restart at step 0. A `seed` or `params` of None keeps the current value."""
        self.session.replace_model(
            lambda: self.session.model.restarted(params, seed), is_unsaved=params is not None
        )

    def restart_with_new_seed(self) -> None:
        self.restart_run(generate_seed())

    # Parameters.

    def change_params(self) -> None:
        if self.snapshot and not self.dialog:
            params = self.snapshot.params
            hint = self.HINT
            if params.learner_classes:
                hint = f"{hint} {CUSTOM_LEARNER_HINT}".strip()
            self.dialog = ParamsDialog(
                self,
                params,
                self.get_form_sections(params),
                self.set_params,
                hint,
                self.snapshot.map_contents,
            )
            self.dialog.finished.connect(lambda: setattr(self, "dialog", None))
        if self.dialog:
            self.dialog.show()
            self.dialog.activateWindow()

    def set_params(self, params: Any) -> None:
        """Apply `params` as an undoable edit, or restart if a changed field requires it."""
        assert self.snapshot
        if self.snapshot.params.list_restart_changes(params):
            self.restart_run(params=params)
        elif params != self.snapshot.params:
            self.session.edit_model(lambda model: setattr(model, "params", params))

    # Display.

    def show_metrics(self) -> None:
        self._metrics_controller.show_dialog()

    def show_status_message(self, text: str) -> None:
        """Show `text` in the status line until the user's next request."""
        self._status_message = text
        self.notice.color_name = "warning" if self._diagnostic else "text"
        self.notice.setText("  ".join(filter(None, (text, self._diagnostic))))

    def show_status(self, summary: str, diagnostic: str | None = None, unit: str = "Step") -> None:
        """Show the current step and `summary`, and `diagnostic` unless the lesson hides it."""
        status = self.timeline_status
        assert status
        text = f"{unit} {status.step:,}"
        if status.end > status.step:
            text += f" of {status.end:,}"
        text += f"  ·  {summary}"
        steps_left = self.runner.steps_left
        if 0 < steps_left < math.inf:
            text += f"  ·  {steps_left:,} to go"
        self.status.setText(text)
        self._diagnostic = "" if self.lesson_controller.is_diagnostic_hidden else diagnostic or ""
        self.show_status_message(self._status_message)

    def _on_snapshot(self, snapshot: Snapshot, status: TimelineStatus) -> None:
        previous_snapshot = self.snapshot
        previous_status = self.timeline_status
        self.snapshot = snapshot
        self.timeline_status = status

        is_same_seed = previous_snapshot and previous_snapshot.seed == snapshot.seed
        if not (is_same_seed and self.seed_field.isModified()):
            self.seed_field.show_value(snapshot.seed)
        has_other_params_class = previous_snapshot and (
            type(previous_snapshot.params) is not type(snapshot.params)
        )
        if self.dialog and has_other_params_class:
            self.dialog.reject()
        elif self.dialog:
            self.dialog.sync_values(snapshot.params, snapshot.map_contents)
        self.rewind_bar.show_status(status, self.session.is_seeking)
        self.clear_abandoned_action.setEnabled(status.abandoned is not None)
        self.note.show_note(snapshot.note, should_open=not self.lesson_panel.lesson)
        self.show_snapshot(snapshot, status)
        if self.presentation_view:
            self.presentation_view.equation_canvas.show_equation(self.get_update_equation())

        self._metrics_controller.refresh_table()
        if previous_status and status.step > previous_status.step:
            self.lesson_panel.lock_prediction()
        self.lesson_controller.homework.update_run_status(getattr(snapshot, "is_over", False))

    def redraw_snapshot(self) -> None:
        """Draw the last snapshot again, without waiting for the worker."""
        if self.timeline_status:
            self.show_snapshot(self.snapshot, self.timeline_status)
            self.plots.refresh_plots()

    def _clear_abandoned_curves(self) -> None:
        self.runner.submit_job(lambda: setattr(self.session.timeline, "abandoned_curves", None))
