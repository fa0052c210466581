"""Non-blocking file dialogs."""

import os
import re
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QWidget

from smarts.storage.files import get_backup_directory
from smarts.ui.widgets.commands import ask_question

IMAGE_FILTER = "PNG picture (*.png);;SVG drawing (*.svg)"
CSV_FILTER = "Table for a spreadsheet (*.csv)"


def _create_dialog(
    parent: QWidget, title: str, file_filter: str, on_selected: Callable[[str], object]
) -> QFileDialog:
    window = parent.window()
    dialog = QFileDialog(window, title, window.property("folder") or "", file_filter)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

    def on_accepted() -> None:
        path = str(Path(dialog.selectedFiles()[0]))  # with native separators
        if Path(path).parent != get_backup_directory():  # old files there are deleted
            window.setProperty("folder", str(Path(path).parent))
        on_selected(path)

    dialog.accepted.connect(on_accepted)
    return dialog


def _parse_suffixes(file_filter: str) -> list[str]:
    return re.findall(r"\*\.(\w+)", file_filter)


def show_open_dialog(
    parent: QWidget,
    title: str,
    file_filter: str,
    on_selected: Callable[[str], object],
    directory: Path | None = None,
) -> None:
    dialog = _create_dialog(parent, title, f"{file_filter};;All files (*)", on_selected)
    if directory:
        dialog.setDirectory(str(directory))
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    dialog.open()


def show_save_dialog(
    parent: QWidget,
    title: str,
    file_filter: str,
    default_stem: str,
    on_selected: Callable[[str], object],
) -> None:
    """Ask for a path and pass it to `on_selected`. `default_stem` is the suggested name."""

    def on_path_selected(path: str) -> None:
        if Path(path).suffix[1:].lower() in _parse_suffixes(file_filter):
            on_selected(path)
            return
        # Qt treats ".5" in "gamma 0.5" as a suffix, so it neither appends the default suffix
        # nor checks whether the resulting path exists.
        full_path = f"{path}.{dialog.defaultSuffix()}"
        if os.path.lexists(full_path):
            question = f"“{Path(full_path).name}” already exists. Replace it?"
            ask_question(
                parent, question, {"&Replace": lambda: on_selected(full_path), "Cancel": None}
            )
        else:
            on_selected(full_path)

    dialog = _create_dialog(parent, title, file_filter, on_path_selected)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)

    def set_default_suffix(selected_filter: str) -> None:
        dialog.setDefaultSuffix(_parse_suffixes(selected_filter)[0])

    dialog.filterSelected.connect(set_default_suffix)
    set_default_suffix(file_filter)
    dialog.selectFile(f"{default_stem}.{dialog.defaultSuffix()}")
    dialog.open()
