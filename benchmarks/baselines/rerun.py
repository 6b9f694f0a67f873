"""The 2-D lesson's plots as Streamlit would ordinarily step them: a button, a rerun, new charts.

The run is computed once and cached, so only the drawing is compared.
"""

import plotly.graph_objects as go
import streamlit as st

from gmm_app import datasets
from gmm_app.figures import geometry, style
from gmm_app.figures.kmeans import KMeansRun
from gmm_app.runs import Run, Setup, run_em
from gmm_core import make_start


@st.cache_resource
def frames(n):
    data = datasets.load("unequal", n)
    start = make_start(data.X, 3, "points")
    run, lloyd = Run(run_em(Setup(data, start))), KMeansRun(data, start.means)
    hard = [lloyd.labels(data.X, centres) for centres in lloyd.centres(run.numbers).values]
    soft = [mixture.responsibilities(data.X) @ [0, 1, 2] for mixture in run.mixtures.values]
    return data.X, run, hard, soft


def chart(place, key, traces):
    figure = go.Figure(traces, {"meta": step, "showlegend": False, "height": 380})
    place.plotly_chart(figure, key=key)


def points(colours):
    kind = go.Scattergl if st.query_params["points_as"] == "webgl" else go.Scatter
    marker = {"color": colours, "colorscale": list(style.COLOURS[:3]), "size": 5}
    return kind(x=X[:, 0], y=X[:, 1], mode="markers", marker=marker)


st.set_page_config(layout="wide")
X, run, hard, soft = frames(int(st.query_params["points"]))
step = st.session_state["step"] = st.session_state.get("step", 0) + st.button("Next")
left, right, side = st.columns([2, 2, 1])
chart(left, "kmeans", [points(hard[step])])
ellipses = [go.Scatter(x=x, y=y) for x, y in geometry.ellipses(run.mixtures.values[step])]
chart(right, "mixture", [points(soft[step]), *ellipses])
chart(side, "curve", [go.Scatter(y=[s.log_likelihood for s in run.steps[: step // 2 + 1]])])
