"""Answering the compiled loop's calls to Python learners."""

import ctypes
from collections.abc import Callable, Generator

import numpy as np

from smarts._jit import Floats, Records
from smarts.agents.callback_agent import (
    AGENT_INDEX,
    FAILED,
    HAS_FAILED,
    MESSAGE_LENGTH,
    SELECT_ACTION,
    UPDATE_AGENT,
    CallbackAbortedError,
    CallbackAgent,
)
from smarts.agents.learner import Transition
from smarts.agents.state import NO_ACTION
from smarts.custom_learners.adapter_pool import AdapterPool

CALLBACK_TYPE = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64)


class CallbackServer:
    def __init__(
        self,
        pool: AdapterPool,
        reply: Records,
        get_encoder: Callable[[int], Callable[[int], Floats]],
        is_truncation_terminal: bool = False,
    ) -> None:
        """`get_encoder(agent_index)` returns the function from an observation to its inputs.

        `reply` is one step record of the task.
        """
        self._pool = pool
        self._reply = reply
        self._get_encoder = get_encoder
        self._is_truncation_terminal = is_truncation_terminal
        self._message = np.zeros(MESSAGE_LENGTH, np.int64)
        self._reward = np.zeros(1)
        self._error: BaseException | None = None

    def run_loop[Result](self, run: Callable[[CallbackAgent], Result]) -> Result:
        """Call `run` with the agent, and raise any exception that a learner raised meanwhile."""
        requests = self._serve_requests()
        next(requests)
        callback = CALLBACK_TYPE(requests.send)
        try:
            result = run(CallbackAgent(callback, self._message, self._reward, self._reply))
            self._pool.next_turn_index = 0
        except CallbackAbortedError:
            self._pool.next_turn_index = int(self._message[AGENT_INDEX])
        finally:
            requests.close()
        if self._error:
            raise self._error
        return result

    def _serve_requests(self) -> Generator[int, int]:
        """Yield the result of each request.

        ctypes discards an exception that leaves a callback. Ctrl+C is raised as soon as Python is
        entered, which in a function is before any `try`. A generator resumes inside one.
        """
        pool = self._pool
        q_values = self._reply["outputs"][0]
        try:
            request = yield NO_ACTION
            while True:
                index, observation, action, next_observation, terminated, truncated, _ = (
                    self._message.tolist()
                )
                result = NO_ACTION
                if request != UPDATE_AGENT:
                    adapter = pool.by_agent[index]
                    encode_observation = self._get_encoder(index)
                    inputs = encode_observation(observation)
                    q_values[:] = adapter.compute_q_values(inputs)
                    if request == SELECT_ACTION and adapter.has_choose_method:
                        result = adapter.choose_action(inputs)
                else:
                    next_inputs = encode_observation(next_observation)
                    is_terminal = bool(terminated or (truncated and self._is_truncation_terminal))
                    step = Transition(inputs, action, self._reward.item(), next_inputs, is_terminal)
                    pool.pending_transition = index, step
                    adapter.update_learner(step)
                    pool.pending_transition = None
                request = yield result
        except GeneratorExit:
            raise
        except BaseException as error:
            self._error = error
            self._message[HAS_FAILED] = True
        while True:
            yield FAILED
