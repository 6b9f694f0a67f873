"""What is the same on every lesson."""

import numpy as np
import pytest

from gmm_app.figures import style

WITH_VIEWS = "em_1d responsibilities covariance choosing_k anomalies images local_optima erlang"


@pytest.mark.parametrize("name", WITH_VIEWS.split())
def test_the_view_switch_comes_first_under_one_name(open_page, name):
    page = open_page(name)
    assert next(iter(page.options)) == "view"
    assert page.widget("view").label == "View"


@pytest.mark.parametrize("top", [1e-9, 0.06, 0.27, 0.6, 1, 3e8])
def test_a_density_axis_has_a_few_even_ticks_and_no_negative_one(top):
    ticks = style.density_axis(-top / 4, top)["tickvals"]
    assert ticks[0] == 0 and ticks[-1] <= top and 3 <= len(ticks) <= 6
    assert np.diff(ticks) == pytest.approx(ticks[1])
