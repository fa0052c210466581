"""Ctrl+C, a closed terminal or `kill` ends a command at once, unless it has results to write.

KeyboardInterrupt cannot promise that. It waits for the compiler or for compiled code to return,
and imports and the compiler's callbacks can swallow it or turn it into another error.
"""

import ctypes
import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

STOPPED_MESSAGE = "smarts: stopped."
INTERRUPTED_STATUS = 130
_SIGNAL_NAMES = ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")
_SIGNALS = [getattr(signal, name) for name in _SIGNAL_NAMES if hasattr(signal, name)]


class StopRequest:
    """Truthy once a signal has asked the command to stop."""

    status = 0  # the exit status, once it is truthy

    def __bool__(self) -> bool:
        return bool(self.status)


_stop_requests: list[StopRequest] = []
_cleanup_callbacks: set[Callable[[], None]] = set()


def register_cleanup(callback: Callable[[], None]) -> None:
    """Call `callback` on the signal thread, just before a signal ends the process.

    It must not import anything, since the main thread may have been interrupted in an import.
    """
    _cleanup_callbacks.add(callback)


def install_signal_handlers() -> None:
    """Handle the termination signals on a thread, for the rest of the process."""
    reader, writer = socket.socketpair()
    writer.setblocking(False)

    def watch_signals() -> None:
        with reader, writer:
            while True:
                for signal_number in reader.recv(16):
                    if signal_number in _SIGNALS:
                        _on_signal(signal_number)

    signal.set_wakeup_fd(writer.fileno())
    threading.Thread(target=watch_signals, name="signals", daemon=True).start()
    for signal_number in _SIGNALS:
        if (
            signal.getsignal(signal_number) is not signal.SIG_IGN
        ):  # as in a background job, or nohup
            signal.signal(signal_number, lambda *_: None)
    if sys.platform == "win32":
        ctypes.windll.kernel32.SetConsoleCtrlHandler(_on_console_event, True)


@contextmanager
def defer_signals() -> Iterator[StopRequest]:
    """In this block a signal only sets the yielded request, but a second Ctrl+C still exits."""
    stop_request = StopRequest()
    _stop_requests.append(stop_request)
    try:
        yield stop_request
    finally:
        _stop_requests.pop()


def _on_signal(signal_number: int) -> None:
    for stop_request in _stop_requests[-1:]:
        if not (stop_request and signal_number == signal.SIGINT):
            stop_request.status = stop_request.status or 128 + signal_number
            return
    for callback in _cleanup_callbacks.copy():
        callback()
    with suppress(OSError):
        line_break = "\n" if os.isatty(2) else ""  # to leave the line of ^C or a progress bar
        os.write(2, f"{line_break}{STOPPED_MESSAGE}\n".encode())
    os._exit(128 + signal_number)


if sys.platform == "win32":

    @ctypes.WINFUNCTYPE(ctypes.c_int, ctypes.c_uint)
    def _on_console_event(event: int) -> bool:
        """When the console is closed, Windows ends the process as soon as this returns."""
        if event > signal.CTRL_BREAK_EVENT:
            _on_signal(signal.SIGTERM)
            while _stop_requests:
                time.sleep(0.05)
        return False
