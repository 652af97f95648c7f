"""A stage's own intervals for the log and the trajectory."""

import numpy as np
import pytest

from program import MELT

DECK = (
    MELT[: MELT.index("stages:")]
    + """\
stages:
  - name: warm
    steps: 30
    timestep: 0.005
    velocities: {temperature: 1}
    output: {trajectory: {write: false}}
  - {name: usual, steps: 25, timestep: 0.005}
  - name: own
    steps: 40
    timestep: 0.002
    output: {log: {every: 15 steps}, trajectory: {every: 0.02}}
output:
  log: {every: 20 steps}
  trajectory: {every: 8 steps}
"""
)


@pytest.mark.parametrize("first_length", [40, 20])
def test_own_intervals_count_from_the_stages_start_also_across_a_resume(mdsim, first_length):
    for steps in (first_length, 40):
        mdsim.call("run", DECK, sets=[f"stages.own.steps={steps}"])
    assert mdsim.frames("position/step").tolist() == [32, 40, 48, 55, 65, 75, 85, 95]
    assert np.setdiff1d(mdsim.log()["step"], [75]).tolist() == [0, 20, 30, 40, 55, 70, 85, 95]


def test_a_minimisation_without_frames_costs_the_stage_before_it_none(mdsim):
    last = "{name: relax, minimize: {max_steps: 5}, output: {trajectory: {write: false}}}"
    mdsim.call("run", DECK.replace("\noutput:", f"\n  - {last}\noutput:"))
    assert mdsim.frames("position/step")[-1] == 95


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("output.trajectory=null", "needs the deck's output.trajectory"),
        ("output.trajectory.format=dcd", "one spacing"),
    ],
)
def test_own_frames_need_a_trajectory_that_can_hold_them(mdsim, change, message):
    assert message in mdsim.call("check", DECK, sets=[change], status=2).stderr
