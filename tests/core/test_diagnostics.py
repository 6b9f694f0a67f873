import numpy as np
import pytest

from gmm_app.diagnostics import messages
from gmm_app.text import LANGUAGES, catalogue, speaking
from gmm_core import Mixture, em_steps, fit
from gmm_core.diagnostics import diagnose

RNG = np.random.default_rng(0)
BELL, OTHER = RNG.normal(size=(2, 400))
RATINGS = (3 + 1.2 * BELL).round().clip(1, 5)
ONE = Mixture([1], [0], [1])


def whole(*columns):
    X = np.column_stack(columns)
    return X, fit(X, 1).mixture


# code: the data, the mixture, and what the finding says
EXAMPLES = {
    "collapsed": (RATINGS, Mixture([0.7, 0.3], [3, 3], [2, 0.01]), {"components": [1]}),
    "few_rows": (*whole(*RNG.normal(size=(8, 5))), {"rows": 5, "dimension": 8}),
    "sliced": (RATINGS, Mixture([0.5, 0.5], [2.2, 3.8], [0.6, 0.6]), {"components": [0, 1]}),
    "not_converged": (BELL, ONE, {}),
    "outliers": (BELL, ONE, {"count": 1, "rows": [7]}),
    "small": (BELL, Mixture([0.985, 0.015], [0, 2], [1, 1]), {"components": [1], "share": 0.02}),
    "near_duplicates": (
        BELL,
        Mixture([0.3, 0.3, 0.4], [0, 5, 0.2], [1, 1, 1.1]),
        {"components": [0, 2]},
    ),
    "ambiguous": (BELL, Mixture([0.5, 0.5], [-0.1, 0.1], [1, 1]), {"share": 1.0, "certain": 0.8}),
    "constant": (*whole(BELL, 0 * BELL + 0.1), {"columns": [1]}),
    "collinear": (*whole(BELL, OTHER, BELL - 3 * OTHER), {"columns": [2]}),
    "coarse": (*whole(BELL, RATINGS), {"columns": [1]}),
    "repeated": (
        *whole(BELL, np.r_[[-1] * 20, OTHER[20:]]),
        {"column": 1, "value": -1, "count": 20},
    ),
}


def test_there_is_an_example_of_every_code():
    assert set(EXAMPLES) == {key.removesuffix("_one") for key in catalogue("en", "diagnostics")}


@pytest.mark.parametrize("code", EXAMPLES)
def test_each_finding_is_made_and_worded(code):
    X, mixture, values = EXAMPLES[code]
    outliers = [7] if code == "outliers" else []
    findings = diagnose(X, mixture, converged=code != "not_converged", outliers=outliers)
    assert dict(findings)[code] == values
    assert code == "collapsed" or "collapsed" not in dict(findings)
    names = ["first", "second", "third"]
    for language in LANGUAGES:
        with speaking(language):
            text = str(messages([f for f in findings if f.code == code], names)[0])
        named = [names[d] for d in values.get("columns", [])] + ["second"] * ("column" in values)
        assert text and [name for name in names if name in text] == named


def test_a_good_fit_has_no_findings(faithful):
    assert diagnose(faithful, fit(faithful, 2).mixture) == []


def test_a_collapse_during_em_is_found_in_the_saved_mixture_too():
    X = np.r_[BELL[:40], 6.0]
    *_, last = em_steps(X, Mixture([0.5, 0.5], [0, 6], [1, 0.01]))
    saved = Mixture(last.mixture.weights, last.mixture.means, last.mixture.covariances)
    for mixture in (last.mixture, saved):
        assert diagnose(X, mixture)[0] == ("collapsed", {"components": [1]})


def test_a_repeated_value_is_counted_on_all_rows():
    X = np.random.default_rng(1).normal(size=50_000)
    X[::10] = 0
    assert diagnose(X, ONE) == [("repeated", {"column": 0, "value": 0, "count": 5000})]
