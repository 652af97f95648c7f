"""Atoms far from the rest, or from the origin, cost the others no digits."""

import numpy as np
import pytest

from argon import EPSILON, SIGMA, XYZ_DECK, droplet, fcc, scatter, write_xyz

CLUSTER = fcc(3) + 0.2 * scatter(108, 1)


def direct_sum(positions):
    def energy(r):
        return 4 * EPSILON * ((SIGMA / r) ** 12 - (SIGMA / r) ** 6)

    distances = np.linalg.norm(positions[:, None] - positions, axis=2)
    distances = distances[np.triu_indices(len(positions), 1)]
    return (energy(distances[distances < 7]) - energy(7)).sum()


@pytest.mark.parametrize("place", [0, 54, 108])
@pytest.mark.parametrize(
    ("cluster", "atom"),
    [
        (0, (1e4, 0, 0)),
        (0, (0, 0, 1e7)),
        (0, (-1e7, -1e7, -1e7)),
        (3e4, (0, 0, 0)),
        (1e7, (0, 0, 0)),
    ],
)
def test_a_far_atom_leaves_a_clusters_energy_as_it_is(mdsim, device, cluster, atom, place):
    write_xyz(mdsim.folder, np.insert(CLUSTER + cluster, place, atom, axis=0))
    total = mdsim.json("energy", XYZ_DECK, "--device", device)["total"]
    assert total == pytest.approx(direct_sum(CLUSTER), rel=2e-5)


@pytest.mark.parametrize("pbc", ["F F F", "T T F"])
def test_a_far_atom_leaves_dynamics_in_a_box_as_it_is(mdsim, device, pbc):
    stages = "stages: [{name: a, steps: 200, timestep: 5 fs}]"
    energies = []
    for others in ([], [(1, 1, -1e7)]):
        write_xyz(mdsim.folder, [*others, *CLUSTER], 30, pbc)
        mdsim.call("run", XYZ_DECK + stages, "--device", device, "--overwrite")
        energies.append(mdsim.log()["potential_energy"][-1])
    assert energies[1] == pytest.approx(energies[0], rel=1e-5)


@pytest.mark.parametrize("place", [1e3, 1e5, -1e5, -1e7])
def test_a_far_ion_leaves_the_energy_of_charges_as_it_is(mdsim, device, place):
    deck = f"""\
units: metal
system: {{topology: ions.xyz}}
forces:
  cutoff: 9 A
  electrostatics: {{method: reaction-field}}
  pair: [{{type: lennard-jones, epsilon: {EPSILON} eV, sigma: {SIGMA} A}}]
"""
    rows = [f"Ar {x} {y} {z} {0.2 * (-1) ** k}\n" for k, (x, y, z) in enumerate(CLUSTER)]
    totals = []
    for far, precision in ((100, "double"), (place, "mixed")):
        heading = f"109\nProperties=species:S:1:pos:R:3:charge:R:1\nAr {far} {far} {far} 0.2\n"
        (mdsim.folder / "ions.xyz").write_text(heading + "".join(rows))
        options = ("--device", device, "--precision", precision)
        totals.append(mdsim.json("energy", deck, *options)["total"])
    assert totals[1] == pytest.approx(totals[0], rel=2e-5)


def test_neighbours_that_are_far_out_need_double_precision(mdsim):
    positions = np.vstack([CLUSTER, [(1e7, 0, 0), (1e7 + 3.5, 0, 0)]])
    write_xyz(mdsim.folder, positions)
    assert "--precision double" in mdsim.call("energy", XYZ_DECK, status=2).stderr
    total = mdsim.json("energy", XYZ_DECK, "--precision", "double")["total"]
    assert total == pytest.approx(direct_sum(positions), rel=1e-7)


def test_an_atom_beyond_all_reach_is_refused_by_name(mdsim):
    write_xyz(mdsim.folder, np.vstack([CLUSTER, [(0, 1e12, 0)]]))
    refusal = mdsim.call("energy", XYZ_DECK, "--precision", "double", status=2).stderr
    assert "atom 109" in refusal
    assert "too far" in refusal


@pytest.mark.parametrize(
    ("edge", "pbc", "shift"), [(3000, "T T T", 1000), (3000, "T T T", -20), (10, "F F F", 500)]
)
def test_a_droplet_has_the_same_energy_wherever_it_lies(mdsim, device, edge, pbc, shift):
    positions = droplet(1500) + 0.2 * scatter(1500, 1)
    write_xyz(mdsim.folder, positions + shift, edge, pbc)
    total = mdsim.json("energy", XYZ_DECK, "--device", device)["total"]
    assert total == pytest.approx(direct_sum(positions), rel=2e-5)


def test_a_droplet_that_bursts_keeps_its_energy_also_across_a_resume(mdsim, device):
    write_xyz(mdsim.folder, droplet(1200) + 100, 400)
    deck = XYZ_DECK + "stages: [{name: a, timestep: 4 fs, velocities: {temperature: 2000 K}}]"
    options = ("--device", device, "--reproducible")
    mdsim.call("run", deck, *options, "--out", "whole", sets=["stages.a.steps=1500"])
    for steps in (700, 1500):
        mdsim.call("run", deck, *options, sets=[f"stages.a.steps={steps}"])
    whole = mdsim.log("whole")
    assert whole["total_energy"][-1] == pytest.approx(whole["total_energy"][0], rel=1e-3)
    assert mdsim.log()["kinetic_energy"][-1] == pytest.approx(whole["kinetic_energy"][-1], 1e-12)
