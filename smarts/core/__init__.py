"""The agent-environment loop, and the interface that every environment implements."""
