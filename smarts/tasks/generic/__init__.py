"""What a task is written against: its definition, its parameters and its compiled environment."""
