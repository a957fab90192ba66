import pytest

from inspector.races.live.run_variance import RunVariance


def learned(*runs):
    variance = RunVariance()
    variance.learn(runs)
    return variance


@pytest.mark.parametrize(
    "values",
    [
        [245.10000000149, 198.3999999985, 312.70000000298, 231],
        [245.1, 198, 312.7, 98],
        ["3f9a01bc", "40718253", "c2e07a11", "77d0e9f2"],
        ["3f9a", "b7c1", "c2e0", "7703"],
        [804_112, 93_771, 512_006, 417],
    ],
)
def test_a_drawn_value_is_noise_whatever_shape_it_happens_to_have(values):
    runs = [{"drawn": value, "amount": 2399} for value in values]
    variance = learned(*runs[:3])
    assert [variance.mask(run) for run in runs] == [{"drawn": "~", "amount": 2399}] * 4
    assert variance.mask({"amount": 23999}) == {"amount": 23999}


def test_a_count_and_an_amount_beside_an_id_still_show():
    assert learned(*({"total": n} for n in (1000, 2000, 3000))).mask({"total": 4000}) == {"total": 4000}
    variance = learned(*({"cells": [word, 2399]} for word in ("3f9a", "b7c1", "c2e0")))
    assert variance.mask({"cells": ["d4f1", 5000]}) == {"cells": ["~", 5000]}
