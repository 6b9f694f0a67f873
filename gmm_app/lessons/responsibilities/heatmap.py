"""The table r_nk as a heatmap: a row for each point and a column for each component."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gmm_app.figures import style
from gmm_app.figures.numbers import fixed
from gmm_app.figures.scene import Scene
from gmm_app.lessons.responsibilities.summary import Totals
from gmm_app.player import Label, Line, Panel, PerFrame, Raster
from gmm_app.player.show import Mark
from gmm_app.runs import Run
from gmm_app.text import t
from gmm_core.checks import Array

SORTS = ("component", "certainty", "data")
MOST_ROWS = 250  # about one for each pixel
MOST_PRINTED = 20  # with more rows there is no room for numbers in the cells


def order(r: Array, sort: str) -> NDArray[np.intp]:
    """The rows of r (N, K), from the top down."""
    largest = r.max(axis=1)
    if sort == "component":
        return np.lexsort([-largest, r.argmax(axis=1)])
    return np.argsort(largest, kind="stable") if sort == "certainty" else np.arange(len(r))


class Table:
    """Some of the points on show, always with the picked one, sorted anew at each E-step."""

    def __init__(self, scene: Scene, run: Run, sort: str, picked: int) -> None:
        self.data, self.picked, self.k = scene.data, picked, run.steps[0].mixture.k
        some = np.random.default_rng(0).permutation(scene.rows)[:MOST_ROWS]
        if picked not in some:
            some[-1] = picked
        some.sort()
        r = run.colourings.map(lambda mixture: mixture.responsibilities(self.data.X[some]))
        self.n = len(some)
        self.r = r.map(lambda each: each[order(each, sort)])
        rows = r.map(lambda each: some[order(each, sort)]).values
        self.rows = PerFrame(some if each is None else each for each in rows)
        self._places = self.rows.map(lambda rows: int(np.flatnonzero(rows == picked)[0]))

    def row_at(self, frame: int, y: float) -> int:
        """The data's row that is drawn at this height."""
        rows = self.rows.values[min(frame, len(self.rows.values) - 1)]
        return int(rows[int(np.clip(y, 0, self.n - 1))])

    def notes(self) -> list[str]:
        some = t("responsibilities.heatmap.thinned", drawn=self.n, rows=self.data.n)
        return [some] if self.n < self.data.n else []

    def panel(self, totals: Sequence[Totals | None]) -> Panel:
        K, n = self.k, self.n
        margin = 0.11 * n  # above the rows, for the picked one's numbers; below, for N_k
        marks: list[Mark] = [Raster(self.r.map(_pixels), (0, K), (0, n))]
        edges = np.arange(K + 1.0).repeat(3), np.tile([0, n, np.nan], K + 1)
        marks.append(Line(*edges, "@grid", width=1.5))
        marks.append(self._outline())
        if n <= MOST_PRINTED:
            marks += [self._cell(i, k) for i in range(n) for k in range(K)]
        above, below = -0.6 * margin, n + 0.6 * margin
        places = list(zip(self.r.values, self._places.values, strict=True))
        decimals = 2 if self.data.n <= MOST_PRINTED else int(K <= 6 and self.data.n < 10_000)
        for k in range(K):
            mine = PerFrame("" if r is None else fixed(r[i, k]) for r, i in places)
            soft = PerFrame("" if c is None else fixed(c.soft[k], decimals) for c in totals)
            marks += [Label(k + 0.5, above, mine), Label(k + 0.5, below, soft)]
        names = [style.name(k) for k in range(K)]
        x = style.axis(
            "", (-0.01 * K, 1.01 * K), tickvals=np.arange(K) + 0.5, ticktext=names, side="top"
        )
        y = style.axis("", (n + 1.1 * margin, -1.1 * margin), tickvals=[above, below])
        y["ticktext"] = [
            t("responsibilities.heatmap.point", row=self.picked + 1),
            t("responsibilities.heatmap.sum"),
        ]
        bare = {"showgrid": False, "showline": False, "tickangle": 0}
        return Panel(
            style.axes({**x, **bare}, {**y, **bare}),
            marks,
            title=t("responsibilities.heatmap.title"),
            caption=t("responsibilities.heatmap.key"),
            alt=t("responsibilities.heatmap.alt"),
            clickable=True,
        )

    def _outline(self) -> Line:
        """Around the picked row, and never so tight that it hides it."""
        half = max(0.5, self.n / 90)
        x = np.array([0, self.k, self.k, 0, 0], dtype=float)
        y = self._places.map(lambda i: i + 0.5 + half * np.array([-1, -1, 1, 1, -1]))
        return Line(x, y, width=2)

    def _cell(self, i: int, k: int) -> Label:
        decimals = 3 if self.k <= 6 else 2
        text = PerFrame("" if r is None else fixed(r[i, k], decimals) for r in self.r.values)
        return Label(k + 0.5, i + 0.5, text)


def _pixels(r: Array) -> NDArray[Any]:
    """(N, K, 4): each column in its component's colour, as opaque as the responsibility."""
    pixels = np.empty((*r.shape, 4), np.uint8)
    pixels[..., :3], pixels[..., 3] = style.palette(r.shape[1]), style.shares(r)
    return pixels
