"""Installs newly loaded custom learner classes in a workspace's run."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtWidgets import QWidget

from smarts.custom_learners.errors import STATE_ADVICE, PartialStateError
from smarts.custom_learners.loader import match_replacement_classes
from smarts.params.learner_class_field import LearnerClass, MissingLearner
from smarts.ui.session.session import Session
from smarts.ui.widgets.commands import ask_question


def install_learners(
    owner: QWidget,
    session: Session[Any],
    learner_classes: Sequence[LearnerClass],
    show_message: Callable[[str], None],
) -> None:
    """Continue or restart the run with `learner_classes`, prompting if either is possible."""

    def find_replacements() -> tuple[dict[LearnerClass, LearnerClass], int]:
        model = session.model
        return match_replacement_classes(model.params.learner_classes, learner_classes), model.steps

    def choose_action(result: tuple[dict[LearnerClass, LearnerClass], int]) -> None:
        replacements, steps = result
        name = " and ".join(
            learner_class.__name__
            for learner_class in replacements.values() or learner_classes[-1:]
        )

        def restart_run() -> None:
            def create_model() -> Any:
                if replacements:
                    return session.model.restarted(
                        session.model.params.replace_learner_classes(replacements)
                    )
                return session.model.scenario.bind_learners(
                    learner_classes, keep_built_in=True
                ).start()

            session.replace_model(
                create_model, on_done=lambda: show_message(f"Loaded {name}. Press Run.")
            )

        def continue_run(allow_partial_state: bool = False) -> None:
            def use_learners(model: Any) -> list[str] | PartialStateError:
                try:
                    return list(
                        model.use_learner(*learner_classes, allow_partial_state=allow_partial_state)
                    )
                except PartialStateError as error:
                    return error

            session.runner.submit_job(lambda: session.timeline.apply(use_learners), report_result)

        def report_result(result: list[str] | PartialStateError) -> None:
            if isinstance(result, PartialStateError):
                answers = {
                    "&Start again": restart_run,
                    "&Continue anyway": lambda: continue_run(allow_partial_state=True),
                    "Cancel": None,
                }
                ask_question(owner, f"{result.summary}\n\n{STATE_ADVICE}", answers)
            else:
                reset_notice = f" Reset {', '.join(result)}." if result else ""
                show_message(f"{name} goes on from step {steps:,}.{reset_notice}")

        if any(issubclass(learner_class, MissingLearner) for learner_class in replacements):
            continue_run()
        elif replacements and steps:
            ask_question(
                owner,
                f"{name} is reloaded. Start again with the same seed, or go on from step "
                f"{steps:,}? Going on keeps the values of its attributes, whatever __init__ "
                "now sets.",
                {"&Start again": restart_run, "&Go on": continue_run, "Cancel": None},
            )
        else:
            restart_run()

    session.runner.submit_job(find_replacements, choose_action)
