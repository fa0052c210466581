"""`smarts compile`: generate the machine code now, so that no first use has to wait for it."""

import argparse

from tqdm import tqdm

from smarts.simulation.registry import SPECS


def main(options: argparse.Namespace) -> int:
    jobs = [job for spec in SPECS.values() for job in spec.list_default_compile_jobs()]
    if options.all:
        jobs += [job for spec in SPECS.values() for job in spec.list_extra_compile_jobs()]
    for job in tqdm(jobs, "Compiling", bar_format="{l_bar}{bar}| {n}/{total}", disable=None):
        job()
    return 0
