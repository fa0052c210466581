"""Importing from a file or the clipboard, with a preview dialog if a maze is ambiguous."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QBuffer, QMimeData
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

from smarts.errors import InputError
from smarts.simulation.loader import open_file
from smarts.storage.toml_io import MAX_TEXT_BYTES
from smarts.tasks.maze.loader import import_scenario
from smarts.tasks.maze.parsers.import_options import AmbiguousMazeError
from smarts.ui.maze.preview import ImportPreviewDialog
from smarts.ui.session.tab import Page


def import_with_preview(
    page: Page, title: str, read: Callable[[], Any], on_done: Callable[[Any], object]
) -> None:
    """Call `read` in the worker thread, and pass its result to `on_done`.

    If the maze is ambiguous, the preview dialog first asks the user to resolve it.
    """

    def try_read() -> Any:
        try:
            return read()
        except InputError as error:
            if isinstance(error.__cause__, AmbiguousMazeError):
                return error.__cause__
            raise

    def on_result(result: Any) -> None:
        if isinstance(result, AmbiguousMazeError):
            ImportPreviewDialog(
                page,
                title,
                result,
                lambda create_maze: page.runner.submit_job(create_maze, on_done),
            ).open()
        else:
            on_done(result)

    page.runner.submit_job(try_read, on_result)


def import_clipboard_maze(page: Page, on_done: Callable[[Any], object]) -> None:
    """Import the clipboard's text or image, or a file that was copied in a file manager."""
    clipboard = QApplication.clipboard()
    path = get_single_file_path(clipboard.mimeData())
    text = clipboard.text()
    # A spreadsheet also copies its cells as an image, and a browser also copies an image's URL.
    image = QImage() if path or {"\n", "\t"} & set(text.strip()) else clipboard.image()

    def read_clipboard() -> Any:
        try:
            if path:
                loaded_object = open_file(path)
                if loaded_object.KIND != "maze":
                    raise InputError("That file holds something else. Use File → Open.")
                return loaded_object
            if len(text) > MAX_TEXT_BYTES:
                raise InputError(f"It is longer than the limit of {MAX_TEXT_BYTES:,} characters.")
            return import_scenario(text if image.isNull() else _encode_png(image)).start()
        except InputError as error:
            cause = error.__cause__ if path else error
            raise InputError(f"Cannot paste that as a maze. {error}") from cause

    import_with_preview(page, "Paste a maze", read_clipboard, on_done)


def get_single_file_path(data: QMimeData | None) -> str | None:
    paths = [url.toLocalFile() for url in data.urls() if url.isLocalFile()] if data else []
    return paths[0] if len(paths) == 1 else None


def _encode_png(image: QImage) -> bytes:
    from smarts.tasks.maze.parsers.image import check_image_size  # Pillow is slow to import

    check_image_size(image.width(), image.height())
    buffer = QBuffer()
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())
