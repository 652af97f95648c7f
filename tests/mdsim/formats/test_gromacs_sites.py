"""Virtual sites and dihedral restraints of a .top, beyond the energies that GROMACS gave."""

import json

import numpy as np
import pytest

from samples import Sample

BEADS, HYDROGENS = "beads.top", "hydrogens.top"


@pytest.mark.parametrize(
    ("file", "old", "new", "cause"),
    [
        (BEADS, "10  1  2  1  0.35", "10  1  9  1  0.35", "built from itself"),
        (BEADS, "11  3  4  2", "10  3  4  2", "built twice"),
        (BEADS, "2  0.9  1.1   0.15", "2  0.9  1.1", "take 3 parameters, but this one has 2"),
        (BEADS, "12  2  3  4   1  0.3  0.45", "12  2  3  4   1", "follow from no bonds"),
        (BEADS, "-120   2.5", "-120  -2.5", "can't be negative"),
        (HYDROGENS, "14  13  10  15   2", "14  13  10  16   2", "a bond between atoms 13 and 16"),
        (HYDROGENS, "2  7  2\n", "9  8  2  0.2\n", "a constraint can't hold a virtual site"),
    ],
)
def test_a_bad_line_is_named(mdsim, file, old, new, cause):
    sample = Sample(mdsim, "gromacs/" + file.removesuffix(".top"))
    sample.edit(file, old, new)
    assert cause in sample.refusal().partition(f"{file}:")[2]


def test_a_site_on_one_atom_is_a_centre_of_that_atom(mdsim):
    sample = Sample(mdsim, "gromacs/beads")
    sample.edit(BEADS, "24  1  8\n", "[ virtual_sites1 ]\n24  8  1\n")
    sample.energy()
    np.testing.assert_allclose(np.loadtxt(mdsim.folder / "forces.txt"), sample.forces, atol=1e-4)


def test_tiling_copies_the_further_parents(mdsim):
    sample = Sample(mdsim, "gromacs/beads")
    assert sample.energy("system.replicate=[2,1,1]")["total"] == pytest.approx(2 * sample.total)


def test_parts_that_only_a_site_joins_are_made_whole(mdsim):
    """A bond of function 6 connects nothing, which leaves bead 1 tied on only through sites."""
    sample = Sample(mdsim, "gromacs/beads")
    sample.edit(BEADS, "1  2  2\n", "1  2  6  0.3  100\n")
    whole = sample.energy()["total"]
    lines = sample.read("beads.gro").splitlines()
    lines[2] = f"{lines[2][:20]}{float(lines[2][20:35]) + 4.2:15.10f}{lines[2][35:]}"
    sample.write("beads.gro", "\n".join([*lines, ""]))
    assert sample.energy()["total"] == pytest.approx(whole)


@pytest.mark.parametrize("name", ["beads", "hydrogens"])
def test_dynamics_conserves_energy(mdsim, name, device):
    deck = Sample(mdsim, f"gromacs/{name}").deck
    deck["forces"] = {"cutoff": "2 nm", "electrostatics": {"method": "reaction-field"}}
    stage = {"name": "a", "steps": 300, "timestep": "1 fs", "velocities": {"temperature": "300 K"}}
    deck |= {"seed": 1, "stages": [stage], "output": {"log": {"every": "20 steps"}}}
    mdsim.call("run", json.dumps(deck), "--device", device)
    log = mdsim.log()
    assert log["total_energy"].std() < 0.02 * log["kinetic_energy"].std()


def test_a_constraint_across_an_angle_leaves_that_angle_in_place(mdsim):
    sample = Sample(mdsim, "gromacs/beads")
    r = np.array([line[20:].split() for line in sample.read("beads.gro").splitlines()[2:5]], float)
    sample.edit(BEADS, "Beads  4", "Beads  1")
    lines = sample.read("beads.gro").splitlines()
    sample.write("beads.gro", "\n".join([lines[0], "24", *lines[2:26], lines[-1], ""]))
    expected = sample.energy()["energy"]["angle"]
    length = np.linalg.norm((r[2] - r[0] + 2.1) % 4.2 - 2.1)
    sample.edit(BEADS, "[ angles ]", f"[ constraints ]\n1 3 2 {length}\n[ angles ]")
    assert sample.run("system.constraints=from-file")["angle"][0] == pytest.approx(expected)


def test_a_ring_of_constraints_that_is_no_triangle_is_refused_for_dynamics_alone(mdsim):
    sample = Sample(mdsim, "gromacs/beads")
    ring = "[ constraints ]\n1 2 2 0.3\n2 3 2 0.31\n1 3 2 0.7\n"
    sample.edit(BEADS, "[ angles ]", ring + "[ angles ]")
    assert sample.energy()["energy"]["bond"] > 0
    assert "ring of three constraints" in sample.refusal("system.constraints=from-file")


def test_a_stage_scales_the_dihedral_restraints(mdsim):
    sample = Sample(mdsim, "gromacs/beads")
    full = sample.energy()["energy"]["restraint"]
    still = {"steps": 1, "timestep": "1e-6 fs"}
    stages = [
        still | {"name": "a"},
        still | {"name": "b", "dihedral_restraints": 0.4},
        still | {"name": "c", "dihedral_restraints": 0},
    ]
    deck = sample.deck | {"stages": stages, "output": {"log": {"every": "1 steps"}}}
    mdsim.call("run", json.dumps(deck))
    log = mdsim.log()
    found = [log["restraint"][log["stage"] == name][-1] for name in "abc"]
    assert found == pytest.approx([full, 0.4 * full, 0], rel=1e-5)
    refusal = mdsim.call("check", json.dumps(deck), sets=["system.defines=[]"], status=2).stderr
    assert "no dihedral restraints" in refusal


def test_restraints_that_outlast_the_position_restraints_get_a_warning(mdsim):
    sample = Sample(mdsim, "gromacs/beads")
    sample.edit(BEADS, "#endif", "[ position_restraints ]\n1 1 10 10 10\n#endif")
    stage = {"steps": 1, "timestep": "1 fs", "velocities": {"temperature": "300 K"}}
    stages = [stage | {"name": "a", "topology_restraints": 1}, stage | {"name": "b"}]
    deck = json.dumps(sample.deck | {"stages": stages})
    assert "dihedral restraints act here too" in mdsim.call("check", deck).stderr
    sets = ["stages.b.dihedral_restraints=0"]
    assert "dihedral restraints" not in mdsim.call("check", deck, sets=sets).stderr
