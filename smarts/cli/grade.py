"""`smarts grade`: a class's submissions, graded in one step."""

import argparse

from smarts.cli.outputs import OutputFiles
from smarts.cli.run_setup import create_progress_bar
from smarts.grading.grader import grade
from smarts.grading.report import check_output_path


def main(options: argparse.Namespace) -> int:
    def show_progress(graded_count: int, total_count: int) -> None:
        bar.total = total_count
        bar.update(graded_count - bar.n)

    outputs = OutputFiles((options.out, lambda path: grades.to_csv(path)), source=options.homework)
    if options.out:
        check_output_path(options.out, options.hand_ins)
    with create_progress_bar(None, " students") as bar:
        bar.unit_scale = False
        grades = grade(options.homework, options.hand_ins, show_progress)
    # Without any grades, an existing table is not overwritten.
    status = outputs.write_all() if grades.grades else 2
    print(grades.summary())
    if grades.grades and not options.out:
        print("\nAdd --out grades.csv for each student's marks.")
    return status
