"""Rewinding, against a naive timeline that keeps a whole copy of every moment."""

import random
from dataclasses import dataclass, replace
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from smarts import InputError, Params, Texture, Timeline, World
from smarts.simulation.timeline import Moment
from tests.support.worlds import MIXED, capture_full_state


@dataclass
class LogModel:
    """A model whose state is a log of all its steps and edits, so that any wrong replay shows."""

    steps: int = 0
    log: str = ""
    turns_per_step: int = 100_000  # a checkpoint every three steps
    nbytes: int = 20_000
    revision: int = 0

    def step(self, steps=1):
        self.steps += steps
        self.log += "." * steps
        return steps

    def copy(self):
        return replace(self)

    def append_edit(self, word, steps=0):
        self.log += word
        self.revision += 1
        self.step(steps)


class Entry(NamedTuple):
    moment: Moment
    model: object
    joined: bool = False


class ReferenceTimeline:
    def __init__(self, model):
        self.entries = [Entry(Moment(0, 0), model)]
        self.index = 0
        self.abandoned = None
        self.first_index = 0  # the earliest entry that is still within reach

    def is_edit(self, index):
        return self.entries[index].moment.edit_count > self.entries[index - 1].moment.edit_count

    def add_entry(self, change, is_edit, joined=False):
        now, model, _ = self.entries[self.index]
        last = self.entries[-1]
        if is_edit or last.moment.edit_count > now.edit_count:
            self.abandoned = last.model if last.moment.step > now.step else self.abandoned
            del self.entries[self.index + 1 :]
        self.index += 1
        if self.index == len(self.entries):
            model = model.copy()
            change(model)
            self.entries.append(Entry(Moment(model.steps, now.edit_count + is_edit), model, joined))

    def list_edit_indices(self):
        return [
            index for index in range(self.first_index + 1, len(self.entries)) if self.is_edit(index)
        ]

    def step_back(self):
        edits = self.list_edit_indices()
        if self.index in edits:
            while self.entries[self.index].joined and self.index != edits[0]:
                self.index = edits[edits.index(self.index) - 1]
        self.index = max(self.first_index, self.index - 1)

    def step_forward(self):
        if self.index + 1 < len(self.entries):
            self.index += 1
            if self.is_edit(self.index):
                for later in (index for index in self.list_edit_indices() if index > self.index):
                    if not self.entries[later].joined:
                        break
                    self.index = later

    def seek_step(self, step):
        self.index = max(
            index for index, entry in enumerate(self.entries) if entry.moment.step <= step
        )

    def discard_before(self, moment):
        self.first_index = [entry.moment for entry in self.entries].index(moment)


OPERATION_NAMES = [
    "step",
    "step",
    "edit",
    "joined",
    "drive",
    "rejected",
    "back",
    "back",
    "forward",
    "seek",
]
OPERATIONS = st.lists(
    st.tuples(st.sampled_from(OPERATION_NAMES), st.integers(0, 11)), min_size=12, max_size=40
)
EDIT_METHODS = st.sampled_from([Timeline.apply, Timeline.edit])


def compare_with_reference(model, operations, edit, drive, capture_state, max_bytes, edit_method):
    timeline = Timeline(model.copy(), capture_state, max_bytes)
    reference = ReferenceTimeline(model)
    for operation, argument in operations:
        if operation == "step":
            timeline.advance(lambda model, argument=argument: model.step(argument))
            for _ in range(argument):
                reference.add_entry(lambda model: model.step(), is_edit=False)
        elif operation == "rejected":
            edit_method(timeline, lambda _: 0)
        elif operation in ("edit", "joined", "drive"):
            change = (drive if operation == "drive" else edit)(argument)
            edit_method(timeline, change, joined=operation == "joined")
            reference.add_entry(change, is_edit=True, joined=operation == "joined")
        else:
            reference.discard_before(timeline.start)
            if operation == "seek":
                step = argument * (timeline.end + 4) // 11 - 2
                moment = timeline.moment_at(step)
                reference.seek_step(max(step, timeline.start.step))
            else:
                moment = (
                    timeline.get_previous_moment()
                    if operation == "back"
                    else timeline.get_next_moment()
                )
                getattr(reference, f"step_{operation}")()
            while not timeline.go_to(moment, seconds=argument % 2):
                pass
        expected = reference.entries[reference.index]
        assert (timeline.now, capture_state(timeline.model)) == (
            expected.moment,
            capture_state(expected.model),
        )
        assert (timeline.end, timeline.is_rewound) == (
            reference.entries[-1].moment.step,
            expected != reference.entries[-1],
        )
        assert timeline.abandoned_curves == (
            reference.abandoned and capture_state(reference.abandoned)
        )
        assert timeline.nbytes <= max_bytes
    for step, sample in timeline.sample_history(capture_state, count=4).items():
        assert sample in [
            capture_state(entry.model)
            for entry in reference.entries[: reference.index + 1]
            if entry.moment.step == step
        ]
    return timeline


