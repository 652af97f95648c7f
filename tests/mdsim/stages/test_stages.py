"""Thermostats, barostats, strains, restraints and frozen atoms, in the log and the frames."""

import numpy as np
import pytest

from program import CHAINS, COPPER, MELT, amber

PULL = """\
stages:
  - name: relax
    minimize: {max_force: 0.01 eV/A, box: {pressure: 0 bar, coupling: per-axis, tolerance: 20 bar}}
  - name: pull
    steps: 400
    timestep: 4 fs
    velocities: {temperature: 10 K}
    thermostat: {type: v-rescale, temperature: 10 K}
    barostat: {type: c-rescale, pressure: 0 bar, coupling: per-axis, tau: 0.1 ps,
               compressibility: 1e-6 /bar}
    strain: {axis: z, rate: 0.01 /ps}
output:
  log: {every: 50 steps}
  trajectory: {every: 400 steps, per_atom: [energy, stress, centrosymmetry]}
"""


@pytest.mark.parametrize(
    "keys",
    [
        "langevin, friction: 10",
        "v-rescale, tau: 0.05",
        "nose-hoover, tau: 0.15",
        "dpd, friction: 40, cutoff: 1.5",
    ],
)
def test_each_thermostat_follows_a_ramp(mdsim, device, keys):
    bath = f"stages.melt.thermostat={{type: {keys}, temperature: 1, final_temperature: 2}}"
    mdsim.call("run", MELT, "--device", device, sets=[bath, "stages.melt.steps=800"])
    log = mdsim.log()
    excess = log["temperature"] - (1 + log["step"] / 800)
    assert abs(excess[10:].mean()) < 0.08
    assert log["temperature"][-5:].mean() > 1.75


def test_brownian_atoms_diffuse_as_einstein_says(mdsim, device):
    sets = [
        "forces.pair=[{type: none}]",
        "stages.melt.thermostat={type: brownian, temperature: 2, friction: 10}",
        "output.msd={every: 50 steps}",
    ]
    mdsim.call("run", MELT, "--device", device, sets=sets)
    msd = mdsim.log(name="msd")
    assert list(msd["lag"]) == [0.25, 0.5, 1, 2]
    np.testing.assert_allclose(msd["msd"], 6 * 2 / 10 * msd["lag"], rtol=0.12)


def test_a_pulled_crystal_gives_its_modulus_also_across_a_resume(mdsim, device):
    mdsim.call("run", COPPER + PULL, "--device", device, sets=["stages.pull.steps=200"])
    mdsim.call("run", COPPER + PULL, "--device", device)
    log = mdsim.log()
    pulled = log["stage"] == "pull"
    np.testing.assert_allclose(log["strain"][pulled], 0.01 * log["time"][pulled], atol=1e-4)
    np.testing.assert_allclose(log["box_x"] * log["box_y"] * log["box_z"], log["volume"])
    # Copper has 67 GPa along a cube's edge, and a Poisson ratio of 0.42.
    assert log["stress_zz"][-1] / log["strain"][-1] == pytest.approx(67e4, rel=0.2)
    assert abs(log["stress_xx"][-1]) < 0.15 * log["stress_zz"][-1]
    assert log["box_x"][-1] / log["box_x"][~pulled][-1] - 1 == pytest.approx(-0.42 * 0.016, rel=0.2)

    assert mdsim.frames("energy/value")[-1].sum() == pytest.approx(log["potential_energy"][-1])
    stress = mdsim.frames("stress/value")[-1].sum(axis=0) / log["volume"][-1]
    assert stress[2] == pytest.approx(log["stress_zz"][-1], rel=1e-3)
    assert mdsim.frames("centrosymmetry/value").max() < 0.3


def test_a_semi_isotropic_barostat_keeps_x_and_y_together(mdsim):
    sets = [
        "stages.melt.thermostat={type: langevin, temperature: 1}",
        "stages.melt.barostat={type: c-rescale, pressure: [1, 1, 4], coupling: semi-isotropic}",
        "stages.1={name: after, steps: 20, timestep: 0.005}",
    ]
    mdsim.call("run", MELT, sets=sets)
    log = mdsim.log()
    np.testing.assert_allclose(log["box_x"], log["box_y"])
    assert log["box_z"][-1] == pytest.approx(log["box_z"][-2])
    assert log["box_z"][-1] < 0.98 * log["box_x"][-1]


def test_a_slab_with_a_frozen_base(mdsim, device):
    sets = [
        "system.periodic=[true, true, false]",
        "system.groups.base.z=[-1 A, 2 A]",
        "stages=[{name: a, steps: 50, timestep: 4 fs, velocities: {temperature: 300 K}}]",
        "stages.a.frozen=group base",
        "output.trajectory={every: 50 steps, wrap: false, per_atom: energy}",
        "output.trajectory.format=[hdf5, xyz]",
    ]
    mdsim.call("run", COPPER, "--device", device, sets=sets)
    start, end = mdsim.frames("position/value")
    assert np.array_equal(np.abs(end - start).max(axis=1) < 1e-5, start[:, 2] < 2)
    energy = mdsim.frames("energy/value")[0]
    assert energy[start[:, 2] < 1].min() > energy.min() + 0.3
    _, heading, *rows = (mdsim.folder / "out/trajectory.xyz").read_text().splitlines()
    assert 'pos:R:3:atom_energy:R:1 pbc="T T F"' in heading
    np.testing.assert_allclose(np.loadtxt(rows[: len(energy)], usecols=4), energy, rtol=1e-6)


