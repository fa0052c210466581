"""Exporting a widget as a PNG or SVG image."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from PySide6.QtCore import QBuffer, QPoint
from PySide6.QtGui import QAction, QColor, QImage, QPainter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QWidget

from smarts.errors import InputError
from smarts.storage.files import write_atomically
from smarts.ui.plots.plot import Plot
from smarts.ui.widgets import theme
from smarts.ui.widgets.basic import EXPORT_PROPERTIES_KEY
from smarts.ui.widgets.commands import Callback, create_action, create_message_box
from smarts.ui.widgets.file_dialogs import IMAGE_FILTER, show_save_dialog
from smarts.ui.widgets.panels import show_containing_panel
from smarts.ui.widgets.zoom import ZoomView

PNG_SCALE = 2


def save_image(widget: QWidget, path: str) -> None:
    """Save `widget` as SVG if `path` ends in .svg, and otherwise as PNG."""
    as_svg = Path(path).suffix.lower() == ".svg"
    with _prepare_for_export(widget, 1 if as_svg else PNG_SCALE):
        data = _encode_image(widget, as_svg)
    with write_atomically(path) as file:
        file.write(data)


@contextmanager
def _prepare_for_export(widget: QWidget, scale: int) -> Iterator[None]:
    with ExitStack() as cleanup:
        cleanup.callback(widget.resize, widget.size())
        if isinstance(widget, Plot):
            cleanup.callback(widget.scale_pens, None)
        for child in (*widget.findChildren(QWidget), widget):
            for name, value in (child.property(EXPORT_PROPERTIES_KEY) or {}).items():
                original_value = child.property(name)
                if original_value != value:
                    cleanup.callback(child.setProperty, name, original_value)
                    child.setProperty(name, value)
        if isinstance(widget, Plot):
            widget.scale_pens(scale)
        yield


def _encode_image(widget: QWidget, as_svg: bool) -> bytes:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    if as_svg:
        generator = QSvgGenerator()
        generator.setOutputDevice(buffer)
        generator.setSize(widget.size())
        generator.setViewBox(widget.rect())
        generator.setResolution(widget.logicalDpiY())
        _render_widget(widget, QPainter(generator))
    else:
        image = QImage(widget.size() * PNG_SCALE, QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(PNG_SCALE)
        _render_widget(widget, QPainter(image))
        image.save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())


def _render_widget(widget: QWidget, painter: QPainter) -> None:
    with painter:
        painter.fillRect(widget.rect(), QColor(theme.get_theme().card))
        if isinstance(widget, ZoomView):
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(widget.font())
            widget.draw_content(painter)
        else:
            widget.render(painter, QPoint(), renderFlags=QWidget.RenderFlag.DrawChildren)


@contextmanager
def _use_export_theme(owner: QWidget, redraw: Callback) -> Iterator[None]:
    """Apply the light theme temporarily, unless the user chose to export the screen's theme."""
    with ExitStack() as cleanup:
        if theme.get_theme() is theme.DARK and not owner.window().property("pictures as on screen"):
            cleanup.callback(redraw)
            cleanup.enter_context(theme.use_light_theme())
            redraw()
        yield


def create_image_export_actions(
    owner: QWidget, redraw: Callback, widgets: Mapping[str, QWidget]
) -> list[QAction]:
    """Create an export action for each of `widgets`.

    `redraw` must update their content synchronously, in the colors of the current theme.
    """

    def save_widget(widget: QWidget, path: str) -> None:
        try:
            with _use_export_theme(owner, redraw):
                save_image(widget, path)
        except InputError as error:
            create_message_box(owner, str(error)).open()

    def prompt_for_path(name: str) -> None:
        on_selected = partial(save_widget, widgets[name])
        # A hidden panel is not laid out, so its image would be blank.
        show_containing_panel(widgets[name])
        show_save_dialog(
            owner,
            f"Export {name.lower()}",
            IMAGE_FILTER,
            name.lower().replace(" ", "-"),
            on_selected,
        )

    return [
        create_action(owner, f"{name} as PNG or SVG…", partial(prompt_for_path, name))
        for name in widgets
    ]
