"""The Erlang lesson: `samples.py` makes skewed data and `figures.py` draws both kinds of fit."""
