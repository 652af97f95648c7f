"""A file's velocities belong to the instant that their engine means, and thermostats to its time.

The reference values are those that each engine printed for the same files, with no thermostat
unless a test names one.
"""

import gzip

import numpy as np
import pytest

from argon import KJ_PER_EV, MASS, PAIR, scatter, warm_crystal, write_gromacs, write_lammps
from program import DATA, MELT, amber

COAST = """\
stages: [{name: a, steps: 10, timestep: 20 fs}]
output: {log: {every: 5 steps}}
"""
DATA_FILE = f"units: metal\nsystem: {{topology: argon.data}}\nforces: {{pair: [{PAIR}]}}\n"
# LAMMPS 22 Jul 2025 with fix nve, in eV, at steps 0, 5 and 10.
LAMMPS_ENERGIES = [-5.5047655, -5.8605501, -5.8102534]


def test_a_gro_file_goes_on_as_in_gromacs(mdsim, device):
    write_gromacs(mdsim.folder, *warm_crystal())
    deck = """\
system: {topology: argon.top, coordinates: argon.gro}
forces: {cutoff: 0.7 nm, lj_modifier: shift, dispersion_correction: false}
"""
    mdsim.call("run", deck + COAST, "--device", device)
    log = mdsim.log()
    # integrator = md, continuation = yes
    np.testing.assert_allclose(log["potential_energy"], [-531.1291, -576.2764, -564.3306], 1e-5)
    np.testing.assert_allclose(log["temperature"], [84.24925, 115.17235, 106.84442], 1e-5)
    assert log["potential_energy"][1] != pytest.approx(LAMMPS_ENERGIES[1] * KJ_PER_EV, rel=1e-2)


def test_a_restart_file_goes_on_as_in_amber(mdsim):
    values = [f"{value:12.7f}" for value in 0.2 * scatter(58, 3).ravel()]
    rows = "".join("".join(values[k : k + 6]) + "\n" for k in range(0, len(values), 6))
    text = gzip.decompress((DATA / "vacuum.rst7.gz").read_bytes()).decode()
    (mdsim.folder / "warm.rst7").write_text(text + rows)
    sets = ["units=real", "system.constraints=none", "stages.a.timestep=0.5 fs"]
    mdsim.call("run", amber("vacuum", "warm.rst7") + COAST, "--precision", "double", sets=sets)
    # sander with irest=1, at NSTEP 1, 6 and 11. Its Coulomb constant is 3.5e-5 smaller.
    energies = mdsim.log()["potential_energy"]
    np.testing.assert_allclose(energies - energies[0], [0, -4.7698, -13.2482], atol=2e-3)


def test_a_data_file_goes_on_and_ends_as_in_lammps(mdsim, device):
    write_lammps(mdsim.folder, *warm_crystal())
    mdsim.call("run", DATA_FILE + COAST, "--device", device)
    np.testing.assert_allclose(mdsim.log()["potential_energy"], LAMMPS_ENERGIES, 1e-5)
    rows = (mdsim.folder / "out/final.data").read_text().partition("Velocities")[2].split()
    first = [float(word) for word in rows[1:4]]
    np.testing.assert_allclose(first, [-2.7767611, -0.1689322, 2.7324190], atol=1e-4)


@pytest.mark.parametrize(
    "key",
    [
        "system.coordinates=first/final.data",
        "system.coordinates=first/final.xyz",
        "start_from=first/checkpoint.h5",
    ],
)
def test_starting_from_a_run_with_a_shorter_step_is_like_a_second_stage(mdsim, key):
    write_lammps(mdsim.folder, *warm_crystal())
    deck, exact = DATA_FILE + COAST, ("--precision", "double")
    mdsim.call("run", deck, *exact, sets=["stages.1={name: b, steps: 10, timestep: 5 fs}"])
    final = "output.final=" + ("xyz" if key.endswith("xyz") else "lammps")
    mdsim.call("run", deck, *exact, "--out", "first", sets=[final, "system.elements=[Ar]"])
    mdsim.call("run", deck, *exact, "--out", "second", sets=[key, "stages.a.timestep=5 fs"])
    energies = [mdsim.log(out)["potential_energy"][-1] for out in ("out", "second")]
    assert energies[0] == pytest.approx(energies[1], rel=1e-5)


def test_the_nose_hoover_tau_is_two_pi_times_tdamp(mdsim):
    write_lammps(mdsim.folder, *warm_crystal())
    sets = [
        "forces.pair=[{type: none}]",
        "stages.a={name: a, steps: 600, timestep: 1 fs}",
        f"stages.a.thermostat={{type: nose-hoover, temperature: 50 K, tau: {0.2 * np.pi} ps}}",
        "output.log.every=100 steps",
    ]
    mdsim.call("run", DATA_FILE + COAST, sets=sets)
    # fix nvt temp 50 50 0.1, with pair_style zero. The chain here acts every ten steps.
    lammps = [91.7755, 66.0447, 48.7023, 43.3350, 48.8642, 55.6494, 51.9171]
    np.testing.assert_allclose(mdsim.log()["temperature"], lammps, rtol=0.03)


@pytest.mark.parametrize("kind", ["langevin", "dpd", "v-rescale", "nose-hoover"])
def test_a_thermostat_starts_atoms_that_are_at_rest_at_its_temperature(mdsim, kind):
    stage = f"{{name: a, steps: 1, timestep: 0.002, thermostat: {{type: {kind}, temperature: 2}}}}"
    assert mdsim.json("run", MELT, sets=[f"stages=[{stage}]"])["warnings"] == []
    assert mdsim.log()["temperature"][0] == pytest.approx(2, rel=0.02)


@pytest.mark.parametrize(
    ("keys", "differ"),
    [
        ([], False),
        (["thermostat={type: nose-hoover, temperature: 50 K}"], False),
        (["thermostat={type: langevin, temperature: 0 K}"], False),
        (["thermostat={type: v-rescale, temperature: 50 K}"], True),
        (["thermostat={type: nose-hoover, temperature: 50 K}", "barostat.pressure=1 bar"], True),
        (["velocities.temperature=50 K"], True),
    ],
)
def test_replicas_of_a_files_velocities_need_some_noise(mdsim, keys, differ):
    write_lammps(mdsim.folder, *warm_crystal())
    sets = [f"stages.a.{key}" for key in keys]
    done = mdsim.call(
        "run", DATA_FILE + COAST, "--replicas", "2", sets=sets, status=0 if differ else 2
    )
    if differ:
        first, second = (mdsim.log(f"out/{run}")["total_energy"][-1] for run in ("000", "001"))
        assert first != second
    else:
        assert "replica" in done.stderr


@pytest.mark.parametrize("bath", ["null", "{type: langevin, temperature: 50 K}"])
def test_on_the_full_step_a_run_starts_with_the_energy_of_its_files_velocities(mdsim, device, bath):
    positions, velocities, edge = warm_crystal()
    write_lammps(mdsim.folder, positions, velocities, edge)
    deck = DATA_FILE + "kinetic_energy: full-step\n"
    deck += f"stages: [{{name: a, steps: 1, timestep: 40 fs, thermostat: {bath}}}]\n"
    mdsim.call("run", deck.replace(", thermostat: null", ""), "--device", device)
    expected = MASS / 2 * ((velocities / 10) ** 2).sum() / KJ_PER_EV
    assert mdsim.log()["kinetic_energy"][0] == pytest.approx(expected, rel=1e-6)
