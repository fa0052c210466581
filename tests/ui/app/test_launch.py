import os
import subprocess
import sys

import pytest

from smarts import World

QUIT_WHILE_RUNNING = """
from PySide6.QtWidgets import QApplication, QMessageBox
from smarts.cli import main
from smarts.ui.app.window import MainWindow

def quit_without_saving(window):
    if not window.close():
        (box,) = window.findChildren(QMessageBox)
        next(button for button in box.buttons() if "Don't" in button.text()).click()

def show(window, show=MainWindow.show):
    show(window)
    page = window.page
    page.session.snapshot_ready.connect(lambda snapshot, status: {script})
MainWindow.show = show
raise SystemExit(main([]))
"""


def run_python(tmp_path, *arguments, **variables):
    environment = {
        name: value
        for name, value in os.environ.items()
        if "DISPLAY" not in name and "QT_" not in name
    }
    environment |= {"XDG_CONFIG_HOME": str(tmp_path), "SMARTS_DATA": str(tmp_path), **variables}
    command = [sys.executable, *arguments]
    return subprocess.run(
        command, env=environment, capture_output=True, encoding="utf-8", timeout=90
    )


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_a_missing_display_is_reported_with_advice(tmp_path):
    result = run_python(tmp_path, "-m", "smarts")
    assert result.returncode == 2
    assert "no display" in result.stderr
    assert "smarts run" in result.stderr


def test_a_missing_library_is_named_with_the_command_that_installs_it(tmp_path):
    (tmp_path / "PySide6.py").write_text("raise ImportError('libEGL.so.1: cannot open')")
    result = run_python(tmp_path, "-m", "smarts", PYTHONPATH=str(tmp_path))
    assert result.returncode == 2
    assert "libEGL.so.1" in result.stderr
    assert "apt-get install libegl1" in result.stderr
    assert "Traceback" not in result.stderr


def test_quitting_mid_run_exits_cleanly(tmp_path):
    start = "page.runner.is_running or page.toggle_running()"
    script = f"quit_without_saving(window) if snapshot.steps > 2 else {start}"
    code = QUIT_WHILE_RUNNING.format(script=script)
    result = run_python(tmp_path, "-c", code, QT_QPA_PLATFORM="offscreen")
    assert result.returncode == 0
    assert "Traceback" not in result.stderr
    assert len(list(tmp_path.glob("earlier runs/*.smarts"))) == 1


def test_quitting_with_no_console_exits_cleanly(tmp_path):
    code = "import sys; sys.stdout = sys.stderr = None" + QUIT_WHILE_RUNNING  # as under pythonw
    code = code.format(script="window.close()")
    assert run_python(tmp_path, "-c", code, QT_QPA_PLATFORM="offscreen").returncode == 0


def test_a_file_from_the_finder_opens(tmp_path):
    path = tmp_path / "mine.smarts"
    World(seed=4321).save(path)
    send = f"QApplication.sendEvent(QApplication.instance(), QFileOpenEvent({str(path)!r}))"
    code = "from PySide6.QtGui import QFileOpenEvent" + QUIT_WHILE_RUNNING.format(
        script=f"(print(window.windowTitle()), window.close()) if snapshot.seed == 4321 else {send}"
    )
    assert "mine.smarts" in run_python(tmp_path, "-c", code, QT_QPA_PLATFORM="offscreen").stdout


def test_a_closed_terminal_leaves_an_autosave(tmp_path):
    hang_up = "signal.raise_signal(getattr(signal, 'SIGHUP', signal.SIGTERM))"
    # Several snapshots of step 0 may arrive, and only the first must request a step.
    step_once = "page.is_ready and next(call_count) == 0 and page.step_once()"
    script = f"{hang_up} if snapshot.steps else {step_once}"
    code = "import itertools, signal; call_count = itertools.count()"
    code += QUIT_WHILE_RUNNING.format(script=script)
    code = code.replace("main([])", "main()")
    assert run_python(tmp_path, "-c", code, QT_QPA_PLATFORM="offscreen").returncode > 128
    assert World.load(next(tmp_path.glob("autosave/*.smarts"))).steps == 1


def test_the_first_launch_says_that_it_compiles_and_can_be_quit_meanwhile(tmp_path):
    script = "(print(page.view.toast.text(), page.is_ready, flush=True), window.close())"
    code = QUIT_WHILE_RUNNING.format(script=script)
    result = run_python(
        tmp_path, "-c", code, QT_QPA_PLATFORM="offscreen", SMARTS_CACHE=str(tmp_path)
    )
    assert result.returncode == 0
    assert "Compiling" in result.stdout
    assert "False" in result.stdout
