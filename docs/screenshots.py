"""Captures the manual's screenshots from the real window: `python docs/screenshots.py`."""

import os
import tempfile
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication

from smarts import Maze, Outcome
from smarts.lessons.answer_store import AnswerStore
from smarts.lessons.lesson import Lesson, list_bundled_lessons
from smarts.ui.app.window import MainWindow
from smarts.ui.session.tab import Page

IMAGE_DIRECTORY = Path(__file__).parent / "images"


def wait_until_idle(workspace: Page) -> None:
    while not workspace.runner.is_idle:
        QApplication.processEvents()
    QTest.qWait(400)  # lets the cues fade


def click_button(workspace: Page, text: str) -> None:
    buttons = workspace.findChildren(QAbstractButton)
    next(button for button in buttons if button.text() == text and button.isVisible()).click()
    wait_until_idle(workspace)


def show_critters(window: MainWindow) -> None:
    workspace = window.critters
    wait_until_idle(workspace)
    workspace.restart_run(5)
    wait_until_idle(workspace)
    workspace.run_steps(3000, unthrottled=True)
    wait_until_idle(workspace)
    workspace.view.critter_clicked.emit(
        workspace.snapshot.bodies["outcome"].tolist().index(Outcome.ATE)
    )
    wait_until_idle(workspace)


def show_mazes(window: MainWindow) -> None:
    workspace = window.show_page("Mazes")
    wait_until_idle(workspace)
    workspace.open_document(lambda: Maze(seed=1, learning_rate=1, discount_rate=0.95))  # readable
    wait_until_idle(workspace)
    workspace.train_until_optimal()
    wait_until_idle(workspace)
    workspace.path_animation.stop_animation()


def show_planning(window: MainWindow) -> None:
    workspace = window.show_page("Mazes")
    workspace.open_built_in_maze("book-grid")
    wait_until_idle(workspace)
    workspace.planning.select_method("value-iteration")
    workspace.view.select_cell((0, 2))
    workspace.run_steps(3, unthrottled=True)
    wait_until_idle(workspace)


def show_tasks(window: MainWindow) -> None:
    workspace = window.show_page("Tasks")
    wait_until_idle(workspace)
    workspace.restart_run(2)
    wait_until_idle(workspace)
    workspace.run_steps(300, unthrottled=True)
    wait_until_idle(workspace)


def show_experiments(window: MainWindow) -> None:
    workspace = window.show_page("Experiments")
    wait_until_idle(window.critters)  # supplies the experiment's base world
    workspace.toggle_running()
    wait_until_idle(workspace)


def show_evolution(window: MainWindow) -> None:
    workspace = window.show_page("Critters")
    lesson = Lesson.load(list_bundled_lessons("lessons")[15].path)
    workspace.open_document(lesson.scenario.start)
    wait_until_idle(workspace)
    workspace.run_steps(lesson.steps + 50, unthrottled=True)
    wait_until_idle(workspace)
    workspace.view.critter_clicked.emit(lesson.select - 1)
    wait_until_idle(workspace)
    click_button(workspace, "Genes")


def show_homework(window: MainWindow) -> None:
    workspace = window.show_page("Critters")
    lesson = Lesson.load(list_bundled_lessons("homework")[0].path)
    workspace.lesson_controller.start_homework(
        AnswerStore(lesson.create_student_copy(), "A student")
    )
    wait_until_idle(workspace)
    click_button(workspace, "Next")
    click_button(workspace, "Run it for this reading")


SCENES = {
    "critters": show_critters,
    "mazes": show_mazes,
    "planning": show_planning,
    "tasks": show_tasks,
    "experiments": show_experiments,
    "evolution": show_evolution,
    "homework": show_homework,
}


def main() -> None:
    IMAGE_DIRECTORY.mkdir(exist_ok=True)
    app = QApplication([])
    with tempfile.TemporaryDirectory() as directory:
        os.environ["SMARTS_DATA"] = directory
        window = MainWindow(QSettings(f"{directory}/settings.ini", QSettings.Format.IniFormat))
        window.lessons.hide()  # the first-launch prompt
        window.appearance.choose_theme("Light")
        window.showNormal()
        window.setFixedSize(1366, 768)
        for name, show_scene in SCENES.items():
            show_scene(window)
            window.grab().save(str(IMAGE_DIRECTORY / f"{name}.png"))
        window.shut_down()
    app.quit()


if __name__ == "__main__":
    main()
