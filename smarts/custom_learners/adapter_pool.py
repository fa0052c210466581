"""All the learner adapters of one run, and the state needed to resume an interrupted step."""

import copy
import json
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Self

import numpy as np

from smarts.agents.learner import Transition
from smarts.custom_learners.adapter import LearnerAdapter, LiveParams
from smarts.custom_learners.errors import STATE_ADVICE, CannotCopyError, LearnerError
from smarts.custom_learners.serialization import MAX_STATE_BYTES, StateReader, StateWriter
from smarts.params.settings import Settings
from smarts.storage.archive import Archive, ArchiveContents, make_corruption_error

CUSTOM_TURN_COST = 100  # the estimated cost of a custom learner's turn, in compiled turns


class AdapterPool:
    def __init__(self, by_agent: Mapping[int, LearnerAdapter]) -> None:
        self.by_agent = dict(by_agent)
        self.next_turn_index = 0  # within the current step
        self.pending_transition: tuple[int, Transition] | None = (
            None  # if `learn` has not completed
        )
        self.nbytes = 0  # as of the last copy
        self.is_table_fresh = False
        self.has_failed = False  # whether a query has failed since the last run
        self.skips_failed_queries = False  # set by the window, which must still be drawn

    @property
    def output_checksums(self) -> list[int]:
        return [adapter.output_checksum for adapter in self.by_agent.values()]

    @contextmanager
    def resume_run(self, on_stop: Callable[[], object]) -> Iterator[None]:
        """Complete any pending update, then run the block. Call `on_stop` if either raises."""
        for adapter in self.by_agent.values():
            adapter.check_present()
        self.has_failed = self.is_table_fresh = False
        try:
            if self.pending_transition:
                self.by_agent[self.pending_transition[0]].update_learner(self.pending_transition[1])
                self.pending_transition = None
            yield
        except BaseException:
            self.has_failed = not self.pending_transition
            on_stop()
            raise

    def query_learner[Result](
        self, agent_index: int, query: Callable[[LearnerAdapter], Result]
    ) -> Result | None:
        """Apply `query` to a copy of a learner, so that the run is unchanged.

        Return None if `skips_failed_queries` is set and the learner has failed or is missing.
        """
        adapter = self.by_agent[agent_index]
        if self.skips_failed_queries and (self.has_failed or adapter.learner is None):
            return None
        try:
            return query(adapter.create_query_copy())
        except LearnerError:
            self.has_failed = True
            raise

    def reset_learner(self, agent_index: int, settings: Settings) -> None:
        self.by_agent[agent_index].check_present()
        self.by_agent[agent_index] = self.by_agent[agent_index].create_untrained(settings)
        if self.pending_transition and self.pending_transition[0] == agent_index:
            self.pending_transition = None

    def copy(self) -> Self:
        clone = copy.copy(self)
        memo: dict[int, Any] = {}
        clone.by_agent = {}
        for agent_index, adapter in self.by_agent.items():
            try:
                omitted = adapter.find_uncopied_state()
                clone.by_agent[agent_index] = adapter.create_copy(memo)
            except LearnerError as error:
                raise CannotCopyError(f"This run cannot be rewound or copied. {error}") from error
            except Exception as error:
                raise CannotCopyError(
                    f"This run cannot be rewound or copied, because {adapter.name} holds something "
                    f"that copy.deepcopy refuses ({error}). {STATE_ADVICE}"
                ) from error
            if omitted:
                raise CannotCopyError(
                    "This run cannot be rewound or copied, because get_state and set_state do "
                    f"not restore {', '.join(omitted)}."
                )
        self.nbytes = clone.nbytes = sum(map(sys.getsizeof, memo.values()))
        return clone

    def replace_classes(
        self, get_settings: Callable[[int], Settings]
    ) -> tuple[AdapterPool, list[str]]:
        """Return a pool with the classes in `get_settings`, and the names of unrestored state."""
        clone = copy.copy(self)
        clone.by_agent = dict(self.by_agent)
        clone.has_failed = False
        clone.is_table_fresh = False
        all_omitted = []
        for agent_index, adapter in self.by_agent.items():
            settings = get_settings(agent_index)
            if settings.learner_classes[0] is not adapter.learner_class:
                clone.by_agent[agent_index], omitted = adapter.transfer_state(settings)
                all_omitted += omitted
        return clone, list(dict.fromkeys(all_omitted))

    def serialize_learners(self) -> tuple[ArchiveContents, list[str]]:
        """Return the archive contents, and the names of omitted state.

        An exception in a learner's code does not prevent saving.
        """
        writer = StateWriter(skipped_types=(LiveParams,))
        pending_entry = writer.write_value(self.pending_transition)
        entries = [adapter.write_entries(writer) for adapter in self.by_agent.values()]
        text = [self.next_turn_index, pending_entry, [text_entry for text_entry, _ in entries]]
        parts = {
            "learners/text": json.dumps(text).encode(),
            "learners/state": json.dumps([state_entry for _, state_entry in entries]).encode(),
            "learners/data": bytes(writer.data),
        }
        record = {name: len(part) for name, part in parts.items()}
        arrays = {name: np.frombuffer(part, "u1") for name, part in parts.items()}
        return (record, arrays, {}), list(dict.fromkeys(writer.omitted))

    def restore_learners(self, archive: Archive, agent_count: int) -> None:
        def read_member(name: str) -> bytes:
            return archive.read_unchecked_array(
                name, "u1", (archive.get_count(name, 2 * MAX_STATE_BYTES),)
            ).tobytes()

        reader = StateReader(read_member("learners/data"))
        try:
            self.next_turn_index, pending_entry, text_entries = json.loads(
                read_member("learners/text")
            )
            self.pending_transition = reader.read_value(pending_entry)
            state_entries = [None] * len(text_entries)
            if "learners/state" in archive.record:
                state_entries = json.loads(read_member("learners/state"))
            adapters = self.by_agent.values()
            for adapter, *entries in zip(adapters, text_entries, state_entries, strict=True):
                adapter.read_entries(reader, *entries)
        except StateReader.ERRORS as error:
            raise make_corruption_error("learners") from error
        match self.next_turn_index, self.pending_transition:
            case int(turn_index), None if 0 <= turn_index < max(agent_count, 1):
                return
            case int(turn_index), (int(agent_index), Transition()) if (
                0 <= turn_index < agent_count and agent_index in self.by_agent
            ):
                return
        raise make_corruption_error("learners")


def describe_omitted_state(names: list[str]) -> str:
    if not names:
        return ""
    return f"Not kept: {', '.join(names)}. The saved learner is incomplete. {STATE_ADVICE}"
