"""Read X once into a table, and turn that into what a model can learn from.

``reader`` finds the features in X, and ``kinds`` has a class for each way to read one.
``encoders`` makes matrices of a ``Table``.
"""
