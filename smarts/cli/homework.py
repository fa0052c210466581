"""`smarts homework`: check an instructor's file, and make the students' copy."""

import argparse

from smarts.cli.outputs import OutputFiles
from smarts.lessons.dry_run import describe_dry_run
from smarts.lessons.lesson import Lesson


def main(options: argparse.Namespace) -> int:
    homework = Lesson.load(options.homework)
    outputs = OutputFiles((options.out, homework.save_for_students), source=options.homework)
    print(describe_dry_run(homework))
    return outputs.write_all()
