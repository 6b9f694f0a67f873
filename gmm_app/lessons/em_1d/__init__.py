"""The views of `em_1d`: the steps, the gap, the landscapes of one and two means, the books."""
