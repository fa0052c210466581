"""The two dialogs of the Help menu."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QMessageBox, QTextBrowser, QWidget

from smarts import __version__
from smarts.storage.files import RESOURCES
from smarts.ui.widgets.basic import set_accessibility
from smarts.ui.widgets.commands import create_message_box
from smarts.ui.widgets.layout import create_column, fit_to_screen


def show_guide(parent: QWidget) -> None:
    dialog = QDialog(parent)
    dialog.setWindowTitle("How it works – SMARTS")
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    browser = set_accessibility(QTextBrowser(), "How it works")
    browser.document().setDocumentMargin(14)
    browser.setMarkdown((RESOURCES / "guide.md").read_text("utf-8"))
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
    buttons.rejected.connect(dialog.close)
    dialog.setLayout(create_column(browser, buttons, margin=10))
    fit_to_screen(dialog, QSize(640, 600))
    dialog.show()


def show_about(parent: QWidget) -> None:
    text = (
        f"SMARTS {__version__}\n\nSee reinforcement learning happen.\n\n"
        "An independent implementation, with defaults of its own, of the learning version of "
        "Michael Gasser's SMARTS simulator (Indiana University). The obstacle course is from an "
        "IBM article by M. Tim Jones. Free under the MIT licence."
    )
    create_message_box(parent, text, QMessageBox.Icon.Information).open()
