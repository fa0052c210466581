"""The main window: its pages, its menus and its shutdown."""

import sys
import time
from collections.abc import Sequence
from functools import partial
from typing import Any, cast

from PySide6.QtCore import QByteArray, QEvent, QSettings, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QIcon
from PySide6.QtWidgets import QApplication, QMenu, QMenuBar, QStackedWidget, QTabBar, QWidget

from smarts.custom_learners.errors import LearnerError
from smarts.lessons.lesson import Lesson
from smarts.storage.files import RESOURCES, is_writing
from smarts.ui.app import help
from smarts.ui.app.appearance import Appearance
from smarts.ui.app.crash import CrashReporter
from smarts.ui.app.files import FileOpener
from smarts.ui.app.learner_menu import LearnerMenu
from smarts.ui.app.lessons import LessonMenu
from smarts.ui.app.presentation_mode import PresentationMode
from smarts.ui.app.workspaces import WORKSPACES
from smarts.ui.session.document import FileVersion
from smarts.ui.session.tab import MainWindowBase, Menus, Page
from smarts.ui.session.workspace import Workspace
from smarts.ui.widgets.basic import set_accessibility
from smarts.ui.widgets.commands import Callback, create_action, fill_menu
from smarts.ui.widgets.layout import STRETCH, create_column, create_panel, create_row
from smarts.ui.widgets.panels import PanelToggle

SAVE_TIMEOUT_SECONDS = 60  # at exit, for a worker that has unsaved changes


class MenuBar(QMenuBar):
    """Resizes its corner widget when that widget's size hint changes, which `QMenuBar` ignores."""

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest and (corner_widget := self.cornerWidget()):
            self.setCornerWidget(corner_widget)  # invalidates the cached geometry
        return super().event(event)


