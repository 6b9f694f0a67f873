"""Segmenting a picture by colour: fit a mixture to a sample of its pixels, then label them all.

picture.py   an upload or a bundled picture, as 8-bit pixels
colours.py   the colour spaces and the sample
segment.py   EM and K-means on the sample, and a hint for K
render.py    labels, soft masks and PNG files for every pixel
"""
