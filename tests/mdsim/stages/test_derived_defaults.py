"""The barostat's coupling and the minimiser's goal suit any material, with no key to say so."""

import numpy as np
import pytest

from argon import fcc, write_xyz
from program import COPPER, MELT, amber

# J. Tersoff, Phys. Rev. B 39, 5566. It gives diamond a = 3.566 Å and a bulk modulus of 425 GPa.
CARBON = "C C C 3 1 0 38049 4.3484 -0.57058 0.72751 1.5724e-7 2.2119 346.7 1.95 0.15 3.4879 1393.6"
DIAMOND = """\
units: metal
seed: 1
system:
  lattice: {type: diamond, cells: [3, 3, 3], constant: 3.6 A}
  elements: [C]
forces:
  manybody: {type: tersoff, file: C.tersoff}
"""
SMALL_COPPER = COPPER.replace("[4, 4, 4]", "[3, 3, 3]")
HOLD = """\
stages:
  - name: hold
    steps: 6000
    timestep: {timestep} fs
    thermostat: {{type: langevin, temperature: 300 K, friction: 10 /ps}}
    barostat: {{pressure: 1 bar, coupling: {coupling}}}
output: {{log: {{every: 10 steps}}}}
"""
MORSE = """\
units: metal
system: {topology: atoms.xyz}
forces: {pair: [{type: morse, depth: 0.34 eV, alpha: 1.36 /A, r0: 2.87 A, cutoff: 6 A}]}
stages: [{name: relax, minimize: {}}]
"""
BAR_PER_GPA = 1e4


def derived(mdsim, name):
    return mdsim.summary()["derived"][name]


@pytest.fixture
def solids(mdsim):
    """Each one's deck, time step in fs and bulk modulus in GPa."""
    (mdsim.folder / "C.tersoff").write_text(f"# UNITS: metal\n{CARBON}\n")
    return {"copper": (SMALL_COPPER, 5, 138), "diamond": (DIAMOND, 1, 425)}


@pytest.mark.parametrize("coupling", ["isotropic", "per-axis"])
@pytest.mark.parametrize("name", ["copper", "diamond"])
def test_a_stiff_solid_holds_its_pressure(mdsim, device, solids, name, coupling):
    deck, timestep, modulus = solids[name]
    hold = HOLD.format(timestep=timestep, coupling=coupling)
    assert mdsim.json("run", deck + hold, "--device", device)["warnings"] == []
    assert 1 / derived(mdsim, "compressibility") == pytest.approx(modulus * BAR_PER_GPA, rel=0.2)
    log = mdsim.log()
    late = log["time"] > 5
    # The volume's thermal spread is sqrt(kT V / B). That of the pressure follows from it.
    strain = np.sqrt(4.14e-21 / (modulus * 1e9 * log["volume"][-1] * 1e-30))
    assert abs(log["pressure"][late].mean()) < 3 * strain * modulus * BAR_PER_GPA
    assert log["volume"][late].std() < 1.5 * strain * log["volume"][-1]
    assert log["temperature"][late].mean() == pytest.approx(300, rel=0.05)


def test_tau_is_the_relaxation_time_of_a_solids_volume(mdsim):
    sets = ["stages.hold.thermostat.temperature=1 K", "stages.hold.barostat.pressure=1 GPa"]
    deck = SMALL_COPPER + HOLD.format(timestep=5, coupling="isotropic")
    mdsim.call("run", deck, sets=[*sets, "stages.hold.steps=400"])
    excess = mdsim.log()["pressure"] - BAR_PER_GPA
    assert excess[-1] / excess[0] == pytest.approx(np.exp(-1), rel=0.2)


def test_the_compressibility_of_a_solution_is_near_that_of_water(mdsim, device):
    deck = amber("triclinic") + "seed: 1\n" + HOLD.format(timestep=2, coupling="isotropic")
    mdsim.call("run", deck, "--device", device, sets=["stages.hold.steps=1"])
    # TIP3P has 5.7e-5 /bar.
    assert 0.5 < derived(mdsim, "compressibility") / 5.7e-5 < 2


def test_an_ideal_gas_finds_its_volume_from_far_off(mdsim):
    sets = [
        "forces.pair=[{type: none}]",
        "stages.melt={name: a, steps: 2000, timestep: 0.02, barostat: {pressure: 0.05}}",
        "stages.a.thermostat={type: langevin, temperature: 1}",
    ]
    mdsim.call("run", MELT, sets=sets)
    assert mdsim.log()["volume"][-30:].mean() == pytest.approx(500 / 0.05, rel=0.1)


