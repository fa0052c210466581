"""`smarts`: open the window."""

import argparse

from smarts.cli.signals import defer_signals


def main(options: argparse.Namespace) -> int:
    from smarts.ui.app.launch import launch_app

    with defer_signals() as stop_request:
        return launch_app(
            getattr(options, "file", None), lambda: stop_request.status, options.learner
        )
