"""What restraints and fixed atoms hold, in which stages, and across the periodic boundary."""

import numpy as np
import pytest

from argon import XYZ_DECK, fcc, warm_crystal, write_gromacs, write_xyz

POSRES = """\
seed: 1
system: {topology: argon.top, coordinates: argon.gro, defines: [POSRES]}
forces: {cutoff: 0.7 nm}
stages:
  - {name: full, steps: 20, timestep: 5 fs, topology_restraints: 1}
  - {name: tenth, steps: 20, timestep: 5 fs, topology_restraints: 0.1}
  - {name: free, steps: 20, timestep: 5 fs}
output: {trajectory: {every: 20 steps, wrap: false}}
"""
SPRING = """\
stages:
  - name: a
    steps: 1
    timestep: 10 fs
    thermostat: {type: langevin, temperature: 0 K, friction: 5 /ps}
    collective_restraints:
      - {name: gap, type: distance, groups: [index 0 1, index 2], k: 0.1 eV/A^2, target: 6 A}
"""
KEYS = "stages.a.collective_restraints.gap"


def along_x(*places):
    return [(x, 5, 5) for x in places]


def test_a_topologys_restraints_act_only_in_the_stages_that_ask(mdsim):
    write_gromacs(mdsim.folder, *warm_crystal())
    assert mdsim.json("run", POSRES)["warnings"] == []
    start, *ends = mdsim.frames("position/value")
    springs = [1000 / 2 * ((end - start) ** 2).sum() for end in ends]
    np.testing.assert_allclose(
        mdsim.log()["restraint"][1:], np.multiply(springs, [1, 0.1, 0]), 1e-3
    )


def test_restraints_that_no_stage_asks_for_are_pointed_out(mdsim):
    write_gromacs(mdsim.folder, *warm_crystal())
    (warning,) = mdsim.json("check", POSRES, sets=["stages.full=null", "stages.tenth=null"])[
        "warnings"
    ]
    assert "'topology_restraints: 1'" in warning


@pytest.mark.parametrize("places", [(2, 38, 6), (38, 2, 6), (2, 38, 34), (-38, 78, 126)])
def test_a_group_across_the_boundary_has_its_centre_between_its_atoms(mdsim, device, places):
    write_xyz(mdsim.folder, along_x(*places), 40)
    mdsim.call("run", XYZ_DECK + SPRING, "--device", device)
    log = mdsim.log()
    assert log["gap"][0] == pytest.approx(6, rel=1e-6)
    assert log["restraint"][0] < 1e-10


def test_a_split_group_is_pulled_as_a_whole_one_is_also_across_a_resume(mdsim, device):
    gaps = []
    for out, shift in (("whole", 20), ("split", 0)):
        write_xyz(mdsim.folder, np.array(along_x(2 + shift, (38 + shift) % 40, 12 + shift)), 40)
        for steps in (20, 50):
            sets = [f"stages.a.steps={steps}"]
            mdsim.call("run", XYZ_DECK + SPRING, "--device", device, "--out", out, sets=sets)
        gaps.append(mdsim.log(out)["gap"])
    np.testing.assert_allclose(*gaps, rtol=1e-5)
    assert gaps[0][-1] < 10


def test_a_distance_that_swings_past_half_the_box_stays_continuous(mdsim, device):
    write_xyz(mdsim.folder, along_x(1, 11), 30)
    sets = [
        f"{KEYS}.groups=[index 0, index 1]",
        f"{KEYS}.target=14 A",
        "stages.a.thermostat=null",
        "stages.a.steps=100",
        "output.log.every=1 steps",
    ]
    mdsim.call("run", XYZ_DECK + SPRING, "--device", device, sets=sets)
    assert mdsim.log()["gap"].max() == pytest.approx(18, abs=0.01)


def test_a_target_beyond_half_the_box_is_refused_unless_the_axis_is_open(mdsim):
    write_xyz(mdsim.folder, along_x(1, 5, 12), 30)
    sets = [f"{KEYS}.target=18 A", f"{KEYS}.axes=x", "stages.a.steps=500"]
    refusal = mdsim.call("run", XYZ_DECK + SPRING, sets=sets, status=2).stderr
    assert "deck.yaml:" in refusal
    assert "beyond half the box" in refusal
    assert not (mdsim.folder / "out").exists()
    mdsim.call("run", XYZ_DECK + SPRING, sets=[*sets, "system.periodic=[false, true, true]"])
    assert mdsim.log()["gap"][-1] == pytest.approx(18, abs=0.01)


def test_a_group_that_fills_the_box_has_no_centre(mdsim):
    write_xyz(mdsim.folder, fcc(3), 3 * 5.3)
    sets = [f"{KEYS}.groups=[index 1-107, index 0]"]
    assert "has no centre" in mdsim.call("check", XYZ_DECK + SPRING, sets=sets, status=2).stderr


def write_masked(folder, is_free):
    positions, _, edge = warm_crystal()
    rows = "".join(
        f"Ar {x} {y} {z} {'FT'[free]}\n" for (x, y, z), free in zip(positions, is_free, strict=True)
    )
    (folder / "atoms.xyz").write_text(
        f'108\nLattice="{edge} 0 0 0 {edge} 0 0 0 {edge}" '
        f"Properties=species:S:1:pos:R:3:move_mask:L:1\n{rows}"
    )


def test_atoms_that_a_file_fixes_stay_in_every_stage_and_have_no_temperature(mdsim, device):
    write_masked(mdsim.folder, [k >= 40 for k in range(108)])
    stages = """\
stages:
  - {name: relax, minimize: {}}
  - {name: first, steps: 20, timestep: 5 fs, velocities: {temperature: 50 K}, frozen: index 40-49}
  - {name: last, steps: 20, timestep: 5 fs, thermostat: {type: langevin, temperature: 50 K}}
output: {trajectory: {every: 20 steps, wrap: false}}
"""
    mdsim.call("run", XYZ_DECK + stages, "--device", device)
    frames = mdsim.frames("position/value")
    moved = np.abs(np.diff(frames, axis=0, prepend=[warm_crystal()[0]])).max(axis=2) > 1e-5
    assert moved.tolist() == [[k >= free for k in range(108)] for free in (40, 50, 40)]
    log = mdsim.log()
    freedom = 2 * log["kinetic_energy"][-1] / (8.617333e-5 * log["temperature"][-1])
    assert freedom == pytest.approx(3 * 68)


def test_a_system_of_fixed_atoms_alone_is_refused(mdsim):
    write_masked(mdsim.folder, [False] * 108)
    deck = XYZ_DECK + "stages: [{name: relax, minimize: {}}]"
    assert "has no atom to move" in mdsim.call("run", deck, status=2).stderr
