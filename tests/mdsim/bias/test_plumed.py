"""`plumed`, through the real library. All but one of these need PLUMED_KERNEL."""

import os
import shutil

import numpy as np
import pytest

from argon import XYZ_DECK, warm_crystal, write_xyz
from wells import ALANINE

needs_plumed = pytest.mark.skipif("PLUMED_KERNEL" not in os.environ, reason="no PLUMED_KERNEL")
SETS = ["stages.a.plumed=plumed.dat"]
HILLS = """\
INCLUDE FILE=parts/phi.dat
METAD ARG=phi PACE=20 HEIGHT=2 SIGMA=0.3 BIASFACTOR=10 LABEL=hills
PRINT ARG=phi,hills.bias STRIDE=10 FILE=COLVAR
"""


def write_hills(folder):
    (folder / "parts").mkdir()
    (folder / "parts/phi.dat").write_text("phi: TORSION ATOMS=5,7,9,15\r\n")
    (folder / "plumed.dat").write_text(HILLS)


def test_a_missing_library_is_named_with_the_way_to_install_it(mdsim, monkeypatch):
    monkeypatch.setenv("PLUMED_KERNEL", str(mdsim.folder / "absent.so"))
    write_hills(mdsim.folder)
    message = mdsim.call("check", ALANINE, sets=SETS, status=2).stderr
    assert "stages[0].plumed" in message
    assert "conda-forge plumed" in message


@needs_plumed
def test_a_restraint_in_plumed_moves_atoms_and_box_as_roils_own_does(mdsim, device):
    positions, _, edge = warm_crystal()
    write_xyz(mdsim.folder, positions, edge)
    (mdsim.folder / "plumed.dat").write_text(
        "d: DISTANCE ATOMS=2,107\nRESTRAINT ARG=d AT=0.3 KAPPA=500\nPRINT ARG=d FILE=COLVAR\n"
    )
    deck = XYZ_DECK + (
        "variables: {d: {type: distance, groups: [index 1, index 106]}}\n"
        "stages: [{name: a, steps: 60, timestep: 5 fs,\n"
        "  thermostat: {type: langevin, temperature: 20 K},\n"
        "  barostat: {type: c-rescale, pressure: 1 bar, tau: 2 ps}}]\n"
        "output: {log: {every: 20 steps}}\n"
    )
    options = ["--device", device, "--precision", "double"]
    spring = "stages.a.collective_restraints=[{variable: d, k: 500 kJ/mol/nm^2, target: 0.3 nm}]"
    softness = "stages.a.barostat.compressibility=1e-5 /bar"
    mdsim.call("run", deck, *options, "--out", "own", sets=[spring, softness])
    mdsim.call("run", deck, *options, sets=[*SETS, softness])
    own, log = mdsim.log("own"), mdsim.log()
    assert own["restraint"][0] > 0.1
    np.testing.assert_allclose(log["plumed"], own["restraint"], rtol=1e-7)
    for name in ("d", "volume", "stress_xx", "stress_xy", "stress_yz"):
        np.testing.assert_allclose(log[name], own[name], rtol=1e-7)

    # The barostat's trial runs leave no rows, and the earlier folder is kept.
    mdsim.call("run", deck, *options, "--overwrite", sets=SETS)
    assert len(np.loadtxt(mdsim.folder / "out/plumed_a/COLVAR")) == 60
    assert (mdsim.folder / "out/plumed_a.old1/COLVAR").exists()


@needs_plumed
def test_a_resumed_run_loses_and_doubles_no_hill(mdsim, device):
    write_hills(mdsim.folder)
    options = ["--device", device, "--precision", "double"]
    out = mdsim.folder / "out"
    mdsim.call("run", ALANINE, *options, "--out", "whole", sets=SETS)
    mdsim.call("run", ALANINE, *options, sets=[*SETS, "stages.a.steps=100"])
    shutil.copytree(out, mdsim.folder / "early")
    mdsim.call("run", ALANINE, *options, sets=[*SETS, "stages.a.steps=150"])
    # As a kill leaves it: PLUMED's files are ahead of the checkpoint.
    shutil.copytree(out / "plumed_a", mdsim.folder / "early/plumed_a", dirs_exist_ok=True)
    mdsim.call("run", ALANINE, *options, "--out", "early", sets=SETS)
    for name, rows in [("HILLS", 9), ("COLVAR", 20)]:
        whole, resumed = (
            np.loadtxt(mdsim.folder / k / "plumed_a" / name) for k in ("whole", "early")
        )
        assert len(whole) == rows
        np.testing.assert_allclose(resumed, whole, atol=1e-5)
    assert not (mdsim.folder / "HILLS").exists()

    (out / "plumed_a/HILLS").write_text("")
    assert "shorter than" in mdsim.call("run", ALANINE, *options, sets=SETS, status=2).stderr


@needs_plumed
@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("d: DISTANSE ATOMS=1,2\n", "DISTANSE"),
        ("e: ENERGY\nPRINT ARG=e FILE=e\n", "uses ENERGY"),
        ("d: DISTANCE ATOMS=1,2\nPRINT ARG=d FILE=../COLVAR\n", "give a plain name"),
    ],
)
def test_check_refuses_a_bad_input(mdsim, text, message):
    (mdsim.folder / "plumed.dat").write_text(text)
    assert message in mdsim.call("check", ALANINE, sets=SETS, status=2).stderr
    assert sorted(path.name for path in mdsim.folder.iterdir()) == ["deck.yaml", "plumed.dat"]
