"""`constraints: all-bonds`, which couples the constraints of a whole molecule."""

import numpy as np
import pytest

from program import amber

PEPTIDE = amber("vacuum") + (
    "  constraints: all-bonds\nseed: 1\nstages:\n"
    "  - {name: a, steps: 400, timestep: 1 fs, velocities: {temperature: 300 K}}\n"
    "output: {log: {every: 10 steps}, trajectory: {every: 100 steps, format: hdf5}}\n"
)


def test_every_bond_keeps_its_length_and_the_energy_is_conserved(mdsim, device):
    mdsim.call("run", PEPTIDE, "--device", device)
    log, r = mdsim.log(), mdsim.frames("position/value")
    first, second = mdsim.frames("/connectivity/bonds").T
    assert np.ptp(np.linalg.norm(r[:, first] - r[:, second], axis=2), axis=0).max() < 2e-6
    assert not log["bond"].any()
    assert log["total_energy"].std() < 0.03 * log["kinetic_energy"].std()


@pytest.mark.parametrize(
    "setting",
    [
        "frozen=index 0 to 5",
        "moving=[{name: m, select: index 0 to 5, velocity: [0 nm/ps, 0 nm/ps, 1 nm/ps]}]",
        "thermostats=[{name: t, select: index 0 to 5, type: langevin, temperature: 300 K}]",
    ],
)
def test_a_part_of_a_constrained_chain_cannot_be_driven(mdsim, setting):
    refusal = mdsim.call("check", PEPTIDE, sets=[f"stages.a.{setting}"], status=2).stderr
    assert "a chain of constraints joins them" in refusal
