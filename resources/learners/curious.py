"""A learner with its own policy: count-based exploration.

Each action gets a bonus that shrinks with its visit count for the active inputs.
"""

import numpy as np

import smarts

EXPLORATION_BONUS = 50.0  # about the reward for a plant


class Curious(smarts.Learner):
    def __init__(self, inputs, actions, params, random):
        self.params = params
        self.random = random
        self.weights = np.zeros((actions, inputs))
        self.tries = np.zeros((actions, inputs))

    def q_values(self, inputs):
        return self.weights @ inputs

    def choose(self, inputs):
        min_counts = self.tries[:, inputs > 0].min(axis=1)
        scores = self.q_values(inputs) + EXPLORATION_BONUS / np.sqrt(1 + min_counts)
        scores[~self.on_offer(inputs)] = -np.inf
        return self.random.choice(np.flatnonzero(scores == scores.max()))

    def learn(self, step):
        next_q = self.q_values(step.next_inputs)[self.on_offer(step.next_inputs)]
        next_value = 0 if step.terminal else self.params.discount_rate * next_q.max()
        td_error = step.reinforcement + next_value - self.q_values(step.inputs)[step.action]
        self.weights[step.action] += self.params.learning_rate * td_error * step.inputs
        self.tries[step.action] += step.inputs
