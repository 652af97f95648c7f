"""Whole runs of the examples and of small systems, as their logs and frames show them."""

import fcntl
import os
import pty
import struct
import subprocess
import termios

import numpy as np
import pytest

from program import DATA, MELT, amber, example

TERMS = ["bond", "angle", "periodic_torsion", "lj14", "coulomb14", "lj", "coulomb", "restraint"]

WARM = """\
seed: 1
stages:
  - name: warm
    duration: 2 ps
    timestep: 2 fs
    velocities: {temperature: 300 K}
    thermostat: {type: langevin, temperature: 300 K}
output:
  log: {every: 0.1 ps}
  trajectory: {every: 0.5 ps}
"""


def bond_lengths(mdsim):
    positions, bonds = mdsim.frames("position/value"), mdsim.frames("/connectivity/bonds")
    return np.linalg.norm(positions[:, bonds[:, 0]] - positions[:, bonds[:, 1]], axis=2)


def test_the_protein_goes_through_all_three_stages(mdsim, device):
    shortened = [
        "stages.minimize.minimize.max_force=3000 kJ/mol/nm",
        "stages.equilibrate.steps=60",
        "stages.production.steps=20",
        "output.log.every=20 steps",
        "output.trajectory.every=20 steps",
    ]
    summary = mdsim.json("run", example("protein"), "--device", device, sets=shortened)
    assert summary["status"] == "finished"
    assert summary["stages"]["production"]["ns_per_day"] > 0
    assert summary["inputs"]["system.topology"]["hash"].startswith("crc32:")

    log = mdsim.log()
    minimized, restrained = log["stage"] == "minimize", log["stage"] == "equilibrate"
    assert log["max_force"][minimized][-1] <= 3000 < log["max_force"][0]
    assert np.array_equal(log["restraint"] > 0, restrained)
    assert np.all((log["temperature"][~minimized] > 100) & (log["temperature"][~minimized] < 400))
    assert log["volume"][-1] != log["volume"][0]
    terms = sum(log[term] for term in [*TERMS, "dispersion_correction"])
    np.testing.assert_allclose(log["potential_energy"], terms)
    np.testing.assert_allclose(log["total_energy"], terms + log["kinetic_energy"])
    mean = summary["stages"]["equilibrate"]["averages"]["temperature"]["mean"]
    assert mean == pytest.approx(log["temperature"][restrained].mean())

    assert list(mdsim.frames("position/time")) == [0, 0.04, 0.08, 0.12, 0.2]
    assert 500 < len(mdsim.frames("element")) < 700
    assert bond_lengths(mdsim).max() < 0.2
    names = {
        "checkpoint.h5",
        "view.py",
        ".roil-files",
        "checkpoint.previous.h5",
        "deck.yaml",
        "log.csv",
        "summary.json",
        "final.rst7",
        "trajectory.pdb",
    }
    written = {path.name for path in (mdsim.folder / "out").iterdir()}
    assert written == names | {"trajectory.h5md", "trajectory.vtkhdf"}


def test_the_melt_conserves_energy(mdsim, device):
    mdsim.call("run", MELT, "--device", device)
    log = mdsim.log()
    assert log["temperature"][0] == pytest.approx(1.44, rel=0.1)
    assert log["temperature"][-1] == pytest.approx(0.72, rel=0.15)
    assert np.ptp(log["total_energy"][2:]) / 500 < 2e-3


def test_a_barostat_finds_the_density_of_the_lennard_jones_liquid(mdsim):
    baths = [
        "stages.melt.steps=2000",
        "stages.melt.thermostat={type: v-rescale, temperature: 1.5, tau: 0.2}",
        "stages.melt.barostat={type: c-rescale, pressure: 2, tau: 0.5}",
    ]
    mdsim.call("run", MELT, sets=baths)
    late = {name: values[40:] for name, values in mdsim.log().items()}
    assert late["temperature"].mean() == pytest.approx(1.5, abs=0.06)
    assert late["pressure"].mean() == pytest.approx(2, abs=0.25)
    assert 0.68 < late["density"].mean() < 0.76


