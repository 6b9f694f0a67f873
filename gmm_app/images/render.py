"""From a fitted model to every pixel: labels, soft masks and PNG files.

A photograph has far fewer colours than pixels, so each distinct colour is scored once and the
pixels look the answer up.
"""

from collections.abc import Callable
from io import BytesIO
from zipfile import ZipFile

import numpy as np
from PIL import Image

from gmm_app.images.colours import Space, pack, unpack
from gmm_app.images.picture import Bytes, Picture
from gmm_core import Mixture
from gmm_core.checks import Array
from gmm_core.kmeans import nearest

BLOCK = 2**16  # pixels or colours at a time, so that memory does not grow with the picture


def for_every_pixel(picture: Picture, space: Space, score: Callable[[Array], Bytes]) -> Bytes:
    """score maps points (n, D) to (n,). The result is (height, width)."""
    pixels = picture.rgb.reshape(-1, 3)
    if len(pixels) <= BLOCK:
        return score(space.points(pixels)).reshape(picture.shape)
    blocks = [slice(i, i + BLOCK) for i in range(0, len(pixels), BLOCK)]
    table = np.zeros(2**24, np.uint8)
    for block in blocks:
        table[pack(pixels[block])] = 1
    present = np.flatnonzero(table.view(bool))
    for i in range(0, len(present), BLOCK):
        codes = present[i : i + BLOCK]
        table[codes] = score(space.points(unpack(codes)))
    result = np.empty(len(pixels), np.uint8)
    for block in blocks:
        result[block] = table.take(pack(pixels[block]))
    return result.reshape(picture.shape)


def labels(picture: Picture, space: Space, model: Mixture | Array) -> Bytes:
    """Each pixel's segment, from 0, under a mixture or K-means centres (K, D). (height, width)."""

    def label(X: Array) -> Bytes:
        found = model.labels(X) if isinstance(model, Mixture) else nearest(X, model)
        return found.astype(np.uint8)

    return for_every_pixel(picture, space, label)


def soft_mask(picture: Picture, space: Space, mixture: Mixture, k: int) -> Bytes:
    """Component k's responsibility for each pixel, from 0 to 255. (height, width)."""

    def share(X: Array) -> Bytes:
        return (255 * mixture.responsibilities(X)[:, k]).round().astype(np.uint8)

    return for_every_pixel(picture, space, share)


def segments_png(picture: Picture, labels: Bytes, palette: Bytes) -> bytes:
    """Each pixel in its segment's colour, palette (K, 3). What was transparent still is."""
    image = Image.fromarray(labels)
    image.putpalette(palette.tobytes())
    return _png(image, picture)


def masks_zip(picture: Picture, space: Space, mixture: Mixture) -> bytes:
    """A greyscale PNG for each component, white where it owns the pixel."""
    file = BytesIO()
    with ZipFile(file, "w") as archive:
        for k in range(mixture.k):
            mask = Image.fromarray(soft_mask(picture, space, mixture, k))
            archive.writestr(f"mask-{k + 1}.png", _png(mask, picture))
    return file.getvalue()


def _png(image: Image.Image, picture: Picture) -> bytes:
    if picture.alpha is not None:
        image = image.convert("L" if image.mode == "L" else "RGB")
        image.putalpha(Image.fromarray(picture.alpha))
    file = BytesIO()
    image.save(file, "PNG", compress_level=3)
    return file.getvalue()
