"""What holds the Q-values: a table, a linear network, or a network with a hidden layer."""
