import pytest

from tests.dashboard.runs import many_runs


def test_the_share_is_set_and_the_arms_are_compared(api, cast):
    empty = api.operator.get("/baseline")
    assert (empty["share"], empty["difference"], empty["interval"], empty["verdict"]) == (0, None, None, "too_few")
    many_runs(cast, success=56, failure=14, unreported=3)
    many_runs(cast, success=48, failure=32, baseline=True)
    many_runs(cast, success=5, baseline=True, chosen=True)
    assert api.operator.put("/baseline", {"share": 0.5})["without_memory"]["runs"] == 85
    assert api.operator.get("/baseline?drawn_only=true") == {
        "share": 0.5,
        "with_memory": {"runs": 70, "successes": 56, "unreported": 3},
        "without_memory": {"runs": 80, "successes": 48, "unreported": 0},
        "difference": pytest.approx(0.2),
        "interval": pytest.approx([0.0524, 0.3339], abs=1e-4),
        "verdict": "helps",
    }


@pytest.mark.parametrize("share", [0.51, -0.1, "0.1", True, None])
def test_a_share_that_is_not_one_is_refused(api, share):
    assert api.operator.put("/baseline", {"share": share}, 400)["field"] == "share"
    assert api.operator.get("/baseline")["share"] == 0
