"""No setting of one document carries over to the next."""

import pytest

from smarts.lessons.lesson import list_bundled_lessons
from smarts.ui.session.manual_control import ManualControlBar
from tests.support.ui_helpers import choose_file_from_menu

SCENARIOS = {"Mazes": 'maze = "S..$"\n', "Critters": "critters = 4\n"}
HOMEWORK = '[lesson]\ntitle = "T"\n[[questions]]\nask = "?"\n'


def describe_view(workspace):
    return {
        "speed": workspace.runner.speed,
        "steps": workspace.steps_field.text(),
        "plots": list(workspace.plots.chart_names),
        "manual_control": [
            bar.toggle.isChecked() for bar in workspace.findChildren(ManualControlBar)
        ],
        "planner": workspace.session.secondary_timeline,
        "selection": workspace.selection.index if hasattr(workspace, "selection") else None,
        "can_run": workspace.can_run,
    }


@pytest.mark.parametrize("workspace", SCENARIOS)
def test_a_scenario_or_a_homework_opens_the_same_after_any_lesson(open_app, tmp_path, workspace):
    scenario_path = tmp_path / "scenario.toml"
    scenario_path.write_text(SCENARIOS[workspace])
    homework_path = tmp_path / "homework.toml"
    homework_path.write_text(SCENARIOS[workspace] + HOMEWORK)
    user = open_app()
    choose_file_from_menu(user, "Open", scenario_path)
    expected = describe_view(user.workspace)
    for lesson in list_bundled_lessons("lessons"):
        user.window.files.open_path(lesson.path)
        if user.wait_until_idle().workspace is not user.window.pages[workspace]:
            continue
        user.window.files.open_path(str(scenario_path))
        assert describe_view(user.wait_until_idle().workspace) == expected, lesson.title
        user.window.files.open_path(lesson.path)
        user.wait_until_idle().window.files.open_path(str(homework_path))
        user.wait_until_idle().enter_text("Your name", "Al")
        assert user.workspace.plots.chart_names == expected["plots"], lesson.title
