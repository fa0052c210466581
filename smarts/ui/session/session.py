"""One open simulation, with its worker, timeline and document. It has no widgets of its own."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from smarts.custom_learners.adapter_pool import describe_omitted_state
from smarts.custom_learners.errors import LearnerError
from smarts.lessons.progress import LessonProgress
from smarts.simulation.base import Simulation
from smarts.simulation.timeline import Moment, Timeline
from smarts.ui.session.document import Document, FileVersion
from smarts.ui.session.rewind import TimelineStatus
from smarts.ui.session.runner import Runner
from smarts.ui.widgets.commands import ask_question

# Takes at most the given number of steps. Returns why the run must stop, or None to continue.
type Stepper[Model] = Callable[[Model, int], str | None]


class SavableTimeline[Model: Simulation[Any, Any]](Timeline[Model]):
    """A timeline that implements `Savable`."""

    save_warning = ""
    lesson_progress: LessonProgress | None = None  # assigned by the UI thread
    document_key: object = None  # shared with its restarts and branches

    @property
    def _has_later_steps(self) -> bool:
        """Whether the run is rewound by steps. Undone edits alone are not worth saving."""
        return self.model.steps < self.end

    @property
    def version(self) -> object:
        latest = self.moment_at(self.end) if self._has_later_steps else self.now
        # Before the first step, progress in a lesson does not count as an unsaved change.
        return self.forks, latest, self.lesson_progress if self.end else None

    @property
    def title(self) -> str:
        return f"{type(self.model).__name__}, seed {self.model.seed}, step {self.end:,}"

    def save(self, path: Path) -> bool:
        self.save_warning = describe_omitted_state(
            self.model.write_file(path, self.lesson_progress)
        )
        return not self._has_later_steps

    def save_latest(self, path: Path) -> None:
        """Write an autosave or a backup to `path`.

        Those are offered to the next user of this login, so they omit a student's name and answers,
        which the `AnswerStore` keeps.
        """
        progress = self.lesson_progress
        if progress and progress.student:
            progress = None
        model = self.latest if self._has_later_steps else self.model
        model.write_file(path, progress)


class Session[Model: Simulation[Any, Any]](QObject):
    """Only the worker thread accesses the model. The UI thread gets snapshots copied from it."""

    snapshot_ready = Signal(object, TimelineStatus)
    request_started = Signal()  # a user request makes the last status message obsolete

    def __init__(
        self,
        owner: QWidget,
        noun: str,
        take_snapshot: Callable[[Model], Any],
        get_abandoned_curves: Callable[[Model], Any],
    ) -> None:
        super().__init__(owner)
        self.is_seeking = False
        # Step, Run and Back act on this timeline while it is set. It is never saved.
        self.secondary_timeline: Timeline[Any] | None = None
        # At the start of the secondary timeline, Back undoes primary edits beyond this count.
        self.edit_count_before_secondary = 0
        self._owner = owner
        self._take_model_snapshot = take_snapshot
        self._get_abandoned_curves = get_abandoned_curves
        self._request_id = 0  # increases with each request, to cancel outdated seeks
        self.primary_status: TimelineStatus | None = None  # as of the last snapshot
        self.runner = Runner(self._take_snapshot, self)
        self.document: Document[SavableTimeline[Model]] = Document(
            owner, noun, self.runner, self._ask_step_to_save
        )
        self.runner.snapshot_ready.connect(self._on_snapshot)
        self.runner.failed.connect(lambda _: setattr(self, "is_seeking", False))
        self.document.undo_action.triggered.connect(lambda: self._begin_request())

    @property
    def timeline(self) -> SavableTimeline[Model]:
        assert self.document.state
        return self.document.state.content

    @property
    def model(self) -> Model:
        return self.timeline.model

    @property
    def _active_timeline(self) -> Timeline[Any]:
        return self.secondary_timeline or self.timeline

    @property
    def _should_undo_primary_edit(self) -> bool:
        """Whether the secondary timeline is at its start, with primary edits left to undo."""
        secondary = self.secondary_timeline
        return bool(
            secondary
            and secondary.now == secondary.start
            and self.timeline.now.edit_count > self.edit_count_before_secondary
        )

    def _take_snapshot(self) -> tuple[Any, TimelineStatus, TimelineStatus] | None:
        timeline = self.document.poll_content()
        if not timeline:
            return None
        snapshot = self._query_model(timeline.model, self._take_model_snapshot)
        status = TimelineStatus.from_timeline(self._active_timeline)
        return (
            snapshot,
            status._replace(can_go_back=status.can_go_back or self._should_undo_primary_edit),
            TimelineStatus.from_timeline(timeline),
        )

    def _query_model(self, model: Model, query: Callable[[Model], Any]) -> Any:
        """Return `query(model)`. If a custom learner raises, report that, and query without it."""
        adapter_pool = model.adapter_pool
        if not adapter_pool:
            return query(model)
        adapter_pool.skips_failed_queries = True
        try:
            return query(model)
        except LearnerError as error:
            self.runner.post_to_ui(self.runner.pause_run)
            self.runner.post_to_ui(partial(self.runner.failed.emit, error))
            adapter_pool.has_failed = True
            return query(model)
        finally:
            adapter_pool.skips_failed_queries = False

    def _on_snapshot(self, message: tuple[Any, TimelineStatus, TimelineStatus]) -> None:
        snapshot, active_status, self.primary_status = message
        self.snapshot_ready.emit(snapshot, active_status)

    def _ask_step_to_save(self, save: Callable[[], object]) -> None:
        status = self.primary_status
        if not status or status.step >= status.end:
            save()
            return
        self.runner.pause_run()
        ask_question(
            self._owner,
            f"You have gone back to step {status.step:,}, "
            f"and the run goes on to step {status.end:,}. "
            "The file will have nothing that came after the step that you save.",
            {
                f"Save the &latest, {status.end:,}": lambda: self.seek_moment(
                    lambda timeline: timeline.moment_at(timeline.end), save, use_primary=True
                ),
                "Save &this step": save,
                "Cancel": None,
            },
        )

    def _begin_request(self) -> int:
        self._request_id += 1
        self.is_seeking = False
        self.request_started.emit()
        return self._request_id

    def replace_model(
        self,
        create_model: Callable[[], Model],
        file: FileVersion | None = None,
        is_unsaved: bool = False,
        on_done: Callable[[], object] = lambda: None,
        is_new_document: bool = False,
    ) -> None:
        """Replace the model with the result of `create_model`, or keep it if that raises.

        The current lesson continues unless `is_new_document`.
        """
        self._begin_request()
        self.document.replace_content(
            lambda: self._create_timeline(create_model(), is_new_document),
            file,
            is_unsaved,
            on_done,
        )

    def _create_timeline(
        self, model: Model, is_new_document: bool = False
    ) -> SavableTimeline[Model]:
        timeline = SavableTimeline(model, self._on_branch_abandoned)
        if is_new_document or not self.document.state:
            timeline.document_key = object()
            timeline.lesson_progress = model.lesson_progress
        else:
            timeline.document_key = self.timeline.document_key
            timeline.lesson_progress = self.timeline.lesson_progress
        return timeline

    def _on_branch_abandoned(self, model: Model) -> Any:
        self.document.back_up_branch(self._create_timeline(model))
        return self._query_model(model, self._get_abandoned_curves)

    def start_run(self, stepper: Stepper[Model], steps: float, unthrottled: bool = False) -> None:
        self._begin_request()
        self.runner.start(
            lambda max_steps: self._active_timeline.advance(
                lambda model: stepper(model, max_steps)
            ),
            steps,
            unthrottled,
        )

    def step_once(self, stepper: Stepper[Model], on_done: Callable[[str | None], object]) -> None:
        """Queue one step. Unlike runs of one step, repeated requests do not replace each other."""
        self.runner.pause_run()
        self._begin_request()
        self.runner.submit_job(
            lambda: self._active_timeline.advance(lambda model: stepper(model, 1)), on_done
        )

    def edit_model(
        self,
        change: Callable[[Model], Any],
        on_done: Callable[[Any], object] | None = None,
        should_merge: Callable[[], bool] = bool,
        nbytes: int = 0,
    ) -> None:
        """Apply `change` as an undoable edit. It is replayed, so must depend only on the model."""
        self._begin_request()
        self.runner.submit_job(lambda: self.timeline.edit(change, should_merge(), nbytes), on_done)

    def create_merge_predicate(self) -> Callable[[], bool]:
        """Return a `should_merge` for the edits of one stroke, so that they are undone together."""
        initial_edit_count: int | None = None

        def should_merge() -> bool:
            nonlocal initial_edit_count
            edit_count = self.timeline.now.edit_count
            if initial_edit_count is None:
                initial_edit_count = edit_count
            return edit_count > initial_edit_count

        return should_merge

    def seek_moment(
        self,
        get_target: Callable[[Timeline[Model]], Moment],
        on_done: Callable[[], object] = lambda: None,
        use_primary: bool = False,
    ) -> None:
        """Seek to `get_target(timeline)` in slices, which show progress and can be superseded.

        With `use_primary`, seek in the model's run even if there is a secondary timeline.
        """
        self.runner.pause_run()
        request_id = self._begin_request()
        self.is_seeking = True
        is_relative = get_target in (Timeline.get_previous_moment, Timeline.get_next_moment)

        def seek_slice(moment: Moment | None) -> Moment | None:
            nonlocal use_primary
            if request_id != self._request_id and not (is_relative and moment is None):
                return None
            use_primary |= (
                moment is None
                and get_target is Timeline.get_previous_moment
                and self._should_undo_primary_edit
            )
            timeline = self.timeline if use_primary else self._active_timeline
            moment = get_target(timeline) if moment is None else moment
            return None if timeline.go_to(moment, seconds=0.3) else moment

        def on_slice_done(moment: Moment | None) -> None:
            if request_id == self._request_id and moment is not None:
                self.runner.submit_job(lambda: seek_slice(moment), on_slice_done)
            elif request_id == self._request_id:
                self.is_seeking = False
                self.runner.request_snapshot()
                on_done()

        self.runner.submit_job(lambda: seek_slice(None), on_slice_done)
