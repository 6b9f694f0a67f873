"""Exercises: a step by hand, a picture to predict, a check of one's own code, and questions."""
