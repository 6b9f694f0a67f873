"""Segment a 12-megapixel photograph, against scikit-learn on the same sample and the same pixels.

Run: python -m benchmarks.segmentation [PHOTOGRAPH ...]

Without a file, a bundled photograph is enlarged, given a camera's noise and saved as a JPEG. Both
sides start from the JPEG's bytes and end with a label for every pixel. scikit-learn keeps its
defaults, whose tolerance is ten times looser, and predicts in blocks, which suits it best. Its
likelihood can be higher where it puts a spike on pure black, which the floor here forbids.
"""

import resource
import sys
import time
from collections import deque
from concurrent.futures import ProcessPoolExecutor
from io import BytesIO
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from PIL import Image

from gmm_app.images import colours, render, segment
from gmm_app.images.picture import bundled, decode

K = 5
REPEATS = 2


def photograph(name: str) -> bytes:
    large = Image.fromarray(bundled(name).rgb).resize((4000, 3000), Image.Resampling.BICUBIC)
    noise = 4 * np.random.default_rng(0).standard_normal((3000, 4000, 3), dtype=np.float32)
    file = BytesIO()
    noisy = (np.asarray(large) + noise).clip(0, 255).astype(np.uint8)
    Image.fromarray(noisy).save(file, "JPEG", quality=92)
    return file.getvalue()


def ours(data: bytes, space: str) -> float:
    picture = decode(data)
    sample = colours.sample(picture, space)
    last = deque(segment.mixture_steps(sample, K), maxlen=1)[0]
    render.labels(picture, sample.space, last.mixture)
    return last.log_likelihood / len(sample.X)


def theirs(data: bytes, space: str) -> float:
    from sklearn.mixture import GaussianMixture

    picture = decode(data)
    sample = colours.sample(picture, space)
    model = GaussianMixture(K, random_state=0).fit(sample.X)
    pixels = picture.rgb.reshape(-1, 3)
    labels = np.empty(len(pixels), np.uint8)
    for i in range(0, len(pixels), render.BLOCK):
        block = slice(i, i + render.BLOCK)
        labels[block] = model.predict(sample.space.points(pixels[block]))
    return model.score(sample.X)


def measure(side, data: bytes, space: str) -> tuple[float, float, float]:
    """The best time in seconds, this process's peak memory in MB, and the fit's score."""
    times = []
    for _ in range(REPEATS):
        began = time.perf_counter()
        score = side(data, space)
        times.append(time.perf_counter() - began)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return min(times), peak / (2**20 if sys.platform == "darwin" else 2**10), score


def alone(function, *arguments):
    """In a new process, so that its peak memory is its own."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def main() -> None:
    files = {Path(name).name: Path(name).read_bytes() for name in sys.argv[1:]}
    files = files or {name: alone(photograph, name) for name in ("coffee", "astronaut")}
    print(
        "| Picture | Space | scikit-learn, s | GMM Lab, s | Ratio | GMM Lab's peak, MB "
        "| ℓ per pixel, scikit-learn | ℓ per pixel, GMM Lab |"
    )
    print("|---|---|--:|--:|--:|--:|--:|--:|")
    for name, data in files.items():
        for space in colours.SPACES:
            other, _, other_score = alone(measure, theirs, data, space)
            mine, peak, score = alone(measure, ours, data, space)
            times = f"{other:.2f} | {mine:.2f} | {other / mine:.1f}×"
            scores = f"{other_score:.3f} | {score:.3f}"
            print(f"| {name} | {space} | {times} | {peak:.0f} | {scores} |", flush=True)


if __name__ == "__main__":
    main()
