"""The image segmentation lesson: `source.py` chooses a picture and `figures.py` draws it."""
