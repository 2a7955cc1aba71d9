"""Hold out rows that are like new ones.

``cross_fit`` has the loop over folds, and ``default`` what a number as ``cv`` means.
"""
