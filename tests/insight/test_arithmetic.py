"""Unit tests of rounding and of one formula, at values that no small store would give."""

from signoff._display import figures
from signoff._insight.tuning import lower_bound
from signoff._server.inbox import charts


def test_an_upper_bound_is_never_rounded_down_nor_an_age_up():
    sizes = {"s": 1, "min": 60, "h": 3600, "d": 86400}
    for seconds in (0.2, 119.5, 121, 7199, 7201, 10740, 35999, 36001, 172799, 172801, 10**6):
        low, near, high = (
            float(count) * sizes[unit]
            for count, unit in (
                rounded(seconds) for rounded in (figures.at_least, figures.length, figures.at_most)
            )
        )
        assert low <= seconds <= high
        assert low <= near <= high <= seconds * 1.5 + 1


def test_the_axis_of_times_is_labelled_exactly():
    tops = [charts.time_ceiling([seconds]) for seconds in (1, 70, 6600, 9000, 170_000, 400_000)]
    assert [(charts.span(top / 2), charts.span(top)) for top in tops] == [
        ("1 s", "2 s"),
        ("60 s", "2 min"),
        ("60 min", "2 h"),
        ("2 h", "4 h"),
        ("24 h", "2 d"),
        ("3 d", "6 d"),
    ]


def test_only_all_is_shown_as_all():
    assert [charts.share(rate) for rate in (0, 0.004, 0.5, 0.996, 1)] == [
        "0%",
        "<1%",
        "50%",
        ">99%",
        "100%",
    ]


def test_the_bound_is_wilsons():
    assert [round(lower_bound(*each), 4) for each in [(81, 263), (0, 20), (400, 400)]] == [
        0.2553,
        0,
        0.9905,
    ]
