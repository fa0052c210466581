"""Reading, rewriting and corrupting archives."""

import json
import zipfile
from contextlib import contextmanager

import numpy as np

FUZZ_VALUES = [None, True, -1, 0, 1, 3, 7, 0.5, 10**15, 10**30, float("nan"), "", "x", [], [[]], {}]


@contextmanager
def rewrite_archive(source, path):
    """Yield the record and members of `source` for modification, then write them to `path`."""
    members = read_members(source)
    record = json.loads(members["smarts.json"])
    yield record, members
    write_zip(path, members | {"smarts.json": json.dumps(record)})


def read_members(path):
    with zipfile.ZipFile(path) as file:
        return {name: file.read(name) for name in file.namelist()}


def write_zip(path, members):
    with zipfile.ZipFile(path, "w") as file:
        for name, data in members.items():
            file.writestr(name, data)


def corrupt_byte(rng, data):
    index = rng.randrange(len(data))
    return (
        data[:index]
        + bytes([rng.choice([0, 1, 2, 6, 127, 255, rng.randrange(256)])])
        + data[index + 1 :]
    )


def corrupt_value(rng, value):
    if not value or not isinstance(value, dict | list) or rng.random() < 0.1:
        return rng.choice(FUZZ_VALUES)
    key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
    value[key] = corrupt_value(rng, value[key])
    return value


def corrupt_file(rng, sample, path):
    path.write_bytes(corrupt_byte(rng, sample.read_bytes()))


def corrupt_array(rng, sample, path):
    members = read_members(sample)
    name = rng.choice([name for name, data in members.items() if data][1:])
    write_zip(path, members | {name: corrupt_byte(rng, members[name])})


def corrupt_record(rng, sample, path):
    members = read_members(sample)
    record = corrupt_value(rng, json.loads(members["smarts.json"]))
    write_zip(path, members | {"smarts.json": json.dumps(record)})


def corrupt_line(rng, sample, path):
    lines = sample.read_text("utf-8").splitlines()
    name = rng.choice(lines).partition("=")[0]
    fuzzed_line = f"{name} = {json.dumps(rng.choice(FUZZ_VALUES))}"
    lines[rng.randrange(len(lines))] = rng.choice([fuzzed_line, fuzzed_line, "", rng.choice(lines)])
    path.write_text("\n".join(lines), "utf-8")


def read_stored_array(path, name, dtype):
    return np.frombuffer(read_members(path)[name], dtype).tolist()


def get_result_tables(results):
    return results.rows(), list(results.build_curve_table().rows)
