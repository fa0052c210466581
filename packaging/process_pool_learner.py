"""A learner that starts worker processes. build.py runs it to test multiprocessing in a bundle."""

import multiprocessing
import pkgutil
from concurrent.futures import ProcessPoolExecutor

import numpy as np

import smarts

# Each of these modules loads a shared library, which a worker must find in the bundle.
VERSION_ATTRIBUTES = [
    "compression.zstd:zstd_version",
    "decimal:__libmpdec_version__",
    "sqlite3:sqlite_version",
    "ssl:OPENSSL_VERSION",
]


def check_workers(start_method: str) -> None:
    expected = list(map(pkgutil.resolve_name, VERSION_ATTRIBUTES))
    with ProcessPoolExecutor(1, multiprocessing.get_context(start_method)) as executor:
        actual = list(executor.map(pkgutil.resolve_name, VERSION_ATTRIBUTES))
    if actual != expected:
        raise RuntimeError(f"A {start_method} worker loaded {actual}; expected {expected}.")


for start_method in {"spawn", multiprocessing.get_start_method()}:
    check_workers(start_method)


class ProcessPoolLearner(smarts.Learner):
    def __init__(self, inputs, actions, params, random):
        self.action_count = actions

    def q_values(self, inputs):
        return np.zeros(self.action_count)

    def learn(self, step):
        pass
