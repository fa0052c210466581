"""Probes that run inside the real app, and print their measurements as JSON."""

import json
import math
import operator
import os
import sys
import time
from collections.abc import Callable
from functools import partial
from itertools import count, pairwise
from pathlib import Path
from typing import Any

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from smarts import Group, Maze, Params, World, labyrinth, load_learner
from smarts.cli import main
from smarts.custom_learners.loader import STARTER_PATH
from smarts.ui.app.window import MainWindow
from smarts.ui.plots.image_export import save_image
from smarts.ui.session.workspace import Workspace
from smarts.ui.widgets.basic import Canvas

Results = dict[str, Any]
LAUNCH_TIME = float(sys.argv[2])


def process_events_for(seconds: float) -> None:
    loop = QEventLoop()
    QTimer.singleShot(round(seconds * 1000), loop.quit)
    loop.exec()


def wait_until(predicate: Callable[[], object]) -> float:
    """Process events until `predicate` is true, and return the elapsed milliseconds."""
    start_time = time.perf_counter()
    while not predicate():
        process_events_for(0.001)
    return (time.perf_counter() - start_time) * 1000


def measure_rates(workspace: Workspace, seconds: float) -> tuple[float, float]:
    """Return the frames and the steps a second, measured over `seconds`."""
    frames: list[tuple[float, int]] = []
    connection = workspace.session.snapshot_ready.connect(
        lambda _, status: frames.append((time.perf_counter(), status.step))
    )
    process_events_for(seconds)
    workspace.session.disconnect(connection)
    (start_time, first_step), (end_time, last_step) = frames[0], frames[-1]
    return (len(frames) - 1) / (end_time - start_time), (last_step - first_step) / (
        end_time - start_time
    )


def read_memory_usage(field_name: str = "VmHWM") -> list[float]:
    """Return the peak memory use in MB, or the current use for "VmRSS". Empty without /proc."""
    status = Path("/proc/self/status")
    lines = status.read_text().splitlines() if status.exists() else []
    return [int(line.split()[1]) / 1000 for line in lines if line.startswith(field_name)]


def measure_start(window: MainWindow) -> Results:
    wait_until(window.windowHandle().isExposed)
    window.repaint()
    visible_seconds = time.time() - LAUNCH_TIME
    wait_until(lambda: window.critters.is_ready)
    return {"up": visible_seconds, "ready": time.time() - LAUNCH_TIME}


def measure_default_world(window: MainWindow) -> Results:
    workspace = window.critters
    wait_until(lambda: workspace.is_ready)
    workspace.restart_run(1)
    workspace.select_critter(0)
    results: Results = {name: [] for name in ("frame", "pause", "fps", "share")}
    for _ in range(5):
        world = World(seed=1)
        start_time = time.perf_counter()
        headless_speed = world.step(1_000_000) / (time.perf_counter() - start_time)
        workspace.speed.set_speed(math.inf)
        workspace.toggle_running()
        fps, speed = measure_rates(workspace, 1)
        workspace.toggle_running()
        results["pause"].append(wait_until(lambda: workspace.runner.is_idle))
        results["fps"].append(fps)
        results["share"].append(100 * speed / headless_speed)

    workspace.speed.set_speed(30)
    workspace.toggle_running()
    for _ in range(5):  # the GUI thread's CPU time, divided by the frame count
        start_time = time.thread_time()
        fps, _ = measure_rates(workspace, 1)
        results["frame"].append((time.thread_time() - start_time) / fps * 1000)
    return results | {"memory": read_memory_usage()}


def measure_ten_minutes(window: MainWindow) -> Results:
    workspace = window.critters
    wait_until(lambda: workspace.is_ready)
    workspace.select_critter(0)
    workspace.speed.set_speed(math.inf)
    workspace.toggle_running()
    readings = []
    for _ in range(10):
        process_events_for(60)
        readings += read_memory_usage("VmRSS")
    return {"memory": readings, "steps": workspace.snapshot.steps}


