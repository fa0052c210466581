"""Loading, calling and serializing a user's `Learner` class, and reporting its errors."""
