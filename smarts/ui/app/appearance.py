"""The window's theme, text size and layout, which persist in the settings."""

from collections.abc import Callable, Iterable
from functools import partial

from PySide6.QtCore import QByteArray, QObject
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QApplication, QMenu, QSplitter

from smarts.ui.session.tab import MainWindowBase, Page
from smarts.ui.widgets import text_size, theme
from smarts.ui.widgets.commands import create_action, fill_menu
from smarts.ui.widgets.panels import PanelToggle


class Appearance(QObject):
    def __init__(self, window: MainWindowBase) -> None:
        super().__init__(window)
        self._window = window
        self._settings = window.settings
        self._apply_theme()
        text_size.apply_text_size(str(self._settings.value("text size")))
        QApplication.styleHints().colorSchemeChanged.connect(self._apply_theme)

        self.pictures_action = create_action(
            self,
            "Pictures in the screen's &theme",
            self._save_export_theme,
            tooltip="Otherwise they are light, for slides and reports.",
            checkable=True,
        )
        self.pictures_action.setChecked(self._settings.value("pictures") == "screen")
        self._save_export_theme()

    def create_menu_entries(self) -> list[QAction | QMenu | None]:
        return [
            self._create_choice_menu(
                "&Theme", "theme", ("System", "Light", "Dark"), self.choose_theme
            ),
            self._create_choice_menu(
                "Text &size", "text size", text_size.TEXT_SCALES, self.choose_text_size
            ),
            create_action(
                self, "&Reset layout", self.reset_layout, tooltip="Show every panel, as at first."
            ),
        ]

    def _create_choice_menu(
        self, title: str, key: str, names: Iterable[str], on_selected: Callable[[str], None]
    ) -> QMenu:
        group = QActionGroup(self)
        for index, name in enumerate(names):
            choice = create_action(group, name, partial(on_selected, name), checkable=True)
            choice.setChecked(index == 0 or name == self._settings.value(key))
        return fill_menu(QMenu(title, self._window), group.actions())

    def choose_theme(self, name: str) -> None:
        self._settings.setValue("theme", name)
        self._apply_theme()

    def _apply_theme(self) -> None:
        theme.apply_theme(str(self._settings.value("theme", "System")))

    def choose_text_size(self, name: str) -> None:
        self._settings.setValue("text size", name)
        text_size.apply_text_size(name)

    def _save_export_theme(self) -> None:
        uses_screen_theme = self.pictures_action.isChecked()
        self._settings.setValue("pictures", "screen" if uses_screen_theme else "light")
        self._window.setProperty("pictures as on screen", uses_screen_theme)

    def restore_layout(self, name: str, page: Page) -> None:
        for splitter in page.findChildren(QSplitter):
            state = self._settings.value(f"split/{splitter.objectName()}")
            if isinstance(state, QByteArray):
                splitter.restoreState(state)
        for panel in page.findChildren(PanelToggle):
            key = f"panels/{name}/{panel.text()}"
            panel.setChecked(self._settings.value(key) != "hidden")
            panel.toggled.connect(partial(self._save_panel_visibility, key))

    def _save_panel_visibility(self, key: str, is_visible: bool) -> None:
        self._settings.setValue(key, "shown" if is_visible else "hidden")

    def save_splitters(self) -> None:
        for splitter in self._window.findChildren(QSplitter):
            if splitter.property("usual"):
                self._settings.setValue(f"split/{splitter.objectName()}", splitter.saveState())

    def reset_layout(self) -> None:
        for panel in self._window.findChildren(PanelToggle):
            panel.show_panel()
        for splitter in self._window.findChildren(QSplitter):
            if default_sizes := splitter.property("usual"):
                splitter.setSizes(default_sizes)
        for group in ("panels", "split"):  # for the workspaces that have not been opened yet
            self._settings.remove(group)
