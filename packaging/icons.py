"""Rendering the icon in the Windows and macOS formats."""

from pathlib import Path

from PIL import Image
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

ICON_SIZE_PIXELS = 1024


def write_icons(svg_path: Path, output_directory: Path) -> None:
    rendered = QImage(ICON_SIZE_PIXELS, ICON_SIZE_PIXELS, QImage.Format.Format_RGBA8888)
    rendered.fill(0)
    with QPainter(rendered) as painter:
        QSvgRenderer(str(svg_path)).render(painter)
    image = Image.frombytes(
        "RGBA", (ICON_SIZE_PIXELS, ICON_SIZE_PIXELS), bytes(rendered.constBits())
    )
    for name in "icon.ico", "icon.icns":
        image.save(output_directory / name)
