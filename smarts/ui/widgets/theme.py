"""The light and dark themes. Custom-painted widgets call `get_theme()` on every paint."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication


@dataclass(frozen=True, eq=False)
class Theme:
    window: str
    card: str
    border: str
    text: str
    muted: str
    accent: str
    on_accent: str
    highlight: str
    positive: str
    negative: str
    negative_fill: str
    warning: str
    ground: str
    grid: str
    plant: str
    rock: str
    berry: str
    night: str  # #AARRGGBB, blended over `ground`
    wall: str
    goal: str
    series: dict[str, str]  # keyed by the values of `Group.colour`


LIGHT = Theme(
    window="#f2f4f7", card="#ffffff", border="#d9dee6", text="#1c2430", muted="#5b6779",
    accent="#2463c9", on_accent="#ffffff", highlight="#dfe9fc", positive="#178a55",
    negative="#d03a26", negative_fill="#fce4df", warning="#965a00", ground="#fbfaf3",
    grid="#e3e0d0", plant="#35a366", rock="#868d9a", wall="#5d6675", goal="#f7c948",
    berry="#4b1d6e", night="#40273f9a",
    series={
        "red": "#d6432b", "blue": "#2463c9", "orange": "#c26f00", "purple": "#8446c7",
        "teal": "#0b8791", "pink": "#cc3d8b", "brown": "#86592d", "grey": "#586170",
    },
)  # fmt: skip
DARK = Theme(
    window="#171a20", card="#21252d", border="#39404c", text="#e6e9ef", muted="#a0aaba",
    accent="#6ba3ff", on_accent="#10141b", highlight="#2b3b58", positive="#3ec786",
    negative="#ff7a66", negative_fill="#482724", warning="#f2b950", ground="#1c2122",
    grid="#31383a", plant="#43b977", rock="#838b99", wall="#555d6b", goal="#f7c948",
    berry="#e3c4ff", night="#b8000018",
    series={
        "red": "#ff7d66", "blue": "#6ba3ff", "orange": "#f5aa3c", "purple": "#bd92f7",
        "teal": "#41c9d2", "pink": "#f787c3", "brown": "#c9a070", "grey": "#b3bcca",
    },
)  # fmt: skip

STYLE_SHEET_TEMPLATE = """
QFrame#card {{ background: {card}; border: 1px solid {border}; border-radius: 6px; }}
QPushButton, QToolButton {{
    background: {card}; border: 1px solid {border}; border-radius: 5px; padding: 5px 12px;
}}
QToolButton {{ padding: 4px 7px; }}
QToolButton[role="flat"] {{ background: transparent; border-color: transparent; padding: 2px 4px; }}
QToolButton[role="small"] {{ padding: 1px 3px; }}
QFileDialog QToolButton {{ background: #e4e7ec; }} /* Qt draws their arrows black in any theme */
QToolButton::menu-indicator {{ image: none; }}
QPushButton:hover, QToolButton:hover, QToolButton:checked {{ background: {highlight}; }}
QPushButton:focus, QToolButton:focus, QToolButton:checked {{ border-color: {accent}; }}
QToolButton[role="primary"], QPushButton:default {{
    background: {accent}; color: {on_accent}; border-color: {accent};
}}
QToolButton[role="primary"]:focus, QPushButton:default:focus {{ border-color: {text}; }}
QPushButton:disabled, QToolButton:disabled {{ background: transparent; color: {faint}; }}
QLineEdit {{ background: {card}; border: 1px solid {border}; border-radius: 4px; padding: 3px; }}
QLineEdit:disabled {{ background: transparent; color: {faint}; }}
QLineEdit:focus {{ border-color: {accent}; }}
QLineEdit[invalid="true"] {{ border-color: {negative}; background: {negative_fill}; }}
QLabel[role="muted"] {{ color: {muted}; }}
QLabel[role="error"] {{ color: {negative}; }}
QLabel[role="notice"] {{ color: {warning}; }}
QLabel[role="heading"] {{ font-weight: bold; }}
QLabel[role="hint"] {{ background: {highlight}; border-radius: 4px; padding: 8px; }}
QLabel[role="toast"] {{
    background: {card}; border: 1px solid {accent}; border-radius: 6px; padding: 10px;
}}
QPlainTextEdit {{ border: none; background: {highlight}; border-radius: 4px; }}
QScrollArea {{ border: none; background: transparent; }}
QScrollBar {{ background: {window}; }}
QScrollBar:vertical {{ width: 14px; }}
QScrollBar:horizontal {{ height: 14px; }}
QScrollBar::handle {{ background: {faint}; border-radius: 4px; margin: 3px; }}
QScrollBar::handle:vertical {{ min-height: 24px; }}
QScrollBar::handle:horizontal {{ min-width: 24px; }}
QScrollBar::handle:hover, QScrollBar::handle:pressed {{ background: {muted}; }}
QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; border: none; }}
QScrollBar::add-page, QScrollBar::sub-page {{ background: none; }}
QTableView {{ border: none; background: {card}; selection-background-color: {highlight};
    selection-color: {text}; }}
