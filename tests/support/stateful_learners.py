"""Learners that hold a network from another library, as a PyTorch user's does."""

import threading
from collections import OrderedDict

import smarts


class Module:
    """An object whose class has a base class is not plain data."""


class Network(Module):
    """A stand-in for torch.nn.Module: it is not plain data, and deepcopy refuses its lock."""

    def __init__(self, shape, rng):
        self.weights = rng.normal(0, 0.01, shape)
        self.lock = threading.Lock()

    def state_dict(self):
        return OrderedDict(weights=self.weights)

    def load_state_dict(self, state):
        self.weights[:] = state["weights"]


class Opaque(smarts.Learner):
    def __init__(self, inputs, actions, params, random):
        self.random = random
        self.network = Network((actions, inputs), random)
        self.update_count = 0

    @property
    def weights(self):
        return self.network.weights

    def q_values(self, inputs):
        return self.weights @ inputs + self.random.normal(0, 0.01, len(self.weights))

    def learn(self, step):
        self.update_count += 1
        next_value = 0 if step.terminal else 0.9 * self.q_values(step.next_inputs).max()
        td_error = step.reinforcement + next_value - self.q_values(step.inputs)[step.action]
        learning_rate = 0.02 + 0.02 / self.update_count
        self.weights[step.action] += learning_rate * td_error * step.inputs


class Stateful(Opaque):
    def get_state(self):
        return {"network": self.network.state_dict()}

    def set_state(self, state):
        self.network.load_state_dict(state["network"])
