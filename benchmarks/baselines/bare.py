"""A bare Streamlit page with one Plotly chart, and one setting to change."""

import numpy as np
import plotly.graph_objects as go
import streamlit as st

seed = st.number_input("Seed", 0, 1000)
x, y = np.random.default_rng(seed).normal(size=(2, 500))
st.plotly_chart(go.Figure(go.Scatter(x=x, y=y, mode="markers"), {"meta": seed}))
