"""The worker thread. Only it accesses a simulation, so the UI thread never blocks on one."""

import math
import queue
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from smarts.custom_learners.watchdog import CALL_TIMEOUT_SECONDS, Watchdog

BATCH_SECONDS = 0.012
FRAME_SECONDS = 1 / 45
SLOW_SECONDS = 0.6  # `delayed` is emitted once the worker has been busy for this long

# Takes at most the given number of steps. Returns why the run must stop, or None to continue.
type Advance = Callable[[int], str | None]


@dataclass(eq=False)
class ActiveRun:
    advance: Advance
    steps_left: float
    unthrottled: bool
    steps_due: float = 1.0  # at the selected speed
    last_time: float = 0.0
    batch_size: int = 1  # grows to what fits in BATCH_SECONDS


class Runner(QObject):
    """Runs jobs in order and batches of steps between them, and sends snapshots to the UI."""

    snapshot_ready = Signal(object)
    running_changed = Signal(bool)
    stuck_changed = Signal(bool)
    delayed = Signal()  # in effect until the next snapshot
    halted = Signal(str)
    failed = Signal(Exception)
    _callback_posted = Signal(object)

    def __init__(self, take_snapshot: Callable[[], object | None], parent: QObject) -> None:
        super().__init__(parent)
        self.speed = 30.0  # steps per second, or infinity
        self.is_closing = False
        self._take_snapshot = take_snapshot
        self._run: ActiveRun | None = None
        self._is_snapshot_stale = False
        self._snapshot_time = self._snapshot_seconds = 0.0
        self._is_snapshot_shown = True
        self._pending_job_count = 0
        self._busy_since = math.inf
        self._jobs: queue.SimpleQueue[Callable[[], object] | None] = queue.SimpleQueue()
        self._callback_posted.connect(self._invoke_callback, Qt.ConnectionType.QueuedConnection)
        self._thread = threading.Thread(
            target=self._run_worker_loop, name="smarts-runner", daemon=True
        )
        self._thread.start()
        self.is_stuck = False  # in one call to a custom learner
        self._interrupt_request_count = 0  # each lasts until the jobs queued before it finish
        self._watchdog = Watchdog(self._thread.ident or 0)
        self._poll_timer = QTimer(self, interval=200)
        self._poll_timer.timeout.connect(self._poll_worker)
        self._poll_timer.start()

    # Called in the UI thread.

    @property
    def is_running(self) -> bool:
        return self._run is not None

    @property
    def steps_left(self) -> float:
        run = self._run
        return run.steps_left if run else math.inf

    @property
    def is_dropping_frames(self) -> bool:
        """Whether snapshots arrive too fast for every widget to be updated from each."""
        return bool(self._run and (self._run.unthrottled or self.speed > 10))

    @property
    def is_caught_up(self) -> bool:
        return not self._pending_job_count

    @property
    def is_idle(self) -> bool:
        """Whether no run or job is pending, and the UI has shown the latest snapshot."""
        return (
            not (self.is_running or self._pending_job_count or self._is_snapshot_stale)
            and self._is_snapshot_shown
        )

    def submit_job(
        self, job: Callable[[], Any], on_done: Callable[[Any], object] | None = None
    ) -> None:
        """Queue `job` for the worker. If it succeeds, call `on_done(result)` in the UI thread."""

        def run_job() -> None:
            try:
                result = job()
                if on_done:
                    self._callback_posted.emit(lambda: on_done(result))
            finally:
                self._is_snapshot_stale = True
                self._callback_posted.emit(self._finish_job)

        self._pending_job_count += 1
        self._jobs.put(run_job)

    def call_after_jobs(self, callback: Callable[[], object]) -> None:
        """Call `callback` in the UI thread after the jobs that are already queued."""
        self.submit_job(lambda: None, lambda _: callback())

    def request_snapshot(self) -> None:
        """Queue an empty job, since every job is followed by a snapshot."""
        self.submit_job(lambda: None)

    def start(self, advance: Advance, steps: float = math.inf, unthrottled: bool = False) -> None:
        self._run = ActiveRun(advance, steps, unthrottled)
        self._jobs.put(None)
        self.running_changed.emit(True)

    def pause_run(self) -> None:
        """Stop the run, and interrupt a custom learner's call if it exceeds the timeout."""

        def clear_interrupt_request() -> None:
            self._interrupt_request_count -= 1

        if self._run or self.is_stuck or self._pending_job_count:
            self._interrupt_request_count += 1
            self.call_after_jobs(clear_interrupt_request)
        if self._run:
            self._run = None
            self.running_changed.emit(False)

    def _poll_worker(self) -> None:
        if time.perf_counter() - self._busy_since > SLOW_SECONDS:
            self.delayed.emit()
        is_stuck = not self.is_idle and self._watchdog.is_stuck()
        if is_stuck != self.is_stuck:
            self.is_stuck = is_stuck
            self.stuck_changed.emit(is_stuck)
        if is_stuck and self._interrupt_request_count:
            self._watchdog.interrupt_if_stuck()

    @property
    def is_uninterruptible(self) -> bool:
        """Whether a custom learner is blocked where it cannot be interrupted, as in `input()`."""
        return self._watchdog.measure_call_seconds() > 2 * CALL_TIMEOUT_SECONDS

    def stop_worker(self, timeout_seconds: float = 1.0) -> bool:
        """Stop the thread, and return whether it stopped within `timeout_seconds`."""
        self.is_closing = True
        self._jobs.put(None)
        self._watchdog.interrupt_if_stuck()
        self._thread.join(timeout_seconds)
        return not self._thread.is_alive()

    def _invoke_callback(self, callback: Callable[[], object]) -> None:
        if not self.is_closing:
            callback()

    def _finish_job(self) -> None:
        self._pending_job_count -= 1
        if self.is_stuck:
            self._poll_worker()

    def _finish_run(self, run: ActiveRun, reason: str) -> None:
        if run is self._run:
            self.pause_run()
            self.halted.emit(reason)

    def _deliver_snapshot(self, snapshot: object) -> None:
        try:
            self.snapshot_ready.emit(snapshot)
        finally:
            self._is_snapshot_shown = True
            self._jobs.put(None)

    # Called in the worker thread.

    def post_to_ui(self, callback: Callable[[], object]) -> None:
        self._callback_posted.emit(callback)

    def _run_worker_loop(self) -> None:
        wait_seconds = None
        while not self.is_closing:
            try:
                job = self._jobs.get(timeout=wait_seconds)
            except queue.Empty:
                job = None
            self._busy_since = time.perf_counter()
            try:
                if job:
                    job()
                wait_seconds = self._run_due_steps()
                wait_seconds = min(wait_seconds, self._send_snapshot(is_behind=not wait_seconds))
                wait_seconds = None if wait_seconds == math.inf else wait_seconds
            except Exception as error:
                self._callback_posted.emit(lambda error=error: self.failed.emit(error))
                wait_seconds = 0.0
            self._busy_since = math.inf

    def _run_due_steps(self) -> float:
        """Run one batch of the steps that are due, and return the seconds until the next."""
        run = self._run
        now = time.perf_counter()
        if not run or run.steps_left <= 0:
            return math.inf
        if not self._jobs.empty():
            return 0.0
        speed = math.inf if run.unthrottled else self.speed
        elapsed_seconds = now - run.last_time if run.last_time else 0.0
        run.last_time = now
        run.steps_due = (
            min(run.steps_due + elapsed_seconds * speed, 1 + speed / 10)
            if speed < math.inf
            else math.inf
        )
        if steps := int(min(run.steps_due, run.steps_left, run.batch_size)):
            self._is_snapshot_stale = True
            reason: str | None = ""  # an exception from `advance` also ends the run
            try:
                reason = run.advance(steps)
            finally:
                run.steps_due -= steps
                run.steps_left = run.steps_left - steps if reason is None else 0
                if run.steps_left <= 0:
                    self._callback_posted.emit(lambda: self._finish_run(run, reason or ""))
            ideal_batch_size = steps * BATCH_SECONDS / max(time.perf_counter() - now, 1e-6)
            run.batch_size = max(1, int(min(ideal_batch_size, 4 * run.batch_size)))
        return 0.0 if run.steps_due >= 1 else min(max((1 - run.steps_due) / speed, 0.008), 0.05)

    def _send_snapshot(self, is_behind: bool) -> float:
        """Send a snapshot if one is due and the UI is ready. Return the seconds until a retry."""
        if not (self._is_snapshot_stale and self._is_snapshot_shown):
            return math.inf
        interval = FRAME_SECONDS
        if is_behind and self._snapshot_seconds > 2 * FRAME_SECONDS:
            # Slow snapshots must leave time for stepping.
            interval = self._snapshot_seconds + min(self._snapshot_seconds, 0.25)
        elif is_behind:  # a snapshot that is nearly due would otherwise wait for a whole batch
            interval -= BATCH_SECONDS / 3
        seconds_until_due = self._snapshot_time + interval - time.perf_counter()
        if seconds_until_due > 0:
            return seconds_until_due
        self._snapshot_time = time.perf_counter()
        try:
            snapshot = self._take_snapshot()
            if snapshot is not None:
                self._is_snapshot_shown = False
                self._busy_since = math.inf
                self._callback_posted.emit(lambda: self._deliver_snapshot(snapshot))
        finally:
            self._is_snapshot_stale = False
            self._snapshot_seconds = time.perf_counter() - self._snapshot_time
        return math.inf
