"""The diagnosis of a failing run, in the window."""

from smarts import Params
from tests.support.ui_helpers import (
    create_reference_world,
)


def test_the_diagnosis_is_shown_only_for_a_failing_run(user):
    user.run_steps(3000)
    assert user.workspace.notice.text() == ""
    user.set_params(eating_reward=0)
    user.click_button("Restart")
    user.run_steps(5000)
    assert (
        create_reference_world(5000, Params(eating_reward=0)).diagnosis()
        in user.workspace.notice.text()
    )
    user.find_widget("Timeline").setValue(0)
    assert user.wait_until_idle().workspace.notice.text() == ""