@settings(max_examples=200)
@given(
    OPERATIONS,
    st.sampled_from([10**8, 90_000, 41_000, 21_000, 100]),
    st.sampled_from([4, 1000]),
    st.sampled_from([2, 100]),
    EDIT_METHODS,
)
def test_any_use_agrees_with_keeping_every_moment(
    operations, max_bytes, max_edit_count, edits_per_checkpoint, edit_method
):
    with patch.multiple(
        "smarts.simulation.timeline",
        MAX_EDIT_COUNT=max_edit_count,
        EDITS_PER_CHECKPOINT=edits_per_checkpoint,
    ):
        timeline = compare_with_reference(
            LogModel(),
            operations,
            lambda argument: lambda model: model.append_edit(f"e{argument}"),
            lambda argument: (
                lambda model: model.append_edit(f"d{argument}", steps=1 + argument // 9)
            ),
            lambda model: f">{model.log}",
            max_bytes,
            edit_method,
        )
    assert timeline.now.edit_count - timeline.start.edit_count <= max_edit_count
    if (max_bytes, max_edit_count) == (10**8, 1000):
        assert timeline.start == (0, 0)


def create_world_edit(argument):
    def apply_edit(world):
        [
            lambda: setattr(world, "params", world.params.changed({"eta": argument / 50})),
            lambda: world.paint(
                [(argument % 6, column) for column in range(7)], Texture(argument % 3)
            ),
            lambda: world.state.grid.counters[0].empties and world.add_critter(group="Table"),
            lambda: world.critters[argument % 8].wipe(),
            lambda: world.critters[1 + argument % 7].remove(),
        ][argument % 5]()
        world.record_change()  # so that even an edit which finds nothing to do is one

    return apply_edit


@settings(max_examples=6, phases=[Phase.generate])  # shrinking would take a minute
@given(OPERATIONS, EDIT_METHODS)
def test_a_world_returns_to_exactly_what_it_was(operations, edit_method):
    def create_drive_edit(argument):
        return lambda world: world.critters[0].drive(argument % 7) or world.step()

    with patch.object(World, "turns_per_step", 50_000):
        compare_with_reference(
            World(MIXED, 1),
            operations,
            create_world_edit,
            create_drive_edit,
            capture_full_state,
            600_000,
            edit_method,
        )


def test_a_long_run_stays_within_max_bytes_and_keeps_its_start():
    timeline = Timeline(LogModel(), max_bytes=200_000)
    for _ in range(300):
        timeline.advance(lambda model: model.step(3))
        assert 20_000 < timeline.nbytes <= 200_000
    samples = timeline.sample_history(lambda model: model.log)
    assert len(samples) == 10
    assert all(expected_log == "." * step for step, expected_log in samples.items())
    assert (min(samples), max(samples)) == (0, 900)


def test_samples_are_spread_over_a_short_run_and_leave_it_alone():
    timeline = Timeline(LogModel(turns_per_step=1))
    timeline.advance(lambda model: model.step(99))
    assert list(timeline.sample_history(lambda model: model.steps, count=10)) == [
        *range(0, 99, 10),
        99,
    ]
    assert timeline.model.log == "." * 99


@pytest.fixture
def rewound_timeline():
    timeline = Timeline(LogModel())
    timeline.advance(lambda model: model.step(7))
    timeline.apply(lambda model: model.append_edit("!"))
    timeline.go_to(timeline.moment_at(2))
    return timeline


def test_a_rejected_edit_keeps_the_redo_history(rewound_timeline):
    def reject_edit(_):
        raise InputError("No.")

    with pytest.raises(InputError):
        rewound_timeline.apply(reject_edit)
    rewound_timeline.go_to(rewound_timeline.moment_at(7))
    assert rewound_timeline.model.log == ".......!"


@pytest.mark.parametrize(
    ("moment", "expected_log"), [(Moment(-1, 0), ""), (Moment(99, 5), ".......!")]
)
def test_a_moment_outside_the_run_leads_to_its_nearer_end(rewound_timeline, moment, expected_log):
    assert rewound_timeline.go_to(moment)
    assert rewound_timeline.model.log == expected_log


def test_interrupted_steps_still_count(rewound_timeline):
    def interrupt_steps(model):
        model.step(9)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        rewound_timeline.advance(interrupt_steps)
    assert (rewound_timeline.end, rewound_timeline.is_rewound) == (11, False)


def edit_with_apply(timeline, critter):
    timeline.apply(lambda _: critter.wipe())


def edit_with_advance(timeline, critter):
    timeline.advance(lambda world: (world.step(3), critter.wipe(), world.step(3)))


def edit_directly(timeline, critter):
    critter.weights = np.ones((7, 25))


def edit_at_random(timeline, _):
    rng = random.Random(1)
    timeline.apply(
        lambda world: world.paint([(rng.randrange(20), column) for column in range(20)], 2)
    )


def edit_and_raise(timeline, critter):
    with pytest.raises(InputError):
        timeline.apply(lambda world: (critter.wipe(), critter.turn_to(9)))


@pytest.mark.parametrize(
    "edit", [edit_with_apply, edit_with_advance, edit_directly, edit_at_random, edit_and_raise]
)
def test_an_edit_is_replayed_however_it_was_made(edit):
    world = World(seed=1)
    timeline = Timeline(world)
    timeline.advance(lambda model: model.step(500))
    edit(timeline, world.critters[0])
    timeline.advance(lambda model: model.step(500))
    expected_state = capture_full_state(world)
    unedited_world = World(seed=1)
    unedited_world.step(world.steps)
    assert world.totals != unedited_world.totals
    for step in (200, world.steps):
        timeline.go_to(timeline.moment_at(step))
    assert timeline.model is not world
    assert capture_full_state(timeline.model) == capture_full_state(world) == expected_state


def test_editing_a_critter_of_a_replaced_world_is_rejected():
    timeline = Timeline(World(seed=1))
    critter = timeline.model.critters[0]
    timeline.advance(lambda world: world.step(5))
    timeline.go_to(timeline.moment_at(2))
    with pytest.raises(InputError, match="going back has replaced"):
        timeline.apply(lambda _: critter.wipe())


def test_a_small_edit_of_a_large_world_takes_little_memory():
    timeline = Timeline(World(Params(width=200, height=200, critters=2000), 1))
    before = timeline.nbytes
    timeline.apply(lambda world: world.critters[0].turn_to(3))
    assert timeline.nbytes - before < 2000
