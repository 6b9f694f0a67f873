"""Pixels as points: the colour spaces, and the sample that is fitted."""

from dataclasses import dataclass

import numpy as np

from gmm_app.images.picture import Bytes, Picture
from gmm_core.checks import Array, check_choice, check_count

SPACES = ("lab", "rgb")
SAMPLE = 10_000
# No component is narrower than about the least difference that the eye can see. A flat colour is
# then a sound segment, where plain EM would call it a collapse.
LEAST_DEVIATION = {"lab": 1.0, "rgb": 2.0}


@dataclass(frozen=True)
class Space:
    """Lab (L from 0 to 100) or RGB (0 to 255). A grey picture has only the first axis."""

    name: str
    grey: bool

    @property
    def axes(self) -> tuple[str, ...]:
        return tuple("Lab" if self.name == "lab" else "RGB")[: 1 if self.grey else 3]

    @property
    def floor(self) -> Array:
        """The least variance along each axis, (D,)."""
        return np.full(len(self.axes), LEAST_DEVIATION[self.name] ** 2)

    def points(self, rgb: Bytes) -> Array:
        """Colours (N, 3) -> points (N, D)."""
        from skimage.color import rgb2lab

        points = rgb2lab(rgb) if self.name == "lab" else rgb.astype(float)
        return points[:, : len(self.axes)]

    def colours(self, points: Array) -> Bytes:
        """Points (N, D) -> the nearest colours that a screen can show, (N, 3)."""
        from skimage.color import lab2rgb

        if self.name == "rgb":
            rgb = np.broadcast_to(points, (len(points), 3))
        else:
            rgb = 255 * lab2rgb(np.pad(points, [(0, 0), (0, 3 - points.shape[1])]))
        return rgb.clip(0, 255).round().astype(np.uint8)


@dataclass(frozen=True, eq=False)
class Sample:
    space: Space
    rgb: Bytes  # (N, 3), in random order, so any first part is a sample too
    X: Array  # (N, D): the same pixels in the space
    distinct: int  # colours among them: the most segments that can be asked for


def sample(picture: Picture, space: str = "lab", size: int = SAMPLE, seed: int = 0) -> Sample:
    """Random pixels, each at most once. Those that are mostly transparent are left out."""
    check_choice("space", space, SPACES)
    check_count("size", size)
    pixels = picture.rgb.reshape(-1, 3)
    if picture.alpha is not None:
        visible = picture.alpha.ravel() > picture.alpha.max() // 2
        # As one 3-byte item each, NumPy picks the pixels without a huge array of their indices.
        items = np.ascontiguousarray(pixels).view("V3")[:, 0]
        pixels = items[visible].view(np.uint8).reshape(-1, 3)
    rgb = pixels[np.random.default_rng(seed).choice(len(pixels), min(size, len(pixels)), False)]
    # The sample may have missed the one red mark on a grey picture, so ask all the pixels.
    chosen = Space(space, grey=_is_grey(rgb) and _is_grey(pixels))
    return Sample(chosen, rgb, chosen.points(rgb), len(np.unique(pack(rgb))))


def _is_grey(rgb: Bytes) -> bool:
    return np.array_equal(rgb[:, 0], rgb[:, 1]) and np.array_equal(rgb[:, 1], rgb[:, 2])


def pack(rgb: Bytes) -> np.ndarray:
    """Each colour as one number below 2²⁴: (N, 3) -> (N,)."""
    codes = rgb[:, 0].astype(np.uint32)
    for channel in (1, 2):
        codes <<= 8
        codes |= rgb[:, channel]
    return codes


def unpack(codes: np.ndarray) -> Bytes:
    return np.column_stack([codes >> 16, codes >> 8, codes]).astype(np.uint8)