def measure_longest_stall(seconds: float, callback: Callable[[], object] = bool) -> float:
    """Return the longest event delay in milliseconds, during `callback` and `seconds` after."""
    times = [time.perf_counter()]
    timer = QTimer(interval=1)
    timer.timeout.connect(lambda: times.append(time.perf_counter()))
    timer.start()
    callback()
    process_events_for(seconds)
    timer.stop()
    return 1000 * max(later - earlier for earlier, later in pairwise(times))


def measure_paint_rate(
    view: Canvas, seconds: float, on_tick: Callable[[int], object] = bool
) -> float:
    """Return the paints of `view` a second, while calling `on_tick` 60 times a second."""
    paints = []
    ticks = count()
    draw_content = view.draw_content
    view.draw_content = lambda painter: (draw_content(painter), paints.append(1))
    timer = QTimer(interval=16)
    timer.timeout.connect(lambda: on_tick(next(ticks)))
    timer.start()
    process_events_for(seconds)
    timer.stop()
    del view.draw_content
    return len(paints) / seconds


def create_params(side: int, critters: int) -> Params:
    shares = {"plants": side**2 * 15 // 100, "rocks": side**2 // 10}
    return Params(width=side, height=side, critters=critters, **shares)


def measure_large_world(window: MainWindow) -> Results:
    workspace = window.critters
    view = workspace.view
    wait_until(lambda: workspace.is_ready)
    workspace.restart_run(1, create_params(500, 10_000))
    workspace.select_critter(0)
    wait_until(lambda: workspace.runner.is_idle)
    workspace.speed.set_speed(60)
    workspace.toggle_running()
    results = {"whole": [measure_paint_rate(view, 0.7) for _ in range(3)]}
    view.zoom_by(8)  # the most cells that are still drawn as sprites
    results["zoomed in"] = [measure_paint_rate(view, 0.7) for _ in range(3)]
    keys = Qt.Key.Key_Left, Qt.Key.Key_Right

    def pan_view(tick: int) -> None:
        QTest.keyClick(view, keys[tick // 20 % 2])

    def zoom_view(tick: int) -> None:
        view.zoom_by(1.1 if tick // 20 % 2 else 1 / 1.1)

    for name, on_tick in (("panning", pan_view), ("zooming", zoom_view)):
        results[name] = [measure_paint_rate(view, 0.7, on_tick) for _ in range(3)]
    return results


def measure_largest_world(window: MainWindow) -> Results:
    workspace = window.critters
    path = Path(os.environ["SMARTS_DATA"], "largest.smarts")
    wait_until(lambda: workspace.is_ready)
    world = World(create_params(2000, 100_000), 1)
    world.step(20)
    world.save(path)
    del world
    window.files.open_path(str(path))
    results = {
        "open": [wait_until(lambda: workspace.snapshot.steps == 20) / 1000],
        "stall": [],
        "pause": [],
    }
    workspace.select_critter(0)
    workspace.speed.set_speed(math.inf)
    for _ in range(3):
        workspace.toggle_running()
        results["stall"].append(measure_longest_stall(1.5))
        workspace.toggle_running()
        results["pause"].append(wait_until(lambda: workspace.runner.is_idle))
    workspace.rewind_bar.slider.setValue(5)
    wait_until(lambda: workspace.runner.is_idle)
    return results | {"memory": read_memory_usage()}


def measure_mazes(window: MainWindow) -> Results:
    workspace = window.show_page("Mazes")
    plan = labyrinth(200, 200, 1)
    wait_until(lambda: workspace.is_ready)
    workspace.open_document(lambda: Maze(plan, seed=1))
    wait_until(lambda: workspace.runner.is_idle)
    workspace.speed.set_speed(math.inf)
    results: Results = {"fps": [], "share": []}
    for _ in range(3):
        maze = Maze(plan, seed=1)
        start_time = time.perf_counter()
        headless_speed = maze.step(50_000_000) / (time.perf_counter() - start_time)
        workspace.toggle_running()
        fps, speed = measure_rates(workspace, 1)
        workspace.toggle_running()
        results["fps"].append(fps)
        results["share"].append(100 * speed / headless_speed)
    return results


def measure_largest_maze(window: MainWindow) -> Results:
    workspace = window.show_page("Mazes")
    plan = labyrinth(1000, 1000, 1)
    wait_until(lambda: workspace.is_ready)
    workspace.open_document(lambda: Maze(plan, seed=1))
    wait_until(
        lambda: workspace.snapshot.plan is plan and not workspace.snapshot.solution.is_placeholder
    )
    workspace.speed.set_speed(math.inf)
    workspace.toggle_running()
    results = {}
    for zoom, factor in (("whole", 1), ("zoomed in", 12)):
        workspace.view.zoom_by(factor)
        for layer in workspace.layers.actions():
            layer.trigger()
            results[f"{layer.text()}, {zoom}"] = [measure_paint_rate(workspace.view, 2)]
    return results


def measure_heavy_worlds(window: MainWindow) -> Results:
    """Measure unthrottled frame rates with an inspector, a report card and the baselines."""
    workspace = window.critters
    results = {}
    wait_until(lambda: workspace.is_ready)
    features = {"sight": 3, "berries": 20, "day_length": 50, "starvation": False}
    worlds = {
        "1,000 with 64 hidden units": create_params(200, 1000).changed(
            features | {"hidden_units": 64}
        ),
        "tables of a million rows": Params(critters=2, memory="table", **features),
        "10,000 evolving": create_params(500, 10_000).changed({"generation_length": 100}),
        "100 Python learners": Params(
            groups=[Group(count=100, learner=load_learner(STARTER_PATH))]
        ),
    }
    workspace.inspector.report_card_action.toggle()
    workspace.references_action.trigger()
    workspace.speed.set_speed(math.inf)
    for name, params in worlds.items():
        workspace.restart_run(1, params)
        workspace.select_critter(0)
        workspace.step_once()
        wait_until(lambda: workspace.runner.is_idle)
        workspace.toggle_running()
        results[name] = [measure_paint_rate(workspace.view, 1.5)]
        workspace.toggle_running()
    return results


def measure_appearance(window: MainWindow) -> Results:
    wait_until(lambda: window.critters.is_ready)
    image_path = str(Path(os.environ["SMARTS_DATA"], "world.png"))
    appearance = window.appearance
    operations = {
        "changing the theme": (appearance.choose_theme, "Dark", "Light"),
        "changing the text size": (appearance.choose_text_size, "Largest", "Normal"),
        "presentation mode": (
            operator.call,
            window.presentation_mode.enter_mode,
            window.presentation_mode.leave_mode,
        ),
        "exporting a picture": (partial(save_image, window.critters.view), image_path, image_path),
    }
    return {
        name: [measure_longest_stall(0.15, partial(operation, argument)) for argument in arguments]
        for name, (operation, *arguments) in operations.items()
    }


def measure_experiment(window: MainWindow) -> Results:
    wait_until(lambda: window.critters.is_ready)
    workspace = window.show_page("Experiments")
    wait_until(lambda: workspace.form.variables)
    workspace.form.repeats.set_value(2000)
    workspace.toggle_running()
    wait_until(
        lambda: workspace.results_view.snapshot and len(workspace.results_view.snapshot.runs)
    )
    return {"stall": [measure_longest_stall(1.5) for _ in range(3)]}


def run_probe(window: MainWindow) -> None:
    status = 1
    try:
        print(json.dumps(globals()[f"measure_{sys.argv[1]}"](window)), flush=True)
        status = 0
    finally:
        QApplication.exit(status)


def show_and_run_probe(window: MainWindow) -> None:
    window.showNormal()
    window.resize(1366, 768)
    QTimer.singleShot(0, lambda: run_probe(window))


if __name__ == "__main__":
    MainWindow.show = show_and_run_probe
    raise SystemExit(main([]))