def test_the_sides_of_a_pulled_crystal_keep_up_also_across_a_resume(mdsim):
    deck = SMALL_COPPER + HOLD.format(timestep=4, coupling="per-axis")
    sets = ["stages.hold.strain={axis: z, rate: 5e9 /s}", "stages.hold.thermostat.temperature=5 K"]
    mdsim.call("run", deck, sets=[*sets, "stages.hold.steps=500"])
    mdsim.call("run", deck, sets=[*sets, "stages.hold.steps=1000"])
    log = mdsim.log()
    assert abs(log["stress_xx"][-20:].mean()) < 0.06 * log["stress_zz"][-20:].mean()


def test_an_extended_run_keeps_the_compressibility_that_it_measured(mdsim):
    deck = SMALL_COPPER + HOLD.format(timestep=5, coupling="isotropic")
    mdsim.call("run", deck, "--out", "whole", sets=["stages.hold.steps=200"])
    mdsim.call("run", deck, sets=["stages.hold.steps=70"])
    mdsim.call("run", deck, sets=["stages.hold.steps=200"])
    assert list(mdsim.log()["volume"]) == list(mdsim.log("whole")["volume"])


def relaxed(mdsim, deck, *options, sets=()):
    summary = mdsim.json("run", deck, "--overwrite", *options, sets=sets)
    assert summary["warnings"] == []
    return {name: column[-1] for name, column in mdsim.log().items()}


@pytest.mark.parametrize("precision", ["mixed", "double"])
def test_a_vacancy_in_a_metal_relaxes(mdsim, device, precision):
    write_xyz(mdsim.folder, fcc(4, 3.62)[1:], 4 * 3.62, element="Cu")
    tight = "stages.relax.minimize.max_force=1e-7 eV/A"
    right = relaxed(mdsim, MORSE, "--precision", "double", sets=[tight])["potential_energy"]
    assert mdsim.log()["potential_energy"][0] > right + 0.01
    found = relaxed(mdsim, MORSE, "--precision", precision, "--device", device)
    assert found["potential_energy"] == pytest.approx(right, abs=5e-4)
    assert found["max_force"] < 1e-3


@pytest.mark.parametrize(("name", "constant"), [("copper", 3.615), ("diamond", 3.5656)])
def test_a_strained_crystal_relaxes_to_its_lattice_constant(mdsim, device, solids, name, constant):
    stages = "stages: [{name: relax, minimize: {box: {pressure: 0 bar, coupling: per-axis}}}]"
    sets = ["system.lattice.constant=3.7 A"]
    found = relaxed(mdsim, solids[name][0] + stages, "--device", device, sets=sets)
    assert found["box_z"] / 3 == pytest.approx(constant, abs=1e-3)
    assert abs(found["pressure"]) <= derived(mdsim, "pressure_tolerance") < 20


def test_the_default_max_force_scales_with_the_potential(mdsim):
    """A potential that is a thousand times as weak gets a goal that is a thousand times as fine."""
    write_xyz(mdsim.folder, fcc(3, 3.62)[1:], 3 * 3.62, element="Cu")
    goals = []
    for depth in ("0.34 eV", "0.00034 eV"):
        relaxed(mdsim, MORSE, sets=[f"forces.pair.0.depth={depth}"])
        goals.append(derived(mdsim, "max_force"))
    assert goals[0] / goals[1] == pytest.approx(1000, rel=0.1)


def test_molecules_that_are_warmed_next_only_lose_their_clashes(mdsim):
    deck = amber("vacuum") + "stages: [{name: relax, minimize: {}}]"
    assert relaxed(mdsim, deck)["max_force"] < 5
    warm = "stages.1={name: warm, steps: 1, timestep: 1 fs, velocities: {temperature: 300 K}}"
    relaxed(mdsim, deck, sets=[warm])
    assert 50 < mdsim.log()["max_force"][-2] <= 500


def test_a_last_minimisation_that_ends_far_from_a_minimum_fails_unless_it_has_a_limit(mdsim):
    write_xyz(mdsim.folder, [(0, 0, 0), (3, 0, 0)], element="Cu")
    spring = "{name: gap, type: distance, groups: [index 0, index 1], k: 1 eV/A^2, target: 1e4 A}"
    sets = [f"stages.relax.collective_restraints=[{spring}]", "stages.0.minimize.max_force=1 eV/A"]
    assert "this is no minimum" in mdsim.call("run", MORSE, sets=sets, status=3).stderr
    summary = mdsim.json("run", MORSE, sets=[*sets, "stages.relax.minimize.max_steps=10001"])
    assert "ended above max_force" in summary["warnings"][0]
