"""Saved worlds and critters resume exactly; an invalid file is rejected with its name."""

import errno
import json
import os
import random
from pathlib import Path

import numpy as np
import pytest

from smarts import Brain, InputError, Params, Texture, World
from smarts.simulation.loader import open_file
from smarts.storage import archive
from smarts.storage.archive import VERSION
from smarts.tasks.critters.reports import build_curve_table, build_weight_table, summarize_world
from tests.support.archives import (
    corrupt_array,
    corrupt_file,
    corrupt_line,
    corrupt_record,
    read_members,
    read_stored_array,
    write_zip,
)
from tests.support.paths import SAMPLES
from tests.support.version_1 import assert_nothing_lost
from tests.support.worlds import MIXED, SMALL, assert_consistent, capture_full_state

WORLD = SAMPLES / "world-1.smarts"
CRITTER = SAMPLES / "critter-1.critter"
SCENARIO = SAMPLES / "scenario-1.toml"
ARCHIVES = [WORLD, CRITTER, SAMPLES / "world-2.smarts", SAMPLES / "critter-2.critter"]


def create_edited_world():
    world = World(MIXED, 3, note="Two\nlines of “γ”")
    world.step(1300)
    world.params = world.params.changed({"Sarsa.eta": 0.02})
    world.paint([(0, column) for column in range(7)], Texture.ROCK)
    world.critters[1].remove()
    world.add_critter(group="Table").drive(3)
    return world


def run_world(steps, params):
    world = World(params, 1)
    world.step(steps)
    return world


def create_partly_dead_world():
    world = run_world(0, Params(learning_rate=0))
    while world.alive > 5:
        world.step()
    return world


def create_diverged_world():
    world = run_world(2000, Params(learning_rate=1, choice="random", eating_reward=10**6))
    assert any(critter.diverged for critter in world.critters)
    return world


@pytest.mark.parametrize(
    "create_world",
    [
        create_edited_world,
        create_partly_dead_world,
        create_diverged_world,
        lambda: run_world(0, SMALL),
        lambda: run_world(77, MIXED),
        lambda: run_world(0, Params(critters=0)),
        lambda: run_world(9, Params(width=4, height=4, critters=4, plants=6, rocks=6)),
        lambda: World.load(SCENARIO),
    ],
)
def test_a_saved_world_resumes_exactly(tmp_path, create_world):
    world = create_world()
    world.save(tmp_path / "a.smarts")
    loaded = World.load(tmp_path / "a.smarts")
    for steps in (0, 1, 1300):
        for stepped_world in (world, loaded):
            stepped_world.step(steps)
        assert capture_full_state(loaded) == capture_full_state(world)
        assert loaded.revive() == world.revive()
    assert capture_full_state(loaded.restarted()) == capture_full_state(world.restarted())


def test_a_failed_save_leaves_the_old_file(tmp_path, monkeypatch):
    def raise_disk_full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    path = tmp_path / "a.smarts"
    path.write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", raise_disk_full)
    world = World(SMALL)
    for save in (world.save, world.critters[0].save, world.scenario.save):
        with pytest.raises(InputError, match=r"Cannot write .*a\.smarts: No space"):
            save(path)
        assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]


def make_member_writer(name, transform):
    members = read_members(WORLD)
    return lambda path: write_zip(path, members | {name: transform(members[name])})


def make_record_writer(**values):
    return make_member_writer("smarts.json", lambda text: json.dumps(json.loads(text) | values))


def write_oversized_file(path):
    with path.open("wb") as file:
        file.truncate(archive.MAX_ARCHIVE_BYTES + 1)