def test_the_resolved_deck_repeats_a_run_whose_seed_was_drawn(mdsim):
    for deck in (MELT, amber("vacuum") + WARM):
        mdsim.call("run", deck.replace("seed: 1\n", ""), "--overwrite")
        again = mdsim.call("run", mdsim.folder / "out/deck.yaml", "--out", "again", "--overwrite")
        assert "warning" not in again.stderr
        logs = [(mdsim.folder / out / "log.csv").read_text() for out in ("out", "again")]
        assert logs[0] == logs[1]


def test_bonds_to_hydrogen_are_fixed_by_default(mdsim):
    def spread(*sets):
        mdsim.call("run", amber("vacuum") + WARM, "--overwrite", sets=sets)
        elements = mdsim.frames("element")[mdsim.frames("/connectivity/bonds")]
        return np.ptp(bond_lengths(mdsim)[:, (elements == 1).any(axis=1)], axis=0).max()

    assert spread() < 1e-5
    assert spread("system.constraints=none", "stages.warm.timestep=0.5 fs") > 1e-3
    assert "pressure" not in mdsim.log()


@pytest.mark.parametrize("reference", ["stage-start", "input"])
def test_restraints_hold_atoms_at_their_reference(mdsim, reference):
    held = f"""{{name: held, duration: 1 ps, timestep: 1 fs,
        thermostat: {{type: langevin, temperature: 10 K, friction: 50 /ps}},
        restraints: [{{select: all, k: 2000 kJ/mol/nm^2, reference: {reference}}}]}}"""
    mdsim.call("run", amber("vacuum") + WARM, sets=[f"stages.1={held}"])
    start, *_, warm, _, end = mdsim.frames("position/value")
    near, far = (start, warm) if reference == "input" else (warm, start)
    assert np.linalg.norm(end - near) < 0.4 * np.linalg.norm(end - far)


def test_velocities_come_from_the_coordinates(mdsim):
    deck = amber("triclinic") + "stages: [{name: on, steps: 1, timestep: 2 fs}]"
    assert "at rest" not in mdsim.call("run", deck).stderr
    from_text = mdsim.log()["temperature"][0]
    assert from_text == pytest.approx(300, abs=40)
    mdsim.call("run", deck, "--overwrite", sets=[f"system.coordinates={DATA}/triclinic.ncrst"])
    assert mdsim.log()["temperature"][0] == pytest.approx(from_text, rel=1e-3)


@pytest.mark.parametrize(("remove", "freedom"), [(True, 1497), (False, 1500)])
def test_a_resting_centre_of_mass_takes_three_degrees_of_freedom(mdsim, remove, freedom):
    mdsim.call(
        "run", MELT, sets=["stages.melt.steps=20", f"stages.melt.remove_com_motion={remove}"]
    )
    log = mdsim.log()
    np.testing.assert_allclose(2 * log["kinetic_energy"] / log["temperature"], freedom)


@pytest.mark.parametrize("wrap", [True, False])
def test_frames_are_wrapped_or_keep_their_paths(mdsim, wrap):
    mdsim.call("run", MELT, sets=[f"output.trajectory={{every: 40 steps, wrap: {wrap}}}"])
    positions, edge = (
        mdsim.frames("position/value"),
        mdsim.frames("box/edges/value").max(),
    )
    assert (positions.min() >= 0 and positions.max() <= edge) == wrap
    assert (np.abs(np.diff(positions, axis=0)).max() > edge / 2) == wrap


def test_a_minimisation_that_runs_out_of_steps_names_the_worst_atom(mdsim):
    stages = "stages: [{name: relax, minimize: {max_force: 1 kJ/mol/nm, max_steps: 5}}]"
    summary = mdsim.json("run", amber("vacuum") + stages)
    assert summary["stages"]["relax"]["steps"] == 5
    assert "ended above max_force" in summary["warnings"][0]
    assert " on atom " in summary["warnings"][0]


def test_a_terminal_gets_a_bar_with_speed_and_time_left(mdsim):
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, 100, 0, 0))
    command = mdsim.command("run", MELT, sets=["stages.melt.steps=1e7"])
    with subprocess.Popen(command, cwd=mdsim.folder, stderr=theirs) as process:
        os.close(theirs)
        shown = b""
        try:
            while b" left" not in shown:
                shown += os.read(ours, 1000)
        finally:
            process.terminate()
    os.close(ours)
    assert b"\rmelt (1/1): [" in shown
    assert b"tau/day" in shown
    assert process.returncode == 75
