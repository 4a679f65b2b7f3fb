"""What a figure says. nbval does not compare pictures."""

import math

import pandas as pd

from scanlib import plots


def test_a_bar_is_the_mean_of_the_runs_that_have_a_value():
    runs = pd.DataFrame({"model": ["a", "a", "a", "b"], "test": [10, 30, math.nan, 70]})
    panel = plots.Panel(runs.assign(status="finished"), "model", paper={"b": (55, None)})
    (ax,) = plots.against_paper(panel).axes
    assert [bar.get_height() for bar in ax.patches] == [20, 70]
    drawn = [list(line.get_ydata()) for line in ax.lines]
    assert [10, 30] in drawn and [55] in drawn
