"""Rarer bonded terms, through the parts of mdsim that know them only from the registry."""

import pytest

from samples import Sample
from small_data import waters

WATER = "units: real\nsystem: {topology: a.data}\nforces: {cutoff: 9 A}\n"


@pytest.mark.parametrize("name", ["lammps/class2", "lammps/quartic", "gromacs/restricted_bending"])
def test_tiling_copies_the_terms(mdsim, name):
    sample = Sample(mdsim, name)
    one, two = sample.energy()["energy"], sample.energy("system.replicate=[2,1,1]")["energy"]
    term = "angle" if name.startswith("gromacs") else "bond"
    assert one[term] > 1
    assert two[term] == pytest.approx(2 * one[term], rel=1e-9)


def test_constraints_take_the_length_of_a_class2_bond(mdsim):
    coefficients = {
        "Pair Coeffs # lj/cut/coul/long": [[0.15, 3.16], [0, 0]],
        "Bond Coeffs # class2": [[0.97, 560, -1400, 1900]],
        "Angle Coeffs # harmonic": [[50, 109.47]],
    }
    (mdsim.folder / "a.data").write_text(waters(coefficients))
    assert mdsim.json("energy", WATER)["energy"]["bond"] == pytest.approx(1.87, abs=0.02)

    stage = "stages=[{name: a, steps: 4, timestep: 1 fs, velocities: {temperature: 300 K}}]"
    mdsim.call("run", WATER, sets=["system.constraints=h-bonds", stage])
    # The final data file repeats the style, and its bonds have their length at rest.
    final = mdsim.json("energy", WATER, sets=["system.topology=out/final.data"])
    assert final["energy"]["bond"] == pytest.approx(0, abs=1e-6)


def test_quartic_bonds_need_the_full_pair_potential(mdsim):
    refusal = Sample(mdsim, "lammps/quartic").refusal("forces.special_bonds.lj=[0,1,1]")
    assert "'quartic' needs 'special_bonds: {lj: [1, 1, 1]}'" in refusal


def test_quartic_bonds_are_refused_beside_charges(mdsim):
    coefficients = {
        "Pair Coeffs # lj/cut/coul/long": [[0.15, 3.16], [0, 0]],
        "Bond Coeffs # quartic": [[1200, -0.55, 0.25, 1.3, 34]],
        "Angle Coeffs # harmonic": [[50, 109.47]],
    }
    (mdsim.folder / "a.data").write_text(waters(coefficients))
    done = mdsim.call("check", WATER, sets=["forces.special_bonds={lj: [1,1,1]}"], status=2)
    assert "only without charges" in done.stderr


def test_a_quartic_bond_past_its_limit_is_refused_at_the_start(mdsim):
    sample = Sample(mdsim, "lammps/quartic")
    sample.edit("beads.data", " 0.25 1.3 ", " 0.25 1.2 ")
    assert "the quartic bond from atom" in sample.refusal()
