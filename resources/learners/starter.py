"""A learner of your own, for SMARTS. As it stands, it is Q-learning with a linear network.

Change it, save it, and press Ctrl+L in SMARTS to reload it. It works for critters and in mazes.
"""

import numpy as np

import smarts


class Mine(smarts.Learner):
    def __init__(self, inputs, actions, params, random):
        """Called once for each critter, when it is born.

        inputs, actions: how many there are. A maze has one input for each cell.
        params: its settings, such as params.learning_rate. They follow Change params.
        random: a numpy Generator. Use no other, so that a seed repeats and rewinding works.
        """
        self.params = params
        self.random = random
        self.weights = np.zeros((actions, inputs))

    def q_values(self, inputs):
        """Return the Q-value of each action. `inputs` is an array of 0s and 1s."""
        return self.weights @ inputs

    def learn(self, step):
        """Called after each action.

        step has inputs, action, reinforcement, next_inputs and terminal.
        """
        # The value of the next state is 0 if the episode has terminated.
        next_value = 0.0
        if not step.terminal:
            action_mask = self.on_offer(step.next_inputs)  # a maze may forbid moves into walls
            next_value = self.q_values(step.next_inputs)[action_mask].max()

        # Move the estimate towards the TD target.
        target = step.reinforcement + self.params.discount_rate * next_value
        td_error = target - self.q_values(step.inputs)[step.action]
        self.weights[step.action] += self.params.learning_rate * td_error * step.inputs

    # SMARTS picks each action from your Q-values, as "Choosing" in the settings says.
    # To pick it yourself, take the # off these lines:
    #
    # def choose(self, inputs):
    #     actions = np.flatnonzero(self.on_offer(inputs))
    #     if self.random.random() < self.params.epsilon:
    #         return self.random.choice(actions)
    #     return actions[self.q_values(inputs)[actions].argmax()]
