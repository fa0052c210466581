"""Interrupting a learner's infinite loop from another thread, with no cost to each call."""

import ctypes
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import CodeType, FrameType
from typing import Any

from smarts.custom_learners.errors import Interrupted, is_smarts_frame

CALL_TIMEOUT_SECONDS = 2.0  # for one call, enforced only once a stop is requested
_CALLERS: set[CodeType] = set()


def mark_learner_caller[Function: Callable[..., Any]](function: Function) -> Function:
    """Register `function` as one that handles `Interrupted` from the learner code it calls."""
    _CALLERS.add(function.__code__)
    return function


class Watchdog:
    """Samples the stack of one thread on demand."""

    def __init__(self, thread_id: int) -> None:
        self._thread_id = thread_id
        self._call_start_time = 0.0
        self._call_frame: FrameType | None = None

    def measure_call_seconds(self) -> float:
        """Return how long the thread has been observed in the same call to learner code."""
        frame = sys._current_frames().get(self._thread_id)
        call_frame = None
        while frame and frame.f_back:
            if frame.f_back.f_code in _CALLERS and not is_smarts_frame(frame):
                call_frame = frame
            frame = frame.f_back
        if call_frame is None or call_frame is not self._call_frame:
            self._call_frame = call_frame
            self._call_start_time = time.monotonic()
            return 0.0
        return time.monotonic() - self._call_start_time

    def is_stuck(self) -> bool:
        return self.measure_call_seconds() > CALL_TIMEOUT_SECONDS

    def interrupt_if_stuck(self) -> None:
        if self.is_stuck():
            thread_id = ctypes.c_ulong(self._thread_id)
            error = ctypes.py_object(Interrupted)
            ctypes.pythonapi.PyThreadState_SetAsyncExc(thread_id, error)


@contextmanager
def interrupt_stuck_calls(should_interrupt: Callable[[], object]) -> Iterator[None]:
    """Interrupt any timed-out learner call on this thread once `should_interrupt` is true."""
    watchdog = Watchdog(threading.get_ident())
    finished = threading.Event()

    def poll_watchdog() -> None:
        while not finished.wait(0.1):
            if watchdog.is_stuck() and should_interrupt():
                watchdog.interrupt_if_stuck()

    thread = threading.Thread(target=poll_watchdog, name="smarts-watchdog", daemon=True)
    thread.start()
    try:
        yield
    finally:
        finished.set()
        thread.join()
