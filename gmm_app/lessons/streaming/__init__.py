"""The streaming lesson: `streams.py` makes the batches and `figures.py` draws online EM on them."""
