"""Q-learning with experience replay and a target network, the two ideas that stabilize DQN.

It learns from batches sampled from a replay buffer, so that successive updates are uncorrelated.
Targets come from an old copy of the network, so that they stay fixed between copies. The network is
linear: giving it a hidden layer makes a good project.
"""

from collections import deque

import numpy as np

import smarts

BUFFER_SIZE = 2000
BATCH_SIZE = 16
UPDATE_INTERVAL_STEPS = 4
TARGET_SYNC_INTERVAL_STEPS = 100


class Replay(smarts.Learner):
    def __init__(self, inputs, actions, params, random):
        self.params = params
        self.random = random
        self.weights = np.zeros((actions, inputs))
        self.target_weights = self.weights.copy()
        self.memory = deque(maxlen=BUFFER_SIZE)
        self.steps = 0

    def q_values(self, inputs):
        return self.weights @ inputs

    def learn(self, step):
        self.memory.append(step)
        self.steps += 1
        if self.steps % UPDATE_INTERVAL_STEPS == 0:
            for index in self.random.integers(len(self.memory), size=BATCH_SIZE):
                self.replay_transition(self.memory[index])
        if self.steps % TARGET_SYNC_INTERVAL_STEPS == 0:
            self.target_weights = self.weights.copy()

    def replay_transition(self, step):
        next_q = (self.target_weights @ step.next_inputs)[self.on_offer(step.next_inputs)]
        next_value = 0 if step.terminal else self.params.discount_rate * next_q.max()
        td_error = step.reinforcement + next_value - self.weights[step.action] @ step.inputs
        self.weights[step.action] += self.params.learning_rate * td_error * step.inputs
