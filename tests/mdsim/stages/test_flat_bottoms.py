"""Flat-bottomed restraints on positions and on internal coordinates, and a stage's defines."""

import numpy as np
import pytest

from argon import scatter, warm_crystal, write_gromacs
from program import amber

SYSTEM = """\
seed: 1
system: {topology: argon.top, coordinates: argon.gro}
forces: {cutoff: 0.7 nm}
"""
ONE_STEP = "stages: [{name: a, steps: 1, timestep: 1 fs}]\n"
AXES = {1: "xyz", 2: "xy", 3: "x", 4: "y", 5: "z", 6: "yz", 7: "xz", 8: "xy"}


def flat_energy(offsets, edge, axes, radius, k):
    nearest = (offsets + edge / 2) % edge - edge / 2
    distances = np.linalg.norm(nearest[:, ["xyz".index(axis) for axis in axes]], axis=1)
    return k / 2 * (np.maximum(np.sign(radius) * (distances - abs(radius)), 0) ** 2).sum()


def edit(path, old, new):
    path.write_text(path.read_text().replace(old, new))


def test_a_topology_has_each_geometry_about_the_reference_coordinates(mdsim, device):
    positions, velocities, edge = warm_crystal()
    reference = (positions + 5 * scatter(108, 3) + [edge, 0, -edge]).round(2)
    write_gromacs(mdsim.folder, reference, velocities, edge)
    (mdsim.folder / "argon.gro").rename(mdsim.folder / "reference.gro")
    write_gromacs(mdsim.folder, positions, velocities, edge)
    wells = [(g, radius, 10 * g + 50 * radius) for g in AXES for radius in (0.2, -0.15)]
    lines = "".join(f"1 2 {g} {radius} {k}\n" for g, radius, k in wells)
    edit(mdsim.folder / "argon.top", "1 1 1000 1000 1000\n", lines + "1 1 0 0 7\n")
    sets = ["system.reference=reference.gro", "stages.a.defines=POSRES"]
    mdsim.call("run", SYSTEM + ONE_STEP, "--device", device, sets=sets)
    offsets = (positions - reference) / 10
    expected = sum(flat_energy(offsets, edge / 10, AXES[g], r, k) for g, r, k in wells)
    expected += flat_energy(offsets, edge / 10, "z", 1e-12, 7)
    assert mdsim.log()["restraint"][0] == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize(("keep", "radius"), [("inside", 0.4), ("outside", -0.4)])
def test_a_deck_keeps_atoms_inside_or_outside_a_cylinder(mdsim, keep, radius):
    positions, velocities, edge = warm_crystal()
    write_gromacs(mdsim.folder, positions, velocities, edge)
    keys = f"select: all, k: 30 kJ/mol/nm^2, axes: [x, z], radius: 4 A, keep: {keep}"
    restraint = f"stages.a.restraints=[{{{keys}, center: [1 A, 2 A, 3 A]}}]"
    mdsim.call("run", SYSTEM + ONE_STEP, sets=[restraint])
    expected = flat_energy((positions - [1, 2, 3]) / 10, edge / 10, "xz", radius, 30)
    assert mdsim.log()["restraint"][0] == pytest.approx(expected, rel=1e-6)
    mdsim.call("check", mdsim.folder / "out/deck.yaml")


def test_each_stage_has_the_restraints_of_its_defines_also_in_copies_and_on_resuming(mdsim):
    write_gromacs(mdsim.folder, *warm_crystal())
    edit(mdsim.folder / "argon.top", "1000 1000 1000", "SIDE SIDE UP")
    stage = "  - {{name: s{}, steps: 20, timestep: 5 fs, defines: [POSRES, SIDE={}, UP={}]}}\n"
    deck = SYSTEM + "output: {trajectory: {every: 20 steps, wrap: false}}\nstages:\n"
    constants = [(1000, 400), (0, 200)]
    for number, (side, up) in enumerate(constants):
        deck += stage.format(number, side, up)
        mdsim.call("run", deck, sets=["system.replicate=[2, 1, 1]"])
    start, *ends = mdsim.frames("position/value")
    springs = [
        ((end - start) ** 2 @ [side, side, up]).sum() / 2
        for end, (side, up) in zip(ends, constants, strict=True)
    ]
    np.testing.assert_allclose(mdsim.log()["restraint"][1:], springs, 1e-3)