QHeaderView::section {{ background: {card}; color: {muted}; border: none; padding: 3px 2px;
    border-bottom: 1px solid {border}; }}
QTabWidget::pane {{ border: none; }}
QTabBar::tab {{ background: transparent; color: {muted}; padding: 2px 14px;
    border-bottom: 2px solid transparent; }}
QTabBar::tab:selected {{ color: {text}; border-color: {accent}; }}
QTabBar::tab:focus {{ background: {highlight}; }}
QMenuBar {{ background: {window}; border: none; }}
QMenuBar::item:selected, QMenu::item:selected {{ background: {highlight}; color: {text}; }}
QMenu {{ background: {card}; border: 1px solid {faint}; padding: 3px 0; }}
QMenu::item:disabled {{ color: {faint}; }}
QDialogButtonBox {{ dialogbuttonbox-buttons-have-icons: 0; }}
QSplitter::handle {{ background: transparent; }}
QSlider::groove:horizontal {{ height: 4px; background: {border}; border-radius: 2px; }}
QSlider::handle:horizontal {{ background: {accent}; width: 12px; margin: -5px 0;
    border: 1px solid {accent}; border-radius: 7px; }}
QSlider::handle:horizontal:focus {{ border-color: {text}; }}
QSlider::handle:horizontal:disabled {{ background: {border}; border-color: {border}; }}
QProgressBar {{ background: {border}; border: none; border-radius: 4px; max-height: 8px; }}
QProgressBar::chunk {{ background: {positive}; border-radius: 4px; }}
"""

_current_theme: Theme | None = None


def get_theme() -> Theme:
    return _current_theme or LIGHT


@cache
def apply_darkness(theme: Theme, darkness: float) -> Theme:
    """Return `theme` with its ground colors blended for `darkness`, from 0 (day) to 1 (night)."""
    night = QColor(theme.night)
    opacity = darkness * night.alphaF()

    def blend_with_night(color: str) -> str:
        day = QColor(color)
        channels = (
            round(get_channel(day) + opacity * (get_channel(night) - get_channel(day)))
            for get_channel in (QColor.red, QColor.green, QColor.blue)
        )
        return QColor(*channels).name()

    return replace(
        theme,
        ground=blend_with_night(theme.ground),
        grid=blend_with_night(theme.grid),
        highlight=blend_with_night(theme.highlight),
    )


@contextmanager
def use_light_theme() -> Iterator[None]:
    """Apply the light theme temporarily.

    Qt paints only between events, so it is never displayed.
    """
    previous_name = "Dark" if get_theme() is DARK else "Light"
    apply_theme("Light")
    try:
        yield
    finally:
        apply_theme(previous_name)


def apply_theme(name: str) -> None:
    """Apply the theme `name`: "Light", "Dark", or any other value for the system's scheme."""
    global _current_theme
    system_is_dark = QApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    theme = {"Light": LIGHT, "Dark": DARK}.get(name, DARK if system_is_dark else LIGHT)
    app = QApplication.instance()
    if theme is _current_theme or not isinstance(app, QApplication):
        return
    if _current_theme is None:
        app.setStyle("Fusion")
    _current_theme = theme

    disabled_color = QColor(theme.muted)
    disabled_color.setAlphaF(0.55)
    palette = QPalette(QColor(theme.card), QColor(theme.window))
    role = QPalette.ColorRole
    for roles, color in (
        ((role.WindowText, role.Text, role.ButtonText, role.ToolTipText), theme.text),
        ((role.Base, role.ToolTipBase), theme.card),
        ((role.Highlight, role.Link, role.Accent), theme.accent),
        ((role.HighlightedText,), theme.on_accent),
        ((role.PlaceholderText,), theme.muted),
        ((role.AlternateBase,), theme.window),
    ):
        for color_role in roles:
            palette.setColor(color_role, QColor(color))
    for color_role in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, color_role, disabled_color)
    app.setPalette(palette)
    replace_style_sheet(
        app,
        STYLE_SHEET_TEMPLATE.format(
            **vars(theme), faint=disabled_color.name(QColor.NameFormat.HexArgb)
        ),
    )


def replace_style_sheet(app: QApplication, style_sheet: str) -> None:
    app.setStyleSheet("")  # replacing one style sheet directly with another is 4 times slower
    app.setStyleSheet(style_sheet)
