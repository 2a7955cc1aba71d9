"""The user's estimator: its layers, its parameters, one fit of it, and its scores."""
