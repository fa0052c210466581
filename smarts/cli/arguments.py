"""What the command line accepts."""

import argparse
import textwrap
from collections.abc import Sequence
from pathlib import Path

from smarts import __version__
from smarts.errors import make_unknown_name_error
from smarts.params.limits import SEED, STEPS
from smarts.simulation.registry import SPECS

COMMANDS = {
    "run": "run a critter world with no display, and report how it went",
    "maze": "train an agent in a maze, and print the path that it has learned",
    "task": "run an agent in one of the textbook's tasks, such as the bandit",
    "sweep": "run many repeats of several settings, and compare them",
    "homework": "check a homework, and make the students' copy",
    "grade": "grade a class's hand-ins",
    "compile": "compile the default world and maze now, so that their first use does not wait",
}
IMPORT_OPTIONS = {
    "legend": ("SYMBOL=MEANING,…", "what a maze file's symbols mean, as in 1=wall,0=floor"),
    "start": ("ROW,COLUMN", "where a maze file's start is, counting from 0"),
    "goal": ("ROW,COLUMN", "where its goal is"),
}


def parse_arguments(argv: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="smarts",
        description="See reinforcement learning happen. With no command this opens the app, "
        "and `smarts FILE` opens a file in it.",
    )
    parser.add_argument("--version", action="version", version=f"SMARTS {__version__}")
    parser.add_argument("--learner", metavar="FILE.py", help="open the app with your own learner")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")

    def add_run_command(name: str, kind: str) -> argparse.ArgumentParser:
        subparser = commands.add_parser(
            name,
            help=COMMANDS[name],
            description=f"{COMMANDS[name].capitalize()}.",
            epilog=_format_parameter_help(kind) if name in argv[:1] else None,
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        subparser.add_argument(
            "--seed", metavar="S", help="the same seed repeats a run (default: new)"
        )
        subparser.add_argument(
            "--set", metavar="NAME=VALUE", action="append", default=[], help="set a parameter"
        )
        subparser.add_argument(
            "--learner",
            metavar="FILE.py",
            action="append",
            dest="learners",
            default=[],
            help=(
                argparse.SUPPRESS  # a task refuses it, with a message
                if kind == "task"
                else "run this Python file, and use the learner in it"
            ),
        )
        return subparser

    run = add_run_command("run", "world")
    run.add_argument("file", nargs="?", metavar="FILE", help="a saved world or a scenario")
    run.add_argument("--save", metavar="FILE", help="save the world at the end, as .smarts")
    run.add_argument("--weights", metavar="FILE", help="write the weights, as CSV")
    run.add_argument("--generations", metavar="FILE", help="write fitness by generation, as CSV")
    run.add_argument("--genes", metavar="FILE", help="write the genes, as CSV")
    run.add_argument("--steps", metavar="N", default=5000, help="how many to take (default: 5000)")
    run.add_argument("--json", action="store_true", help="print the summary as JSON")
    run.add_argument("--csv", metavar="FILE", help="write the learning curve")

    maze = add_run_command("maze", "maze")
    maze.add_argument(
        "file",
        nargs="?",
        default="obstacle-course",
        metavar="NAME|FILE",
        help="obstacle-course (the default), mosquitoes-and-mangoes, labyrinth, jumps, corners, "
        "four-by-three, book-grid, bridge, two-exits, frozen-lake, slippery-lake, windy, "
        "cliff-walk, noisy-steps, dyna, shortcut, or a file",
    )
    maze.add_argument(
        "--solve",
        nargs="?",
        const="value-iteration",
        metavar="METHOD",
        help="print V instead of training: value-iteration (the default), random-policy or "
        "policy-iteration",
    )
    maze.add_argument("--iterations", metavar="N", help="of --solve (default: until it settles)")
    maze.add_argument("--size", metavar="WxH", help="of the labyrinth (default: 21x21)")
    maze.add_argument(
        "--steps",
        metavar="N",
        help="how many to take (default: until the greedy path is optimal, up to a cap of "
        "1,000 × cells × shortest path, and from 10 million to 2 billion)",
    )
    maze.add_argument("--json", action="store_true", help="print the result and Q-values as JSON")
    maze.add_argument("--csv", metavar="FILE", help="write the steps and return per episode")
    maze.add_argument("--save", metavar="FILE", help="save the run at the end, as .smarts")

    task = add_run_command("task", "task")
    task.add_argument("file", nargs="?", metavar="NAME|FILE", help="a task listed below, or a file")
    task.add_argument("--steps", metavar="N", help="how many to take (default: as the task says)")
    task.add_argument("--json", action="store_true", help="print the metrics and Q-values as JSON")
    task.add_argument("--csv", metavar="FILE", help="write the learning curve")
    task.add_argument("--save", metavar="FILE", help="save the run at the end, as .smarts")

    sweep = add_run_command("sweep", "world")
    sweep.add_argument(
        "file",
        nargs="?",
        metavar="FILE",
        help="a scenario, a saved run, a maze's or a task's name, or an experiment to resume",
    )
    sweep.add_argument(
        "--vary",
        metavar="NAME=A,B,C",
        action="append",
        default=[],
        help="the values to try; or NAME=FROM:TO:COUNT, or NAME=FROM:TO:COUNT:log. "
        "A group's parameter is GROUP.NAME. "
        "`smarts maze --help` and `smarts task --help` list their own parameters",
    )
    sweep.add_argument("--repeats", metavar="N", help="runs of each setting (default: 10)")
    sweep.add_argument(
        "--steps",
        metavar="N",
        help="of each run (default: 5000; in a maze, 100000; in a task, as the task says)",
    )
    sweep.add_argument(
        "--episodes",
        metavar="N",
        help="of each run in a maze or an episodic task, instead of --steps. It measures return "
        "and steps per episode, and stops if an episode has not ended after 10 million steps",
    )
    sweep.add_argument("--workers", metavar="N", help="runs at once (default: one per core)")
    sweep.add_argument("--out", metavar="FILE.csv", help="write a row for each run and group")
    sweep.add_argument("--curves", metavar="FILE.csv", help="write the mean learning curves")
    sweep.add_argument("--save", metavar="FILE", help="save the runs as they finish, as .smarts")

    for name in "homework", "grade":
        subparser = commands.add_parser(
            name, help=COMMANDS[name], description=f"{COMMANDS[name].capitalize()}."
        )
        subparser.add_argument(
            "homework", metavar="HOMEWORK", help="the instructor's file, with the answers"
        )
        subparser.set_defaults(learners=[])
        if name == "grade":
            subparser.add_argument(
                "hand_ins", metavar="FOLDER_OR_ZIP", help="as a course site gives it"
            )
            subparser.add_argument("--out", metavar="FILE.csv", help="write a row for each student")
        else:
            subparser.add_argument(
                "--out", metavar="FILE.toml", help="write a copy with no answers"
            )

    compile_parser = commands.add_parser(
        "compile", help=COMMANDS["compile"], description=f"{COMMANDS['compile'].capitalize()}."
    )
    compile_parser.add_argument(
        "--all", action="store_true", help="and every other kind of world, maze and task"
    )
    compile_parser.set_defaults(learners=[])

    for subparser in (run, maze):
        subparser.add_argument(
            "--allow-partial-state",
            action="store_true",
            help="continue a saved run even if part of its learner's state was not saved",
        )

    for subparser in (maze, sweep):
        for name, (metavar, help_text) in IMPORT_OPTIONS.items():
            subparser.add_argument(f"--{name}", metavar=metavar, help=help_text)

    app_parser = argparse.ArgumentParser(prog="smarts", add_help=False, allow_abbrev=False)
    app_parser.add_argument("--learner")
    app_options, remaining = app_parser.parse_known_args(argv)
    if remaining and not remaining[0].startswith("-") and remaining[0] not in COMMANDS:
        if len(remaining) == 1 and (Path(remaining[0]).suffix or Path(remaining[0]).exists()):
            return argparse.Namespace(command="app", file=remaining[0], learner=app_options.learner)
        raise make_unknown_name_error("command", remaining[0], COMMANDS)
    options = parser.parse_args(_join_legend_argument(argv))
    if options.command and options.learner:
        options.learners.append(options.learner)
    options.command = options.command or "app"
    for name, field in {"steps": STEPS, "seed": SEED}.items():
        if getattr(options, name, None) is not None:
            setattr(options, name, field.validate_value(getattr(options, name)))
    return options


def get_import_options(options: argparse.Namespace) -> dict[str, str | None]:
    return {name: getattr(options, name) for name in IMPORT_OPTIONS}


def _join_legend_argument(argv: Sequence[str]) -> list[str]:
    """Join `--legend` to its value, since argparse would read `-=floor` as an option."""
    arguments = list(argv)
    if "--legend" in arguments[:-1]:
        index = arguments.index("--legend")
        if "=" in arguments[index + 1]:
            arguments[index : index + 2] = [f"--legend={arguments[index + 1]}"]
    return arguments


def _format_parameter_help(kind: str) -> str:
    lines = []
    for heading, params_class in SPECS[kind].list_params_classes().items():
        lines.append(f"{heading}, with their defaults:")
        for name, field in params_class.get_fields().items():
            prefix = f"  {name}={field.describe_value(getattr(params_class, name))}".ljust(28)
            text = f"{field.help} ({field.accepted_values})"
            lines.append(textwrap.fill(text, 96, initial_indent=prefix, subsequent_indent=" " * 28))
    return "\n".join(lines)
