"""A sweep of one parameter after another, laid out as frames so that it plays smoothly."""

from collections.abc import Iterator, Sequence

import numpy as np

from gmm_app.player import Frame

CHAPTER = 64  # frames
PACE = 15  # so that a chapter lasts long enough to read its sentence


def swing(home: float, first: float, second: float) -> list[float]:
    """One chapter's values: from home out to `first`, across to `second`, and home again."""
    wave = np.sin(np.linspace(0, 2 * np.pi, CHAPTER + 1)[1:])
    return (home + np.abs(wave) * np.where(wave > 0, first - home, second - home)).tolist()


def frames(opening: tuple[str, str], chapters: Sequence[tuple[str, str]]) -> list[Frame]:
    """From the label and sentence of the first frame, and of each chapter after it."""

    def words() -> Iterator[tuple[str, str]]:
        yield opening
        for chapter in chapters:
            yield from [chapter] * CHAPTER

    return [Frame(step, label, sentence) for step, (label, sentence) in enumerate(words())]
