"""The lesson on local optima: a module for each view, and `common.py` for what they share."""
