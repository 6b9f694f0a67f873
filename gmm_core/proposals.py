"""Starts in batches, along a leading axis S: fresh ones, and changes to a fit already found."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gmm_core.checks import Array
from gmm_core.covariance import constrain, diagonal, diagonal_matrices
from gmm_core.floor import above_floor
from gmm_core.mixture import Mixture
from gmm_core.moments import Moments
from gmm_core.problem import PAUSE, Problem, Work

LLOYD = 6  # K-means iterations, for the starts that have any
STANDARD, WHITE, PURSUED, OWN_UNITS = range(4)
TURNS = {
    "full": [STANDARD, PURSUED, WHITE],
    "tied": [STANDARD, PURSUED, WHITE],
    "diag": [STANDARD, OWN_UNITS, STANDARD, WHITE],
    "spherical": [OWN_UNITS, OWN_UNITS, STANDARD],
}


class Draft(NamedTuple):
    """Starts whose weights need not sum to 1, nor their covariances be of the right type."""

    weights: Array  # (S, K)
    means: Array  # (S, K, D)
    covariances: Array  # (S, K, D, D)

    @classmethod
    def of(cls, mixture: Mixture) -> "Draft":
        return cls(mixture.weights, mixture.means, mixture.covariances)

    def take(self, index: object) -> "Draft":
        return Draft(*(array[index] for array in self))  # type: ignore[call-overload]


def as_starts(problem: Problem, *drafts: Draft) -> Mixture:
    weights, means, covariances = (np.concatenate(part) for part in zip(*drafts, strict=True))
    weights = weights / weights.sum(axis=-1, keepdims=True)
    covariances = constrain(covariances, weights, problem.covariance_type)
    return above_floor(weights, means, covariances, problem.floor)


class Views:
    """The rows under several notions of distance. Which shows the groups depends on the data.

    Standardised columns suit most. Whitened ones separate long parallel clusters, and do so
    better still with the directions shrunk in which the data is just one bell. The columns' own
    units suit spherical components.
    """

    def __init__(self, X: Array) -> None:
        self.centre = X.mean(axis=0)
        centred = X - self.centre
        sd = np.where(np.ptp(X, axis=0) > 0, np.maximum(centred.std(axis=0), 1e-140), 0)
        Z = centred / np.where(sd > 0, sd, np.inf)
        values, vectors = np.linalg.eigh(Z.T @ Z / len(Z))
        widths = np.sqrt(np.maximum(values, 1e-6))
        white, unwhiten = Z @ vectors / widths, (vectors * widths).T * sd
        axes, interest = _pursue(white)
        largest = sd.max() or 1.0
        # A position z in a view is the point centre + z @ back.
        views = [
            (Z, np.diag(sd)),
            (white, unwhiten),
            (white @ axes * interest, (axes / interest).T @ unwhiten),
            (centred / largest, largest * np.eye(len(sd))),
        ]
        self.z = np.stack([z.T for z, _ in views])  # (4, D, N)
        self.back = np.stack([back for _, back in views])  # (4, D, D)
        self.shapes = self.back.mT @ self.back  # (4, D, D): what is round in each view

    def fresh(self, k: int, count: int, covariance_type: str, rng: np.random.Generator) -> Draft:
        """Means from K-means, from its seeding alone, or on random rows, in each view by turns."""
        turns = TURNS[covariance_type]
        view = np.resize(turns, count)
        manner = np.arange(count) // len(turns) % 3
        means, covariances = [], []
        for v in sorted(set(view)):
            centres, variance = _centres(self.z[v], k, manner[view == v], rng)
            means.append(self.centre + centres @ self.back[v])
            covariances.append(variance[:, None, None, None] * self.shapes[v][None, None])
        shared = np.concatenate(covariances).repeat(k, axis=1)
        return Draft(np.ones((count, k)), np.concatenate(means), shared)

    def patches(self, parents: Draft, least: int, rng: np.random.Generator) -> Draft:
        """Add a component on the nearest neighbours of a random row: K -> K + 1."""
        (S, K), (_, D, n) = parents.weights.shape, self.z.shape
        least = min(least, n)
        sizes = least * max(n / (K + 1) / least, 1) ** rng.random(S)  # small ones as often as large
        z = self.z[rng.choice([STANDARD, WHITE])]
        closeness = z.T[rng.integers(n, size=S)] @ z - np.square(z).sum(axis=0) / 2  # (S, N)
        edge = np.sort(closeness, axis=1)[np.arange(S), -np.asarray(sizes, int)]
        patch = Moments.of(self.z[STANDARD], (closeness >= edge[:, None]).astype(np.float64))
        shapes = patch.scatter / patch.count[:, None, None] + 1e-4 * np.eye(D)
        means = self.centre + patch.mean @ self.back[STANDARD]
        return _with(
            parents, sizes / n, means, self.back[STANDARD].T @ shapes @ self.back[STANDARD]
        )


def _pursue(white: Array) -> tuple[Array, Array]:
    """Axes (D, D) along which whitened rows (N, D) are least like a bell, and by how much (D,).

    This is independent component analysis, by the fixed-point iteration of FastICA.
    """
    n, D = white.shape
    axes = np.eye(D)
    for _ in range(min(30, 3000 // D**2 + 1)):
        bent = np.tanh(white @ axes)
        left, _, right = np.linalg.svd(white.T @ bent / n - axes * (1 - bent**2).mean(axis=0))
        axes = left @ right
    y = white @ axes
    skew, flatness = (y * y * y).mean(axis=0), np.maximum(3 - np.square(y * y).mean(axis=0), 0)
    interest = np.sqrt(skew**2 / 4 + flatness**2) * (y.std(axis=0) > 0.5) + 1e-9
    return axes, np.maximum(interest / interest.max(), 0.2)


def _centres(
    z: Array, k: int, manner: NDArray[np.intp], rng: np.random.Generator
) -> tuple[Array, Array]:
    """Centres (S, K, D) among the points z (D, N), and a variance (S,) about them.

    manner (S,) is 0 for K-means, 1 for k-means++ seeding alone and 2 for random points.
    """
    S, (D, n) = len(manner), z.shape
    norms = np.square(z).sum(axis=0)
    power = (manner < 2)[:, None]
    chosen = np.empty((S, k), np.intp)
    nearest, odds = np.full((S, n), np.inf), np.ones((S, n))
    for j in range(k):
        total = odds.cumsum(axis=1)
        chosen[:, j] = (total < rng.random((S, 1)) * total[:, -1:]).sum(axis=1)
        i = chosen[:, j]
        np.minimum(nearest, np.abs(norms - 2 * z.T[i] @ z + norms[i, None]), out=nearest)
        odds = np.where(power, nearest, nearest > 1e-12)
    centres = z.T[chosen]
    variance = nearest.mean(axis=1) / D / 2

    moving = centres[manner == 0]
    for _ in range(LLOYD if len(moving) else 0):
        closeness = moving @ z - np.square(moving).sum(axis=-1, keepdims=True) / 2  # (S, K, N)
        best = closeness.max(axis=1, keepdims=True)
        member = (closeness == best).astype(np.float64)
        moving = (member @ z.T + 1e-9 * moving) / (member.sum(axis=-1, keepdims=True) + 1e-9)
        variance[manner == 0] = (norms - 2 * best[:, 0]).mean(axis=1) / D
    centres[manner == 0] = moving
    return centres, np.maximum(variance, 1e-9)


def shakes(parents: Draft, rng: np.random.Generator) -> Draft:
    """Nudge the means and blur the shapes, so that points on a border can change sides."""
    weights, means, covariances = parents
    S, K, D = means.shape
    average = (weights[..., None, None] * covariances).sum(axis=1, keepdims=True)
    blur = rng.random((S, K, 1, 1)) * rng.random((S, 1, 1, 1))
    covariances = (1 - blur) * covariances + blur * average
    noise = rng.standard_normal((S, K, D)) * rng.uniform(0.3, 2, (S, 1, 1)) / np.sqrt(D)
    return Draft(weights, means + np.matvec(np.linalg.cholesky(covariances), noise), covariances)


def splits(
    parents: Draft, which: NDArray[np.intp], scale: Array, rng: np.random.Generator
) -> Draft:
    """Cut component which[s] of parent s in two, keeping its mean and covariance: K -> K + 1.

    The first cut of a component is across its longest axis, with the columns in units of scale
    (D,). Further cuts are in random directions, and every third makes a core and a halo.
    """
    S, D = len(which), len(scale)
    weights, means, covariances = (array.copy() for array in parents)
    at = np.arange(S), which
    turn = np.tril(which[:, None] == which, -1).sum(axis=1)  # earlier cuts of the same component
    sd = np.sqrt(diagonal(covariances[at]))
    relative = sd / scale / (sd / scale).max(axis=-1, keepdims=True)
    shape = covariances[at] * ((relative / sd)[:, :, None] * (relative / sd)[:, None, :])
    normal = longest = rng.standard_normal((S, D))
    for _ in range(12):  # power iteration
        longest = np.matvec(shape, longest)
    longest /= np.abs(longest).max(axis=-1, keepdims=True)
    normal = np.where(turn[:, None] == 0, longest * relative, normal) / sd  # of the cutting plane
    shift = np.matvec(covariances[at], normal)
    shift /= np.sqrt(np.abs(np.vecdot(shift, normal)) + 1e-300)[:, None]  # 1 standard deviation
    halo = (turn % 3 == 2)[:, None]
    shift *= np.where(halo, 0.1, 0.8)
    narrower = covariances[at] - shift[:, :, None] * shift[:, None, :]
    ratio = np.where(halo, 2.0, 1.0)[..., None]
    weights[at] /= 2
    added = weights[at], means[at] + shift, narrower * ratio
    means[at] -= shift
    covariances[at] = narrower / ratio
    return _with(Draft(weights, means, covariances), *added)


def births(parents: Draft, places: Array, n: int) -> Draft:
    """Add a small component of the typical shape at each of the places (S, D): K -> K + 1."""
    S, D = places.shape
    # A component that is stretched to reach the place would give too wide a shape.
    variances = diagonal(parents.covariances)
    typical = np.exp(
        np.vecmat(parents.weights, np.log(variances)) / parents.weights.sum(1)[:, None]
    )
    return _with(parents, np.full(S, min(0.05, 10 / n)), places, diagonal_matrices(typical, D))


def merges(parent: Draft, count: int) -> Draft:
    """Join two components of one parent into one, for the pairs that lose least: K -> K − 1."""
    weights, means, covariances = (array[0] for array in parent)
    K = len(weights)
    i, j = np.triu_indices(K, 1)
    total = weights[i] + weights[j] + 1e-300
    share, gap = (weights[j] / total)[:, None], means[j] - means[i]
    mean = means[i] + share * gap
    share = share[..., None]
    covariance = (1 - share) * covariances[i] + share * covariances[j]
    covariance += share * (1 - share) * gap[:, :, None] * gap[:, None, :]
    volumes = weights * np.linalg.slogdet(covariances)[1]
    loss = total * np.linalg.slogdet(covariance)[1] - volumes[i] - volumes[j]
    best = np.argsort(loss, kind="stable")[:count]
    others = np.array([np.delete(np.arange(K), [i[pair], j[pair]]) for pair in best])
    rest = Draft(weights[others], means[others], covariances[others])
    return _with(rest, total[best], mean[best], covariance[best])


def including(parent: Draft, other: Draft, which: NDArray[np.intp]) -> Draft:
    """One parent, and these components of one other mixture as well."""
    pairs = zip(parent, other, strict=True)
    return Draft(*(np.concatenate([own, more[:, which]], axis=1) for own, more in pairs))


def _with(parents: Draft, *component: Array) -> Draft:
    pairs = zip(parents, component, strict=True)
    return Draft(*(np.concatenate([old, new[:, None]], axis=1) for old, new in pairs))


def neglected(problem: Problem, mixture: Mixture, count: int) -> Work[Array]:
    """Places (count, D) where a rare group may be: rows that the mixture explains worst.

    They are taken from different neighbourhoods, the most crowded first.
    """
    size = max(1, int(problem.n * PAUSE / 3 / problem.cost(mixture.k)))
    densities = []
    for first in range(0, problem.n, size):
        yield
        densities.append(mixture.log_density(problem.X[first : first + size]))
    density = np.concatenate(densities)
    n = int(np.clip(problem.n // 20, min(problem.n, count), 300))
    worst = np.argpartition(density, n - 1)[:n]
    rows = problem.X[worst[np.argsort(density[worst], kind="stable")]]
    sd = np.exp(mixture.weights @ np.log(diagonal(mixture.covariances)) / 2)
    Z = (rows - rows[0]) / sd
    norms = np.vecdot(Z, Z)
    near = norms[:, None] - 2 * Z @ Z.T + norms < 3 * problem.dimension + 3
    np.fill_diagonal(near, True)
    places, free = [], np.ones(n, bool)
    for turn in range(count):
        # By turns the most crowded neighbourhood left, and the worst row left.
        merit = (near & free).sum(axis=1) if turn % 2 == 0 else np.ones(n)
        i = int((merit * free).argmax())
        places.append(rows[near[i]].mean(axis=0))
        free &= ~near[i]
    return np.array(places)