def test_chains_are_pushed_apart_and_keep_their_bonds(mdsim, device):
    mdsim.call("run", CHAINS, "--device", device, sets=["output.trajectory.every=1400 steps"])
    log = mdsim.log()
    assert log["lj"][0] == 0
    assert log["temperature"][-1] == pytest.approx(1, abs=0.2)
    assert log["pressure"][-1] == pytest.approx(5, abs=1.2)
    chains = mdsim.frames("position/value")[-1].reshape(20, 15, 3)
    assert np.linalg.norm(np.diff(chains, axis=1), axis=2).mean() == pytest.approx(0.965, abs=0.01)


def test_collective_restraints_pull_to_their_targets_and_are_logged(mdsim, device):
    deck = """\
stages:
  - name: free
    minimize: {}
  - name: held
    steps: 6000
    timestep: 0.5 fs
    thermostat: {type: langevin, temperature: 10 K, friction: 20 /ps}
    collective_restraints:
      - {name: ends, type: distance, groups: [index 0-5, index 50-56], target: 9 A,
         k: 1e5 kJ/mol/nm^2}
      - name: twist
        type: dihedral
        groups: [index 4, index 6, index 8, index 14]
        k: 2 kJ/mol/deg^2
        target: -100 deg
      - {name: drift, type: center-of-mass, groups: all, k: 1000 kJ/mol/nm^2}
output: {trajectory: {every: 6000 steps}}
"""
    mdsim.call("run", amber("vacuum") + "seed: 1\n" + deck, "--device", device)
    log = mdsim.log()
    assert log["ends"][0] == 0
    assert log["ends"][-1] == pytest.approx(0.9, abs=0.02)
    assert log["twist"][-1] == pytest.approx(-100, abs=4)
    assert 0 < log["drift"][-1] < 0.05
    offsets = np.array([log["ends"][-1] - 0.9, log["twist"][-1] + 100, log["drift"][-1]])
    assert log["restraint"][-1] == pytest.approx([1e5, 2, 1000] @ offsets**2 / 2, rel=1e-3)
    a, b, c = np.diff(mdsim.frames("position/value")[-1, [4, 6, 8, 14]], axis=0)
    angle = np.arctan2(np.linalg.norm(b) * a @ np.cross(b, c), np.cross(a, b) @ np.cross(b, c))
    assert log["twist"][-1] == pytest.approx(np.degrees(angle), abs=0.01)


def test_an_umbrella_window_samples_its_distribution(mdsim, device):
    deck = """\
units: lj
seed: 1
system: {chains: {count: 2, length: 2, box: 8}, types: {A: {mass: 1}}}
forces: {pair: [{type: none}], bond: {type: harmonic, k: 10, length: 1}}
stages:
  - name: window
    steps: 60000
    timestep: 0.03
    thermostat: {type: langevin, temperature: 1, friction: 2}
    collective_restraints:
      - {name: gap, type: distance, groups: [resid 1, resid 2], k: 4, target: 1}
output: {log: {every: 30 steps}}
"""
    mdsim.call("run", deck, "--device", device)
    gaps, r = mdsim.log()["gap"][20:], np.linspace(0, 4, 400)
    weights = r**2 * np.exp(-2 * (r - 1) ** 2)
    for power in (1, 2):
        assert (gaps**power).mean() == pytest.approx(
            np.average(r**power, weights=weights), rel=0.07
        )


def test_a_cluster_in_vacuum_keeps_its_momentum_under_dpd(mdsim, device):
    sets = [
        "system.periodic=false",
        "stages.melt.velocities.temperature=0.1",
        "stages.melt.thermostat={type: dpd, temperature: 0.4, friction: 40, cutoff: 1.5}",
        "stages.melt.remove_com_motion=false",
        "output.trajectory={every: 400 steps, velocities: true}",
    ]
    mdsim.call("run", MELT, "--device", device, sets=sets)
    assert mdsim.log()["temperature"][-5:].mean() == pytest.approx(0.4, rel=0.15)
    np.testing.assert_allclose(*mdsim.frames("velocity/value").sum(axis=1), atol=1e-3)


@pytest.mark.parametrize(
    ("deck", "stage", "sets", "key"),
    [
        (
            MELT,
            "melt",
            ["stages.melt.thermostat={type: langevin, temperature: 2, final_temperature: 1}"],
            "final_temperature",
        ),
        (CHAINS, "push", ["stages.melt=null"], "pair_scale"),
    ],
    ids=["temperature", "pair_scale"],
)
def test_a_ramp_that_has_begun_keeps_its_length(mdsim, deck, stage, sets, key):
    mdsim.call("run", deck, sets=[*sets, f"stages.{stage}.steps=40"])
    files = {path: path.read_bytes() for path in (mdsim.folder / "out").iterdir() if path.is_file()}
    for length in ("steps=80", "duration=0.4"):
        refusal = mdsim.call("run", deck, sets=[*sets, f"stages.{stage}.{length}"], status=2).stderr
        assert f"began with 40 steps, over which '{key}' ramps" in refusal
    assert files == {path: path.read_bytes() for path in files}
    more = "stages.1={name: more, steps: 20, timestep: 0.0001, max_move: 0.001}"
    mdsim.call("run", deck, sets=[*sets, f"stages.{stage}.steps=40", more])
    assert mdsim.log()["step"][-1] == 60
