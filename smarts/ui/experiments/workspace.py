"""The Experiments page: define an experiment, run it on every core, and view the results."""

import math
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QProgressBar

from smarts.custom_learners.loader import check_supplied
from smarts.errors import InputError
from smarts.experiments.experiment import Experiment
from smarts.experiments.presets import PRESET_EXPERIMENTS
from smarts.experiments.results import Results
from smarts.experiments.scheduler import RunScheduler
from smarts.experiments.sweep import resolve_scenario
from smarts.params.learner_class_field import LearnerClass, MissingLearner
from smarts.simulation.base import Simulation
from smarts.simulation.scenario import Scenario
from smarts.ui.experiments.form import ExperimentForm
from smarts.ui.experiments.results_view import ResultsView
from smarts.ui.experiments.snapshot import ResultsSnapshot
from smarts.ui.plots.image_export import create_image_export_actions
from smarts.ui.session.document import Document, FileVersion
from smarts.ui.session.runner import Runner
from smarts.ui.session.tab import MainWindowBase, Menus, Page
from smarts.ui.session.workspace import Workspace
from smarts.ui.widgets.basic import ComboBox, ElidedLabel, create_label, set_accessibility
from smarts.ui.widgets.commands import Callback, create_action, create_button
from smarts.ui.widgets.file_dialogs import show_open_dialog
from smarts.ui.widgets.layout import (
    STRETCH,
    LayoutItem,
    VerticalScrollArea,
    create_card,
    create_column,
    create_row,
    create_splitter,
)
from smarts.ui.widgets.panels import PanelToggle
from smarts.ui.widgets.text_size import scale_with_text

COMPILING_MESSAGE = "Compiling the engine… This takes a few seconds, and only the first time."


class SavableResults(NamedTuple):
    results: Results

    @property
    def version(self) -> int:
        return int(self.results.done.sum())

    @property
    def title(self) -> str:
        return f"Experiment, seed {self.results.experiment.seed}, {self.version:,} runs"

    def save(self, path: Path) -> bool:
        self.save_latest(path)
        return True

    def save_latest(self, path: Path) -> None:
        self.results.save(path)


