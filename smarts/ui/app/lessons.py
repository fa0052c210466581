"""The Lessons menu, the offer on first launch, and starting a lesson."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QWidget

from smarts.lessons.answer_store import AnswerStore, StartedHomework, list_started_homework
from smarts.lessons.lesson import Lesson, list_bundled_lessons
from smarts.lessons.progress import LessonProgress
from smarts.ui.app.instructor_menu import create_copies_menu, create_instructor_menu
from smarts.ui.lessons.name_dialog import ask_for_name, ask_to_continue
from smarts.ui.session.lesson_controller import LessonController
from smarts.ui.session.tab import MainWindowBase
from smarts.ui.widgets.basic import create_label
from smarts.ui.widgets.commands import Callback, create_action, create_button, fill_menu
from smarts.ui.widgets.file_dialogs import show_open_dialog
from smarts.ui.widgets.layout import STRETCH, create_row

LESSON_FILTER = "Lesson or homework (*.toml)"
MAX_LISTED_HOMEWORK_COUNT = 20


class LessonMenu(QWidget):
    """The Lessons menu. The widget is a bar that offers the first lesson or unfinished homework."""

    def __init__(self, window: MainWindowBase, open_file: Callable[[str], None]) -> None:
        super().__init__(window)
        self._window = window
        self._open_file = open_file
        self._bundled_lessons = list_bundled_lessons("lessons")
        self._paths = {lesson.title: lesson.path for lesson in self._bundled_lessons}
        self._student = ""  # whose homework is about to be continued
        self._lesson_actions: dict[str, QAction] = {}
        self._started_menu = QMenu("Continue a &homework", self)
        self._started_menu.aboutToShow.connect(self._update_started_menu)
        unfinished = [started for started in list_started_homework() if started.is_unfinished]
        if unfinished:
            latest = unfinished[0]
            text = f"The latest answers to “{latest.title}” have not been handed in."
            accept_action = create_action(
                self, "Continue the homework", partial(self._continue_homework, latest.title)
            )
        else:
            text = "New to reinforcement learning? The Lessons menu has short guided exercises."
            accept_action = create_action(
                self,
                "Start the first lesson",
                partial(self.start_lesson, self._bundled_lessons[0].title),
            )

        def decline_offer() -> None:
            self.hide()
            if unfinished:
                unfinished[0].clear_unfinished_flag()

        offer = create_label(text)
        decline_action = create_action(self, "No, thanks", decline_offer)
        offer.setMinimumWidth(1)  # a long name must not widen the window
        layout = create_row(
            offer,
            6,
            create_button(accept_action, "small"),
            create_button(decline_action, "small"),
            STRETCH,
        )
        layout.setContentsMargins(10, 2, 8, 4)
        self.setLayout(layout)
        self.setVisible(bool(unfinished) or not window.settings.contains("lessons offered"))
        window.settings.setValue("lessons offered", True)

    def create_menu_entries(self) -> list[QAction | QMenu | None]:
        window = self._window
        browse = partial(
            show_open_dialog, self, "Open a lesson or a homework", LESSON_FILTER, self._open_file
        )
        return [
            *self._create_topic_entries(),
            None,
            create_action(self, "&Open a lesson…", browse),
            create_action(self, "Open a home&work…", browse),
            self._started_menu,
            None,
            create_copies_menu(
                window, "Save a &copy to edit", self._bundled_lessons, "Open a lesson"
            ),
            create_instructor_menu(window, self._open_file),
        ]

    def _create_topic_entries(self) -> list[QAction | QMenu]:
        topics: dict[str, list[QAction]] = {}
        for number, (title, topic, _) in enumerate(self._bundled_lessons, 1):
            item = self._lesson_actions[title] = create_action(
                self, f"{number}. {title}", partial(self.start_lesson, title)
            )
            topics.setdefault(topic, []).append(item)
        ungrouped_actions = topics.pop("", [])
        self._topic_menus = [
            fill_menu(QMenu(topic, self), items) for topic, items in topics.items()
        ]
        self._update_check_marks()
        return [*self._topic_menus, *ungrouped_actions]

    def _get_finished_titles(self) -> list[str]:
        stored = self._window.settings.value("lessons finished")
        titles = stored if isinstance(stored, list) else [stored]
        return [title for title in self._paths if title in titles]

    def mark_finished(self, title: str) -> None:
        if title in self._paths:
            self._window.settings.setValue(
                "lessons finished", sorted({title, *self._get_finished_titles()})
            )
            self._update_check_marks()

    def _update_check_marks(self) -> None:
        finished = self._get_finished_titles()
        check_states = {item: title in finished for title, item in self._lesson_actions.items()}
        check_states |= {
            menu.menuAction(): all(map(check_states.get, menu.actions()))
            for menu in self._topic_menus
        }
        for item, is_checked in check_states.items():
            item.setCheckable(is_checked)  # otherwise unfinished lessons would show empty boxes
            item.setChecked(is_checked)

    def start_lesson(self, title: str) -> None:
        self._update_check_marks()  # triggering a checked action unchecks it
        self._window.page.runner.submit_job(
            lambda: Lesson.load(self._paths[title]), self._window.open_object
        )

    def get_next_lesson_starter(self, title: str) -> Callback | None:
        next_title = dict(pairwise(self._paths)).get(title)
        return partial(self.start_lesson, next_title) if next_title else None

    def open_lesson(self, lesson: Lesson, controller: LessonController) -> None:
        def start_homework(student: str) -> None:
            controller.start_homework(AnswerStore(lesson.create_student_copy(), student))

        student = self._student
        self._student = ""
        if not lesson.questions:
            controller.start_lesson(LessonProgress(lesson))
        elif student:
            start_homework(student)
        else:
            ask_for_name(self, lesson, start_homework)

    def _update_started_menu(self) -> None:
        self._started_menu.clear()
        titles = list(dict.fromkeys(started.title for started in list_started_homework()))
        for title in titles[:MAX_LISTED_HOMEWORK_COUNT]:
            text = title.replace("&", "&&")
            self._started_menu.addAction(
                create_action(self._started_menu, text, partial(self._continue_homework, title))
            )
        if self._started_menu.isEmpty():
            placeholder = self._started_menu.addAction(
                "A homework that you have opened is listed here"
            )
            placeholder.setEnabled(False)

    def _continue_homework(self, title: str) -> None:
        ask_to_continue(self, title, self._load_homework)

    def _load_homework(self, started: StartedHomework) -> None:
        def open_homework(lesson: Lesson) -> None:
            self._student = started.student
            self._window.open_object(lesson)

        self._window.page.runner.submit_job(started.load, open_homework)
