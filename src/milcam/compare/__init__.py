"""The paper's evaluation: the methods it compares, and its two tables."""
