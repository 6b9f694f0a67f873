"""A short Python script that reproduces a fit."""

from dataclasses import asdict

from gmm_app.analysis import Analysis
from gmm_app.text import t

# Users' text enters only through repr(), and only as a string literal.
TEMPLATE = '''\
"""{purpose}"""

import sys
from pathlib import Path

import numpy as np

{imports}from gmm_app.tables import Reading, read_table
from gmm_core import select

path = Path(sys.argv[1] if len(sys.argv) > 1 else {file_name!r})
table = read_table(path.read_bytes(), Reading({overrides}))
columns = {columns!r}
X, rows = table.matrix(columns)  # {complete}

{into}selection = select({data}, {ks!r}, {types!r}, seed={seed})
fit = selection.get({k}, {covariance_type!r})
mixture = {mixture}

print("log-likelihood", np.delete(mixture.log_density(X), fit.outliers).sum())
print("weights", mixture.weights, "means", mixture.means, sep="\\n")
clusters = mixture.labels(X) + 1
'''


def fit_script(analysis: Analysis, file_name: str) -> str:
    """It repeats the whole search, because the fit for one K may start from that for another."""
    options, plain = analysis.options, analysis.space.plain
    given = {k: v for k, v in asdict(analysis.table.overrides).items() if v not in (None, ())}
    if sheet := analysis.table.reading.sheet:
        given["sheet"] = sheet
    space = f"space = Space.of(X, standardise={options.standardise}, pca={options.pca})\n"
    return TEMPLATE.format(
        purpose=t("exports.script.purpose"),
        complete=t("exports.script.complete"),
        imports="" if plain else "from gmm_app.analysis import Space\n",
        file_name=str(file_name),
        overrides=", ".join(f"{name}={value!r}" for name, value in given.items()),
        columns=list(analysis.columns),
        into="" if plain else space,
        data="X" if plain else "space.into(X)",
        ks=options.ks,
        types=list(options.covariance_types),
        seed=int(options.seed),
        k=analysis.fit.k,
        covariance_type=analysis.fit.covariance_type,
        mixture="fit.mixture" if plain else "space.back(fit.mixture)",
    )