@pytest.mark.parametrize(
    ("create_file", "cause"),
    [
        (lambda path: None, "No such file|cannot find|not found"),
        (Path.mkdir, "is a folder"),
        (Path.touch, "is empty"),
        (write_oversized_file, "limit of 400 MB"),
        (lambda path: path.write_text("seed = 1"), "not a SMARTS file"),
        (lambda path: write_zip(path, {"word/document.xml": ""}), "not a SMARTS file"),
        (lambda path: path.write_bytes(WORLD.read_bytes()[:-30]), "cut short"),
        (lambda path: path.write_bytes(CRITTER.read_bytes()), "a saved critter, not a saved world"),
        (make_record_writer(format="other"), "not a SMARTS file"),
        (make_record_writer(version=VERSION + 1), "newer SMARTS"),
        (make_record_writer(kind="zoo"), "unknown kind"),
        (make_record_writer(steps=-1), r"damaged \(steps"),
        (make_record_writer(params={"widht": 6}), "Did you mean width"),
        (
            make_member_writer("smarts.json", lambda text: text + b" " * 8_000_000),
            r"damaged \(smarts",
        ),
        (make_member_writer("weights", lambda data: data[:-8]), r"damaged \(weights"),
        (make_member_writer("weights", lambda data: b"\xff" * 8 + data[8:]), r"damaged \(weights"),
        (make_member_writer("bodies/heading", lambda data: b"\6" * 3), r"damaged \(bodies/heading"),
        (make_member_writer("bodies/alive", lambda data: b"\1" * 3), "not where the map has them"),
        (make_member_writer("empties", lambda data: data[:4] * 2 + data[8:]), r"damaged \(empties"),
    ],
)
def test_an_invalid_file_is_rejected_with_its_name(tmp_path, create_file, cause):
    path = tmp_path / "week3.smarts"
    create_file(path)
    with pytest.raises(InputError, match=rf"Cannot open .*week3\.smarts: .*({cause})"):
        World.load(path)


@pytest.mark.parametrize(
    ("sample", "corrupt"),
    [
        *(
            (sample, corrupt)
            for sample in ARCHIVES
            for corrupt in (corrupt_file, corrupt_array, corrupt_record)
        ),
        (SCENARIO, corrupt_file),
        (SCENARIO, corrupt_line),
    ],
)
def test_a_corrupted_file_is_rejected_or_runs(tmp_path, sample, corrupt):
    rng = random.Random(1)
    path = tmp_path / sample.name
    error_messages = []
    attempt_count = int(os.environ.get("SMARTS_FUZZ_TRIES", 60))
    for _ in range(attempt_count):
        corrupt(rng, sample, path)
        try:
            world = open_file(path)
        except InputError as error:
            error_messages.append(str(error))
            continue
        if isinstance(world, Brain):
            brain = world
            world = World(SMALL, 1)
            world.add_critter(brain=brain)
        capture_full_state(world)
        world.step(30)
        assert_consistent(world)
        tables = [
            list(build_table(world).rows) for build_table in (build_curve_table, build_weight_table)
        ]
        json.dumps([summarize_world(world), tables], allow_nan=False)
    assert 0 < len(error_messages) < attempt_count
    assert all(sample.name in message for message in error_messages)


def test_the_sample_world_of_format_1_loads_completely(tmp_path):
    world = World.load(WORLD)
    assert (world.steps, world.seed, world.alive, world.is_edited) == (63, 11, 2, True)
    assert world.note == 'Two "kinds" of memory.\nWatch γ.'
    assert world.params == World.load(SCENARIO).params.changed({"gamma": 0.8})
    assert world.changes == ((40, "γ = 0.8"), (40, "map edited"), (60, "critter removed"))
    assert [critter.age for critter in world.critters] == [63, 63, 60]
    assert world.cells.ravel().tolist() == read_stored_array(WORLD, "cells", "u1")
    weights = np.hstack([critter.weights for critter in world.critters])
    assert weights.T.ravel().tolist() == read_stored_array(WORLD, "weights", "<f8")
    world.save(tmp_path / "again.smarts")
    assert_nothing_lost(read_members(WORLD), read_members(tmp_path / "again.smarts"), world)
    assert world.step(100) == 100


def test_every_learner_of_format_1_loads_completely(tmp_path):
    sample = SAMPLES / "learners-1.smarts"
    world = World.load(sample)
    world.save(tmp_path / "again.smarts")
    assert_nothing_lost(read_members(sample), read_members(tmp_path / "again.smarts"), world)


def test_the_sample_critter_of_format_1_loads_completely():
    brain = Brain.load(CRITTER)
    critter = World.load(WORLD).critters[1]
    assert (brain.age, brain.group.name, brain.group.epsilon) == (63, "Tables", 0.25)
    assert brain.weights.T.ravel().tolist() == read_stored_array(CRITTER, "weights", "<f8")
    assert brain.weights.tolist() == critter.weights.tolist()
    assert brain.visited.tolist() == read_stored_array(CRITTER, "visited", "?")
