"""The header, the cells and the rows of X, whichever library holds it."""
