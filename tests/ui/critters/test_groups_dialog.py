from PySide6.QtWidgets import QLabel, QScrollArea

from smarts import Group, Params
from smarts.ui.critters import groups_dialog


def test_the_dialog_requests_enough_width_for_all_groups(user, monkeypatch):
    monkeypatch.setattr(groups_dialog, "fit_to_screen", lambda window, size: window.resize(size))
    params = Params(groups=[Group(name, 1) for name in "ABCDE"])
    dialog = groups_dialog.GroupsDialog(user.window, lambda: params, print)
    dialog.show()
    user.wait_until_idle()
    assert dialog.findChild(QScrollArea).horizontalScrollBar().maximum() == 0
    dialog.close()


def test_group_names_are_visible_above_the_evolution_rows(user):
    params = Params(groups=[Group(name, 1) for name in "ABC"])
    dialog = groups_dialog.GroupsDialog(user.window, lambda: params, print)
    dialog.show()

    def get_visible_names():
        visible_labels = [
            label for label in dialog.findChildren(QLabel) if not label.visibleRegion().isEmpty()
        ]
        return {label.text() for label in visible_labels} & {"A", "B", "C", "<b>Bees"}

    assert not get_visible_names()
    user.click_button("Remove")
    user.fill_field("Name", "<b>Bees")
    user.click_button("Evolution")
    user.qtbot.waitUntil(lambda: get_visible_names() == {"A", "<b>Bees"})
    dialog.close()
