"""`mdsim rerun`."""

import numpy as np
import pytest

from program import MELT, amber
from wells import ALANINE

FILES = {
    "hdf5": "trajectory.h5md",
    "vtk-xml": "trajectory.pvd",
    "dcd": "trajectory.dcd",
    "xtc": "trajectory.xtc",
    "xyz": "trajectory.xyz",
    "trr": "trajectory.trr",
    "netcdf": "trajectory.nc",
}
SOLUTION = f"""\
{amber("triclinic")}units: real
seed: 1
variables:
  gap: {{type: distance, groups: [resid 1, resid 40]}}
stages:
  - name: a
    steps: 20
    timestep: 1 fs
    thermostat: {{type: langevin, temperature: 300 K}}
    barostat: {{type: c-rescale, pressure: 1000 bar, tau: 0.1 ps, compressibility: 4e-5 /bar}}
    restraints: [{{select: resid 30:60, k: 100 kJ/mol/nm^2}}]
    collective_restraints: [{{variable: gap, k: 500 kJ/mol/nm^2, target: 2 A, final_target: 9 A}}]
output:
  log: {{every: 10 steps}}
  trajectory: {{every: 10 steps, format: [{", ".join(FILES)}]}}
"""


def test_each_format_gives_the_log_of_the_run(mdsim, device):
    mdsim.call("run", SOLUTION, "--device", device)
    run = mdsim.log()
    assert run["volume"][-1] != pytest.approx(run["volume"][0], rel=1e-4)
    for name, file in FILES.items():
        mdsim.call("rerun", SOLUTION, f"out/{file}", "--device", device, "--out", name)
        log = mdsim.log(name)
        assert "temperature" not in log
        np.testing.assert_allclose(log["time"], run["time"], atol=1e-4)
        np.testing.assert_allclose(log["volume"], run["volume"], rtol=1e-6)
        for column in ("potential_energy", "restraint", "gap", "gap.target"):
            tolerance = 1e-2 if name == "xtc" else 1e-4
            np.testing.assert_allclose(log[column], run[column], tolerance, err_msg=name)


def test_an_xtc_file_of_another_program_is_read(mdsim):
    analysis = pytest.importorskip("MDAnalysis")
    mdsim.call("run", SOLUTION, sets=["output.trajectory.format=trr"])
    universe = analysis.Universe(*(mdsim.folder / f"out/trajectory.{k}" for k in ("pdb", "trr")))
    universe.atoms.write(str(mdsim.folder / "other.xtc"), frames="all", precision=5)
    mdsim.call("rerun", SOLUTION, "other.xtc", "--out", "again")
    found, expected = (mdsim.log(out)["potential_energy"] for out in ("again", "out"))
    np.testing.assert_allclose(found, expected, rtol=1e-4)


def test_a_deck_with_no_stage_gives_variables_and_forces(mdsim):
    mdsim.call("run", ALANINE, sets=["output.trajectory.every=10 steps"])
    options = ["out/trajectory.h5md", "--out", "again", "--forces", "forces.txt"]
    assert mdsim.json("rerun", ALANINE, *options, sets=["stages=null"])["frames"] == 21
    np.testing.assert_allclose(mdsim.log("again")["ends"], mdsim.log()["ends"], rtol=1e-5)
    forces = np.loadtxt(mdsim.folder / "forces.txt").reshape(21, 22, 3)
    assert np.abs(forces.sum(axis=1)).max() < 1e-4 * np.abs(forces).max()


def test_bad_frames_and_used_folders_are_refused(mdsim):
    mdsim.call("run", ALANINE, sets=["output.trajectory={every: 100 steps, format: xtc}"])
    frames = "out/trajectory.xtc"

    def refusal(deck, *options):
        return mdsim.call("rerun", deck, "--out", "again", *options, status=2).stderr

    (mdsim.folder / "cut.xtc").write_bytes((mdsim.folder / frames).read_bytes()[:-9])
    assert "cut.xtc: frame 3: the file is cut short" in refusal(ALANINE, "cut.xtc")
    assert "has 22 atoms, but the system has" in refusal(SOLUTION, frames)
    assert "expected a frame of XYZ" in refusal(ALANINE, "deck.yaml")
    assert "no such file" in refusal(ALANINE, "absent.xtc")
    assert "no stage 'b'" in refusal(ALANINE, frames, "--stage", "b")
    assert "holds a run" in refusal(ALANINE, frames, "--out", "out", "--overwrite")
    assert not (mdsim.folder / "again").exists()
    mdsim.call("rerun", ALANINE, frames, "--out", "again")
    assert "--overwrite" in refusal(ALANINE, frames)
    mdsim.call("rerun", ALANINE, frames, "--out", "again", "--overwrite")
    assert len(mdsim.log("again")["phi"]) == 3


def test_each_alchemical_state_has_the_energy_that_a_run_in_it_logs(mdsim, device):
    deck = MELT + "alchemy: {decouple: index 0, states: {vdw: [0, 0.5, 1]}}\n"
    sets = ["stages.melt.steps=40", "output.trajectory.every=20 steps"]
    mdsim.call("run", deck, "--state", "1", sets=sets)
    mdsim.call("rerun", deck, "out/trajectory.h5md", "--out", "again", "--device", device)
    log = mdsim.log("again")
    np.testing.assert_allclose(log["state_1"], mdsim.log()["potential_energy"], rtol=1e-5)
    np.testing.assert_allclose(log["state_0"], log["potential_energy"], rtol=1e-6)
    assert (log["state_2"] - log["state_1"] > 1).all()


def test_a_bias_takes_each_frame_as_one_step_wherever_the_frames_start(mdsim):
    mdsim.call("run", ALANINE, sets=["output.trajectory={every: 10 steps, format: xyz}"])
    lines = (mdsim.folder / "out/trajectory.xyz").read_text().splitlines(keepends=True)
    (mdsim.folder / "late.xyz").write_text("".join(lines[24 * 15 :]))
    bias = "{type: metadynamics, variables: phi, height: 1 kJ/mol, sigma: 9 deg, pace: 2 steps}"
    sets = [f"stages.a.bias={bias}", "stages.a.moving=[{name: m, select: index 4:5, velocity: "]
    sets[1] += "[0 nm/ps, 0 nm/ps, 1 nm/ps]}]"
    mdsim.call("rerun", ALANINE, "late.xyz", "--out", "again", sets=sets)
    assert list(mdsim.log("again")["bias.kernels"]) == [0, 0, 0, 1, 1, 2]


def test_a_frame_with_a_clash_has_an_energy(mdsim):
    mdsim.call("run", ALANINE, sets=["output.trajectory={every: 200 steps, format: xyz}"])
    lines = (mdsim.folder / "out/trajectory.xyz").read_text().splitlines()[:24]
    _, x, y, z = lines[2].split()
    lines[2 + 15] = f"O {float(x) + 0.5} {y} {z}"
    (mdsim.folder / "clash.xyz").write_text("\n".join(lines))
    mdsim.call("rerun", ALANINE, "clash.xyz", "--out", "again")
    assert mdsim.log("again")["lj"][0] > 1e7