class ExperimentWorkspace(Page):
    def __init__(self) -> None:
        super().__init__()
        self._scheduler: RunScheduler | None = None  # used by the worker thread
        self._metric_name = ""
        self._progress_text = ""
        self.runner = Runner(self._take_snapshot, self)
        self.runner.snapshot_ready.connect(self._show_snapshot)
        self.runner.running_changed.connect(self._on_running_changed)
        self.runner.failed.connect(self.show_error)
        self.document: Document[SavableResults] = Document(self, "experiment", self.runner)
        self.document.undo_action.setText("Bring back the &last experiment")
        self.document.replaced.connect(self._on_replaced)
        self.status = ElidedLabel()
        # Fires only if the runs are slow to start.
        self._compile_notice_timer = QTimer(self, singleShot=True, interval=800)
        self._compile_notice_timer.timeout.connect(lambda: self.status.setText(COMPILING_MESSAGE))
        self.document.saved.connect(lambda path: self.status.setText(f"Saved {path}"))
        self.document.error_reported.connect(self.status.setText)

        self.source = set_accessibility(
            ComboBox(), "Start from", "Every run begins as this does, newborn."
        )
        self._source_classes: dict[str, type[Workspace[Any]]] = {}  # by tab title
        self.source.activated.connect(self._on_source_selected)
        self._loaded_scenario: Scenario[Any] | None = None
        self._summary = create_label(role="muted", wrap=True)
        self.form = ExperimentForm()
        self.results_view = ResultsView()
        self.error_label = create_label(role="error", wrap=True)
        self.runner.halted.connect(self.error_label.setText)
        self.run_action = create_action(
            self, "&Run experiment", self.toggle_running, "F5 Ctrl+Return", "Run, or cancel."
        )
        self.resume_action = create_action(
            self, "&Finish it", self._start_runs, tooltip="Do the runs that are missing."
        )
        self.progress = set_accessibility(QProgressBar(textVisible=False), "Progress")
        self.results_view.metric_selected.connect(self._on_metric_selected)
        self.results_view.run_selected.connect(self.open_run)

    def on_attached(self, window: MainWindowBase) -> None:
        """List every simulation workspace of `window` as a source, followed by the presets."""
        for spec in window.workspaces:
            if issubclass(spec.page_class, Workspace):
                self._source_classes[spec.title] = spec.page_class
                self.source.addItem(f"The current {spec.page_class.NOUN}", spec.title)
        self.source.addItems(list(PRESET_EXPERIMENTS))
        self._build_layout()

    def _build_layout(self) -> None:
        open_action = create_action(
            self,
            "File…",
            lambda: show_open_dialog(
                self, "Start from", "Scenarios (*.toml *.smarts *.txt)", self._open_source_file
            ),
            tooltip="Start from a scenario, a maze or a saved world.",
        )
        source_items: list[LayoutItem] = [
            create_label("Start from", "heading"),
            create_row((self.source, 1), create_button(open_action, "small")),
            self._summary,
        ]
        area = VerticalScrollArea(create_column(*source_items, 6, self.form, STRETCH, margin=2))
        area.setMinimumWidth(self.fontMetrics().horizontalAdvance("0" * 38))
        scale_with_text(area)
        self._resume_button = create_button(self.resume_action)
        self._resume_button.hide()
        buttons = create_row(
            (create_button(self.run_action, "primary"), 1), self._resume_button, STRETCH
        )
        setup_card = create_card(
            create_column((area, 1), self.error_label, buttons, self.progress, margin=8)
        )
        PanelToggle(self, "Set-up", setup_card)
        layout = create_column(
            (create_splitter("experiments", (setup_card, 310), (self.results_view, 1035)), 1),
            create_row((self.status, 1), self.create_undo_button()),
        )
        layout.setContentsMargins(8, 2, 8, 4)
        self.setLayout(layout)
        self.setFocusProxy(self.source)

    def create_menus(self) -> Menus:
        view = self.results_view
        image_actions = create_image_export_actions(
            self, view.refresh_view, {"Curves": view.curves, "Outcomes": view.outcome_card}
        )
        table_actions = self.create_table_exports(
            {"Runs": Results.build_run_table, "Mean curves": Results.build_curve_table}
        )
        self._result_actions = [
            *table_actions,
            *image_actions,
            self.document.save_action,
            self.document.save_as_action,
        ]
        for action in (*self._result_actions, self.resume_action):
            action.setEnabled(False)
        return {
            "&File": [],
            "Export": [*table_actions, None, *image_actions],
            "&Experiment": [self.run_action, self.resume_action, self.document.undo_action],
        }

    @property
    def content(self) -> Results | None:
        state = self.document.state
        return state.content.results if state else None

    def show_status_message(self, text: str) -> None:
        self.status.setText(text)

    # The source scenario.

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self._load_source_scenario()

    def _on_source_selected(self) -> None:
        self._load_source_scenario()
        if create_preset := PRESET_EXPERIMENTS.get(self.source.currentText()):
            self.form.show_experiment(create_preset())

    def _load_source_scenario(self) -> None:
        name = self.source.currentData()

        def on_loaded(scenario: Scenario[Any]) -> None:
            if self.source.currentData() == name:  # a file may have been opened meanwhile
                self._set_scenario(scenario)

        if create_preset := PRESET_EXPERIMENTS.get(self.source.currentText()):
            on_loaded(create_preset().scenario)
        elif name not in self._source_classes:
            assert self._loaded_scenario
            on_loaded(self._loaded_scenario)
        elif workspace := self.main_window.pages.get(name):
            workspace.runner.submit_job(lambda: workspace.content.scenario, on_loaded)
        else:
            self.runner.submit_job(self._source_classes[name].create_default_scenario, on_loaded)

    def _open_source_file(self, path: str) -> None:
        self.runner.submit_job(
            lambda: resolve_scenario(path), partial(self._set_custom_source, Path(path).name)
        )

    def _set_custom_source(self, title: str, scenario: Scenario[Any]) -> None:
        self._loaded_scenario = scenario
        index = len(self._source_classes) + len(PRESET_EXPERIMENTS)
        self.source.removeItem(index)
        self.source.addItem(title)
        self.source.setCurrentIndex(index)
        self._set_scenario(scenario)

    def install_learners(self, learner_classes: Sequence[LearnerClass]) -> None:
        def bind_learners() -> Any:
            experiment = self.content and self.content.experiment
            if experiment and any(
                issubclass(learner_class, MissingLearner)
                for learner_class in experiment.learner_classes
            ):
                experiment.bind_learners(learner_classes)
                check_supplied(experiment.learner_classes)
                return experiment.scenario
            return self.form.scenario.bind_learners(learner_classes, keep_built_in=True)

        def on_bound(scenario: Scenario[Any]) -> None:
            self.form.learner_classes = [*self.form.learner_classes, *learner_classes]
            self._set_custom_source(f"With {learner_classes[-1].__name__}", scenario)
            self.show_status_message(f"Loaded {learner_classes[-1].__name__}.")

        if self.form.scenario is None:  # another workspace's worker has not returned it yet
            QTimer.singleShot(50, self, lambda: self.install_learners(learner_classes))
        else:
            self.runner.submit_job(bind_learners, on_bound)

    def request_missing_learners(self) -> None:
        self.runner.submit_job(
            lambda: check_supplied(self.content.experiment.learner_classes if self.content else ())
        )

    def _set_scenario(self, scenario: Scenario[Any]) -> None:
        self._summary.setText(scenario.summary)
        self.form.set_scenario(scenario)

    # Running.

    def toggle_running(self) -> None:
        if self.runner.is_running or self.runner.is_stuck:
            self.runner.pause_run()
            return

        def validate_experiment() -> Experiment | InputError:
            try:
                experiment = create_experiment()
            except InputError as error:
                return error
            check_supplied(experiment.learner_classes)
            return experiment

        def on_validated(experiment: Experiment | InputError) -> None:
            self.error_label.setText(str(experiment) if isinstance(experiment, InputError) else "")
            if isinstance(experiment, Experiment):
                self.document.replace_content(
                    lambda: SavableResults(Results(experiment)), on_done=self._start_runs
                )

        try:
            create_experiment = self.form.create_experiment_factory()
            self.runner.submit_job(validate_experiment, on_validated)
        except InputError as error:
            on_validated(error)

    def _start_runs(self) -> None:
        def collect_results(_: int) -> str | None:
            assert self.content
            self._scheduler = self._scheduler or RunScheduler(self.content)
            self._scheduler.collect_results(0.2)
            self.runner.post_to_ui(self._on_runs_started)
            return self._scheduler.error_message if self._scheduler.is_finished else None

        self.error_label.clear()
        self._compile_notice_timer.start()
        self.runner.start(collect_results, math.inf, unthrottled=True)

    def _on_runs_started(self) -> None:
        self._compile_notice_timer.stop()
        if self.status.text() == COMPILING_MESSAGE:
            self.status.setText(self._progress_text)

    def _on_running_changed(self, is_running: bool) -> None:
        self.run_action.setText("&Cancel" if is_running else "&Run experiment")
        if not is_running:
            self._compile_notice_timer.stop()
            self.runner.submit_job(self._close_scheduler)

    def _close_scheduler(self) -> None:
        scheduler = self._scheduler
        self._scheduler = None
        if scheduler:
            previous_message = scheduler.error_message
            scheduler.close()
            if scheduler.error_message != previous_message:  # Cancel interrupted an infinite loop
                self.runner.post_to_ui(partial(self.error_label.setText, scheduler.error_message))

    def on_deactivated(self) -> None:
        """Keep the experiment running in the background."""

    def shut_down(self) -> bool:
        if scheduler := self._scheduler:
            scheduler.cancel()
        if is_stopped := super().shut_down():
            self._close_scheduler()
        return is_stopped

    # Results.

    def _take_snapshot(self) -> ResultsSnapshot | None:
        content = self.document.poll_content()
        return (
            ResultsSnapshot.from_results(content.results, self._metric_name, self._scheduler)
            if content
            else None
        )

    def _on_metric_selected(self) -> None:
        self._metric_name = self.results_view.metric_box.currentData()
        self.runner.request_snapshot()

    def _show_snapshot(self, snapshot: ResultsSnapshot) -> None:
        previous_snapshot = self.results_view.snapshot
        done_count = len(snapshot.runs)
        total_count = len(snapshot.experiment)
        self.results_view.show_snapshot(snapshot)
        self.progress.setRange(0, total_count)
        self.progress.setValue(done_count)
        for action in self._result_actions:
            action.setEnabled(True)
        is_unfinished = done_count < total_count and not self.runner.is_running
        self.resume_action.setEnabled(is_unfinished)
        self._resume_button.setVisible(is_unfinished)
        if self.runner.is_running:
            state_text = (
                "starting…"
                if snapshot.seconds_left is None
                else f"about {_format_duration(snapshot.seconds_left)} left"
            )
        else:
            state_text = "stopped; the finished runs are kept" if is_unfinished else "done"
            if snapshot.diagnosis:
                state_text += f"  ·  {snapshot.diagnosis}"
        progress_text = f"{done_count:,} of {total_count:,} runs  ·  {state_text}"
        # Setting unchanged text would overwrite a "Saved" message.
        if progress_text != self._progress_text or not (
            previous_snapshot and previous_snapshot.results is snapshot.results
        ):
            self._progress_text = progress_text
            self.status.setText(progress_text)

    def open_run(self, run_index: int) -> None:
        if snapshot := self.results_view.snapshot:
            replay = partial(
                self._replay_run, snapshot.experiment, snapshot.results.get_step_count(run_index)
            )
            self.runner.submit_job(lambda: snapshot.experiment.start(run_index), replay)

    def _replay_run(self, experiment: Experiment, steps: int, model: Simulation[Any, Any]) -> None:
        """Open `model` and run it unthrottled for `steps` steps, so that it can be rewound."""
        if self.source.currentIndex() < len(self._source_classes):
            # The run is about to become the current model, which must not change the source.
            self._set_custom_source("This experiment's start", experiment.scenario)

        def start_replay() -> None:
            workspace = window.pages[window.find_workspace(model.KIND).title]
            assert isinstance(workspace, Workspace)
            if workspace.isVisible():  # the user may have switched pages meanwhile
                workspace.replay_run(steps)

        window = self.main_window
        window.open_object(model, None, on_done=start_replay)

    def open_object(
        self, loaded: Results, file: FileVersion | None, is_unsaved: bool, on_done: Callback
    ) -> None:
        def on_replaced() -> None:
            self._show_definition()
            on_done()

        self.document.replace_content(lambda: SavableResults(loaded), file, is_unsaved, on_replaced)

    def _on_replaced(self, is_restored: bool) -> None:
        if is_restored:
            self._show_definition()

    def _show_definition(self) -> None:
        if results := self.content:
            title = self.document.path.name if self.document.path else "This experiment's start"
            self._set_custom_source(title, results.experiment.scenario)
            self.form.show_experiment(results.experiment)


def _format_duration(seconds: float) -> str:
    if seconds < 90:
        return f"{math.ceil(seconds)} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} hours"