class MainWindow(MainWindowBase):
    lessons: LessonMenu

    def __init__(
        self, settings: QSettings | None = None, path: str | None = None, learner: str | None = None
    ) -> None:
        super().__init__()
        self.settings = settings or QSettings()
        self.workspaces = WORKSPACES
        self._page_classes = {spec.title: spec.page_class for spec in self.workspaces}
        self._is_close_confirmed = False
        self.appearance = Appearance(self)
        QApplication.setWindowIcon(QIcon(str(RESOURCES / "icon.svg")))
        self.setAcceptDrops(True)
        directory = self.settings.value("folder")
        if isinstance(directory, str):
            self.setProperty("folder", directory)
        self._crash_reporter = CrashReporter(self, lambda: self.page.document.save_as())

        self.files = FileOpener(self)
        self.learners = LearnerMenu(self)
        self.pages = {}
        self._menus: dict[Page, list[QMenu]] = {}
        self._stack = QStackedWidget()
        self.tabs = set_accessibility(QTabBar(), "Workspace")
        self.tabs.setDrawBase(False)
        for number, name in enumerate(self._page_classes, 1):
            self.tabs.setTabToolTip(self.tabs.addTab(name), f"Ctrl+{number}")
        self.tabs.currentChanged.connect(lambda index: self.show_page(self.tabs.tabText(index)))
        self.lessons = LessonMenu(self, self.files.open_path)
        body = create_column(self.lessons, (self._stack, 1), spacing=0)
        self.setMenuBar(MenuBar(self))
        top_bar: QWidget = self.menuBar()
        if self.menuBar().isNativeMenuBar():  # as on macOS, where it has no corner widget
            top_bar = create_panel(create_row(STRETCH, self.tabs, STRETCH, margin=1))
            body.insertWidget(0, top_bar)
        else:
            self.menuBar().setCornerWidget(self.tabs)
        self.presentation_mode = PresentationMode(self, top_bar, self.lessons)
        self.setCentralWidget(create_panel(body))
        self._shared_menus = self._create_shared_menus()
        self.show_page(self.workspaces[0].title)
        self._restore_geometry()
        if path:
            self.files.open_path(
                path, partial(self.learners.load_file, learner) if learner else None
            )
        elif learner:
            self.learners.load_file(learner)
        QTimer.singleShot(0, self, self.files.prompt_recovery)

    @property
    def critters(self) -> Page:
        """The page that is shown at launch, for tests and benchmarks."""
        return self.pages[self.workspaces[0].title]

    def show_page(self, name: str) -> Page:
        """Show the page titled `name`, creating it on first use, and deactivate the last one."""
        if name not in self.pages:
            self._add_page(name, self._page_classes[name]())
        page = self.pages[name]
        previous_page = cast(Page, self._stack.currentWidget())
        if page is not previous_page:
            previous_page.on_deactivated()
        self.page = page
        self._stack.setCurrentWidget(page)
        self.tabs.setCurrentIndex(list(self._page_classes).index(name))
        for entry in self.menuBar().actions():
            self.menuBar().removeAction(entry)
        self.menuBar().addActions([menu.menuAction() for menu in self._menus[page]])
        self._update_title()
        self.presentation_mode.on_page_changed()
        if not self.tabs.hasFocus():
            page.setFocus()
        return page

    def _add_page(self, name: str, page: Page) -> None:
        page.on_attached(self)
        self.pages[name] = page
        self._stack.addWidget(page)
        self._menus[page] = self._create_page_menus(page)
        page.document.saved.connect(partial(self.files.on_document_saved, page))
        page.document.renamed.connect(self._update_title)
        self.appearance.restore_layout(name, page)

    def open_object(
        self,
        loaded: Any,
        file: FileVersion | None = None,
        is_unsaved: bool = False,
        on_done: Callback | None = None,
    ) -> None:
        def on_opened() -> None:
            if on_done:
                on_done()
            if not self.learners.is_loading:
                self.page.request_missing_learners()

        if isinstance(loaded, Lesson):
            self.presentation_mode.leave_mode()
            workspace = self.show_page(self.find_workspace(loaded.scenario.KIND).title)
            assert isinstance(workspace, Workspace)
            self.lessons.open_lesson(loaded, workspace.lesson_controller)
            workspace.runner.call_after_jobs(on_opened)
        else:
            page = self.show_page(self.find_workspace(loaded.KIND).title)
            page.open_object(loaded, file, is_unsaved, on_opened)

    def _update_title(self) -> None:
        document = self.page.document
        path = document.path
        unsaved_marker = "*" if document.is_unsaved else ""
        self.setWindowTitle(f"{path.name}{unsaved_marker} – SMARTS" if path else "SMARTS")

    def _create_shared_menus(self) -> Menus:
        page_actions = [
            create_action(self, name, partial(self.show_page, name), f"Ctrl+{number}")
            for number, name in enumerate(self._page_classes, 1)
        ]
        return {
            "&File": [
                None,
                *self.learners.create_menu_entries(),
                None,
                create_action(self, "&Quit", self.close, "Ctrl+Q"),
            ],
            "&View": [
                None,
                *page_actions,
                None,
                self.presentation_mode.toggle,
                *self.appearance.create_menu_entries(),
            ],
            "&Lessons": self.lessons.create_menu_entries(),
            "&Help": [
                create_action(self, "&How it works", lambda: help.show_guide(self), "F1"),
                create_action(self, "&About SMARTS", lambda: help.show_about(self)),
            ],
        }

    def _create_page_menus(self, page: Page) -> list[QMenu]:
        menus = page.create_menus()
        document = page.document
        export = QMenu("&Export", self)
        # On macOS the menus stay available in presentation mode.
        export.aboutToShow.connect(self.presentation_mode.leave_mode)
        menus["&File"] = [
            *(self.files.open_action, self.files.recent_menu, self.files.backups_menu, None),
            *(document.save_action, document.save_as_action, *menus["&File"]),
            fill_menu(
                export,
                [*menus.pop("Export"), None, self.appearance.pictures_action],
            ),
        ]
        menus.setdefault("&View", []).extend([None, *page.findChildren(PanelToggle)])
        for title, entries in self._shared_menus.items():
            menus.setdefault(title, []).extend(entries)
        return [fill_menu(QMenu(title, self), entries) for title, entries in menus.items()]

    def _restore_geometry(self) -> None:
        geometry = self.settings.value("geometry")
        available_size = self.screen().availableSize()
        if not (isinstance(geometry, QByteArray) and self.restoreGeometry(geometry)):
            self.resize(QSize(1440, 840).boundedTo(available_size * 0.95))
            if available_size.height() < 900:
                self.setWindowState(Qt.WindowState.WindowMaximized)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(bool(self.files.get_dropped_path(event.mimeData())))

    def dropEvent(self, event: QDropEvent) -> None:
        if path := self.files.get_dropped_path(event.mimeData()):
            self.files.open_path(path)

    def closeEvent(self, event: QCloseEvent) -> None:
        if any(page.document.defer_until_saved(self.close) for page in self.pages.values()):
            event.ignore()
            return
        unsaved_pages = [page for page in self.pages.values() if page.document.is_unsaved]
        if unsaved_pages and not self._is_close_confirmed:
            event.ignore()
            self._confirm_closing(unsaved_pages)
            return
        self._is_close_confirmed = True
        self.presentation_mode.leave_mode()
        self.settings.setValue("geometry", self.saveGeometry())
        self.settings.setValue("folder", self.property("folder"))
        self.appearance.save_splitters()
        self.settings.sync()
        for page in self.pages.values():
            page.close_windows()

    def _confirm_closing(self, pages: Sequence[Page]) -> None:
        if pages:
            self.show_page(next(name for name, page in self.pages.items() if page is pages[0]))
            pages[0].document.confirm_quitting(lambda: self._confirm_closing(pages[1:]))
        else:
            self._is_close_confirmed = True
            QTimer.singleShot(0, self, self.close)

    def shut_down(self, timeout_seconds: float = 5.0) -> bool:
        """Stop the workers, and return whether all stopped.

        Only a clean close deletes autosaves.
        """
        start_time = time.monotonic()
        for page in self.pages.values():
            page.runner.stop_worker(0)
        stopped = [
            self._shut_down_page(page, start_time, timeout_seconds) for page in self.pages.values()
        ]
        return all(stopped)

    def _shut_down_page(self, page: Page, start_time: float, timeout_seconds: float) -> bool:
        document = page.document
        while True:
            is_stopped = page.shut_down()
            has_data_to_write = is_writing() or document.is_unsaved
            is_timed_out = time.monotonic() - start_time > (
                SAVE_TIMEOUT_SECONDS if has_data_to_write else timeout_seconds
            )
            if is_stopped or is_timed_out or page.runner.is_uninterruptible:
                break
        is_inactive = is_stopped or page.runner.is_uninterruptible
        error_message = document.close_document(self._is_close_confirmed) if is_inactive else ""
        if error_message:
            print(f"smarts: {error_message}", file=sys.stderr)
        document.autosave.release_lock()
        return is_stopped

    def report_learner_error(self, error: LearnerError) -> None:
        self.learners.report_error(error)

    def report_crash(self, error: BaseException) -> None:
        self._crash_reporter.report_error(error)
        for page in self.pages.values():
            page.runner.pause_run()