def test_a_stages_dihedral_restraints_are_those_that_the_system_would_have(mdsim, device):
    mdsim.call("init", None, "membrane")
    edit(mdsim.folder / "membrane.top", "-120 2.5", "100 30")
    deck = "system: {topology: membrane.top, coordinates: membrane.gro.gz}\n" + ONE_STEP
    energies = []
    for out, owner in (("a", "system"), ("b", "stages.a")):
        sets = [f"{owner}.defines=[DIHRES, DIHRES_FC=3]", "stages.a.dihedral_restraints=2"]
        mdsim.call("run", deck, "--out", out, "--device", device, sets=sets)
        energies.append(mdsim.log(out)["restraint"][0])
    assert energies[0] > 100
    assert energies[1] == pytest.approx(energies[0], rel=1e-5)


def test_defines_that_change_the_molecules_are_refused_in_a_stage(mdsim):
    write_gromacs(mdsim.folder, *warm_crystal())
    edit(mdsim.folder / "argon.top", "#ifdef POSRES", "#ifdef POSRES\n2 Ar 1 Ar Ar 1 0")
    done = mdsim.call("check", SYSTEM + ONE_STEP, sets=["stages.a.defines=POSRES"], status=2)
    assert "stages[0].defines: these change more than the topology's restraints" in done.stderr


WELLS = """\
# The last one keeps the force constants of the one before it.
 &rst iat=2,19,0, r1=1, r2=2, r3=3, r4=4, rk2=10, rk3=20 &end
 &rst iat(1)=5, iat(2)=9, iat(3)=17, r1=150, r2=160, r3=170, r4=180, rk2=7 /
 &RST
   iat=5, 7, 9, 15, r1=100, r2=170, r3=200, r4=400, rk2=FC, rk3=FC,
 /
 &rst iat=7 9 15 17 r1=-130 r2=-122 r3=-118 r4=-110 /
"""
NMR_DECK = amber("vacuum") + "  constraints: none\nunits: real\n" + ONE_STEP


def test_nmr_restraints_have_the_energy_that_sander_gives(mdsim, device):
    (mdsim.folder / "wells.rst").write_text(WELLS)
    sets = ["stages.a.nmr_restraints={file: wells.rst, fc: 25}"]
    mdsim.call("run", NMR_DECK, "--device", device, sets=sets)
    # It has 34.635 for the distance, 4.511 for the angle and 16.355 for the dihedral angles.
    assert mdsim.log()["restraint"][0] == pytest.approx(55.5006, abs=1e-3)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (("2,19,0", "2,-1, igr2=5,6"), "wells.rst:2: iat = 2 -1: for groups of atoms"),
        (("2,19,0", "2,1900"), "wells.rst:2: iat = 2 1900: the system has"),
        (("rk2=7", "ifvari=1"), "wells.rst:3: ifvari = 1: Roil reads constant restraints"),
        (("r3=170", "r3=120"), "wells.rst:3: expected r1 <= r2 <= r3 <= r4"),
        (("", ""), "wells.rst:5: rk2 = FC: the deck's 'fc' must give"),
    ],
)
def test_what_an_nmr_file_cant_have_is_named_with_its_line(mdsim, change, message):
    (mdsim.folder / "wells.rst").write_text(WELLS.replace(*change))
    sets = ["stages.a.nmr_restraints=wells.rst"]
    assert message in mdsim.call("check", NMR_DECK, sets=sets, status=2).stderr
