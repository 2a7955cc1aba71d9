"""What a user hands to ``fit``: X, y, the weights, the estimator and its parameters."""
