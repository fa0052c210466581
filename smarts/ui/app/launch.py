"""Starts the application, and explains the failure if Qt cannot start."""

import gc
import os
import signal
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from smarts.errors import InputError

if TYPE_CHECKING:
    from smarts.ui.app.application import Application
    from smarts.ui.app.window import MainWindow

INSTALL_HINT = (
    "On Debian and Ubuntu, this installs what Qt needs:\n"
    "  sudo apt-get install libegl1 libgl1 libglib2.0-0 libdbus-1-3 libfontconfig1 "
    "libxkbcommon-x11-0 libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-image0 "
    "libxcb-render-util0 libxcb-shape0 fonts-dejavu-core"
)
HEADLESS_HINT = "`smarts run` works without a window; see `smarts run --help`."


def launch_app(
    path: str | None, get_stop_status: Callable[[], int], learner: str | None = None
) -> int:
    """Run the application, and return its exit status.

    `get_stop_status` returns 0 until a signal requests an exit, which leaves an autosave.
    """
    app = start_qt()
    from smarts.ui.app.window import MainWindow

    window = MainWindow(None, path, learner)
    app.file_open_requested.connect(window.files.open_path)
    status = _run_event_loop(app, window, get_stop_status)
    if not window.shut_down(timeout_seconds=0):
        os._exit(status)  # the compiler cannot be interrupted, and has nothing to save
    return status


def show(model: Any) -> None:
    """Open the window on `model`, a World or a Maze, and return when it is closed.

    The window modifies `model` itself, until the run is restarted or rewound.
    """
    from smarts.custom_learners.loader import get_source_path, is_loading
    from smarts.simulation.base import Simulation

    if is_loading.get():  # the script is being executed only to load its learner
        return
    if not isinstance(model, Simulation):
        raise InputError(f"show takes a World or a Maze, not {type(model).__name__}.")
    # An earlier `show`, or an interactive shell, may have started Qt already.
    widgets = sys.modules.get("PySide6.QtWidgets")
    app = (widgets and widgets.QApplication.instance()) or start_qt()
    from PySide6.QtCore import QEvent, QSettings

    from smarts.ui.app.window import MainWindow

    window = MainWindow(QSettings("SMARTS", "SMARTS"))
    previous_hook = sys.excepthook
    previous_switch_interval = sys.getswitchinterval()
    for file in filter(None, map(get_source_path, model.params.learner_classes)):
        window.learners.remember_path(file)
    window.open_object(model)
    interrupts: list[int] = []
    previous_handler = signal.signal(signal.SIGINT, lambda number, _: interrupts.append(number))
    try:
        _run_event_loop(app, window, lambda: len(interrupts))
    finally:  # the calling script continues
        signal.signal(signal.SIGINT, previous_handler)
        if window.shut_down():
            window.deleteLater()
            app.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        sys.excepthook = previous_hook
        sys.setswitchinterval(previous_switch_interval)
        gc.unfreeze()
        gc.enable()
    if interrupts:
        raise KeyboardInterrupt


def _run_event_loop(
    app: Application, window: MainWindow, get_stop_status: Callable[[], int]
) -> int:
    from PySide6.QtCore import QTimer

    sys.excepthook = lambda _, error, __: window.report_crash(error)
    window.show()

    signal_timer = QTimer(window, interval=100)
    signal_timer.timeout.connect(lambda: get_stop_status() and app.exit(get_stop_status()))
    signal_timer.start()
    # Automatic garbage collection could destroy a widget in a worker thread, which crashes Qt.
    gc.freeze()
    gc.disable()
    gc_timer = QTimer(window, interval=500)
    gc_timer.timeout.connect(lambda: gc.collect(2 if gc.get_count()[2] > 20 else 1))
    gc_timer.start()
    sys.setswitchinterval(0.0005)  # so that neither thread waits long for the GIL
    return app.exec()


def start_qt() -> Application:
    try:
        from PySide6 import QtCore

        from smarts.ui.app.application import Application
    except ImportError as error:
        raise InputError(
            f"Qt cannot be loaded: {error}\n{INSTALL_HINT}\n{HEADLESS_HINT}"
        ) from error

    messages: list[str] = []

    def handle_message(message_type: QtCore.QtMsgType, _: object, message: str) -> None:
        messages.append(message)
        if message_type == QtCore.QtMsgType.QtFatalMsg:  # Qt aborts as soon as this returns
            print(
                f"smarts: {_describe_startup_failure(messages)}\n{HEADLESS_HINT}",
                file=sys.stderr,
                flush=True,
            )
            os._exit(2)

    QtCore.qInstallMessageHandler(handle_message)
    app = Application(sys.argv[:1])
    QtCore.qInstallMessageHandler(None)
    app.setOrganizationName("SMARTS")
    app.setApplicationName("SMARTS")
    return app


def _describe_startup_failure(messages: list[str]) -> str:
    if any("connect to display" in message for message in messages):
        return (
            "There is no display to open the window on. "
            "Start SMARTS from a desktop, or connect with `ssh -X`."
        )
    return (
        f"Qt cannot open a window: there is no display, or a system library is missing.\n"
        f"Qt says: {messages[0]}\n{INSTALL_HINT}"
    )
