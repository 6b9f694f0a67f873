"""A made-up file with what real ones have: an ID, a label, a gap and a slip of the pen."""

import numpy as np

NAME = "fruit.csv"
HEADER = "id,fruit,width (mm),height (mm),mass (g),sugar (%)"
SDS = np.array([4.0, 4.5, 13.0, 1.2])
# How many, the means, the spread against SDS, and how closely height follows width.
FRUIT = {
    "apple": (130, (76, 69, 175, 12.5), 1.0, 0.75),
    "lemon": (70, (56, 77, 115, 7.5), 0.7, 0.4),
    "pear": (100, (67, 88, 180, 13.5), 1.15, -0.1),
}


def content() -> bytes:
    rng, rows = np.random.default_rng(0), []
    for fruit, (n, means, spread, follows) in FRUIT.items():
        width, height, mass, sugar = rng.normal(size=(4, n))
        height = follows * width + np.sqrt(1 - follows**2) * height
        mass = 0.6 * width + 0.4 * height + 0.45 * mass
        X = means + spread * SDS * np.c_[width, height, mass, sugar]
        rows += [[fruit, f"{w:.1f}", f"{h:.1f}", f"{m:.0f}", f"{s:.1f}"] for w, h, m, s in X]
    rows = [rows[i] for i in rng.permutation(len(rows))]
    rows[4][4] = "NA"
    lemon = next(row for row in rows[40:] if row[0] == "lemon")
    lemon[1], lemon[2] = lemon[2], lemon[1]
    lines = (",".join([str(number), *row]) for number, row in enumerate(rows, 1))
    return "".join(f"{line}\r\n" for line in (HEADER, *lines)).encode()
