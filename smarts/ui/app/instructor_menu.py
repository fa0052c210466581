"""The For instructors menu: writing, checking and grading homework."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMenu, QMessageBox

from smarts.lessons.dry_run import check_gradable
from smarts.lessons.lesson import BundledLesson, Lesson, list_bundled_lessons
from smarts.storage.files import write_atomically
from smarts.ui.lessons.grading import GradingDialog
from smarts.ui.lessons.validation_dialog import HOMEWORK_FILTER, ValidationDialog
from smarts.ui.session.tab import MainWindowBase
from smarts.ui.widgets.commands import create_action, create_message_box, fill_menu
from smarts.ui.widgets.file_dialogs import show_open_dialog, show_save_dialog


def create_copies_menu(
    window: MainWindowBase, title: str, originals: list[BundledLesson], next_menu_item: str
) -> QMenu:
    """Create a menu that saves copies of `originals`, to be opened with `next_menu_item`."""

    def save_copy(original: Path) -> None:
        def write_copy(path: str) -> None:
            with write_atomically(path) as file:
                file.write(original.read_bytes())

        def on_path_selected(path: str) -> None:
            text = (
                f"Saved {path}\n\nChange it in a text editor, then use Lessons → {next_menu_item}."
            )
            window.page.runner.submit_job(
                partial(write_copy, path),
                lambda _: create_message_box(window, text, QMessageBox.Icon.Information).open(),
            )

        show_save_dialog(window, "Save a copy", "Lesson (*.toml)", original.stem, on_path_selected)

    items = [
        create_action(window, f"{lesson.title}…", partial(save_copy, Path(lesson.path)))
        for lesson in originals
    ]
    return fill_menu(QMenu(title, window), items)


def create_instructor_menu(window: MainWindowBase, open_file: Callable[[str], object]) -> QMenu:
    def check_homework(path: str) -> None:
        ValidationDialog(window, path, window.page.runner.submit_job, open_file).show()

    def try_homework(path: str) -> None:
        window.page.runner.submit_job(partial(Lesson.load, path), window.open_object)

    homework = list_bundled_lessons("homework")
    try_actions = [
        create_action(window, f"Try “{lesson.title}”", partial(try_homework, lesson.path))
        for lesson in homework
    ]
    tooltip = "Find its mistakes, and make the students' copy."
    browse = partial(show_open_dialog, window, "Check a homework", HOMEWORK_FILTER, check_homework)
    entries = [
        *try_actions,
        create_copies_menu(
            window, "&Save a homework to edit", homework, "For instructors → Check a homework"
        ),
        None,
        create_action(window, "&Check a homework…", browse, tooltip=tooltip),
        None,
        create_action(
            window, "Grade a &folder…", partial(_start_grading, window, _ask_for_directory)
        ),
        create_action(window, "Grade a &zip file…", partial(_start_grading, window, _ask_for_zip)),
    ]
    return fill_menu(QMenu("For &instructors", window), entries)


def _start_grading(
    window: MainWindowBase, ask_for_source: Callable[[MainWindowBase, Callable[[str], None]], None]
) -> None:
    runner = window.page.runner

    def load_homework(path: str) -> Lesson:
        homework = Lesson.load(path)
        check_gradable(homework)
        return homework

    def open_dialog(homework: Lesson, source: str) -> None:
        GradingDialog(window, homework, source, runner.submit_job, lambda: runner.is_closing).open()

    def on_homework_selected(path: str) -> None:
        runner.submit_job(
            partial(load_homework, path),
            lambda homework: ask_for_source(window, partial(open_dialog, homework)),
        )

    show_open_dialog(
        window,
        "First choose your homework file, with its answers",
        HOMEWORK_FILTER,
        on_homework_selected,
    )


def _ask_for_zip(window: MainWindowBase, on_selected: Callable[[str], None]) -> None:
    show_open_dialog(
        window,
        "Now choose the zip file of hand-ins",
        "Archive (*.zip *.tar.gz *.tgz *.tar)",
        on_selected,
    )


def _ask_for_directory(window: MainWindowBase, on_selected: Callable[[str], None]) -> None:
    dialog = QFileDialog(window, "Now choose the folder of hand-ins", window.property("folder"))
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.accepted.connect(lambda: on_selected(str(Path(dialog.selectedFiles()[0]))))
    dialog.open()
