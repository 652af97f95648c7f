"""Umbrella windows."""

import numpy as np
import pytest

from wells import ALANINE, WELLS, errors_of_wells, write_wells

UMBRELLAS = WELLS + "umbrella: {variable: x, k: 100, range: [3.7, 6.3], every: 20 steps}\n"


def test_windows_recover_an_exact_free_energy(mdsim, device):
    write_wells(mdsim.folder)
    summary = mdsim.json("run", UMBRELLAS, "--device", device, sets=["stages.b.steps=8000"])
    assert summary["windows"]["count"] == 19
    differences, errors = errors_of_wells(mdsim.log(name="surface_x"))
    assert np.sqrt(np.mean(differences**2)) < 0.2
    assert 0.05 < np.median(errors) < 0.3
    mdsim.call("report", None, "out")
    assert "<figcaption>free_energy<" in (mdsim.folder / "out/report.html").read_text()


def test_windows_go_round_a_dihedral_and_resume_with_the_same_bits(mdsim, device):
    stage = "timestep: 2 fs, thermostat: {type: langevin, temperature: 300 K, friction: 5 /ps}"
    sets = [
        f"stages=[{{name: a, steps: 1000, {stage}}}, {{name: b, steps: 200, {stage}}}]",
        "umbrella={variable: phi, k: 400 kJ/mol/rad^2, windows: 4, every: 20 steps}",
    ]
    options = ["--device", device, "--reproducible"]
    warnings = mdsim.json("run", ALANINE, *options, "--out", "whole", sets=sets)["warnings"]
    assert any("add a target at -135 deg" in text for text in warnings)
    assert not (mdsim.folder / "whole/surface_phi.csv").exists()
    log = mdsim.log("whole")
    ends = np.array([log[f"W{k}.phi"][-1] for k in range(4)])
    assert np.abs((ends - [-180, -90, 0, 90] + 180) % 360 - 180).max() < 25
    assert max(log[f"W{k}.restraint"].max() for k in range(4)) < 30
    mdsim.call("run", ALANINE, *options, sets=[*sets, "stages.b.steps=100"])
    mdsim.call("run", ALANINE, *options, sets=sets)
    for name in ("log.csv", "samples.csv"):
        whole, resumed = (mdsim.folder / out / name for out in ("whole", "out"))
        assert whole.read_text() == resumed.read_text()


def test_windows_that_ran_apart_go_together(mdsim):
    write_wells(mdsim.folder)
    sets = ["stages.b.steps=400", "umbrella.range=[4, 4.1]", "umbrella.windows=2"]
    for window in (0, 1):
        mdsim.call(
            "run", UMBRELLAS, "--out", f"w{window}", sets=[*sets, f"umbrella.window={window}"]
        )
    assert mdsim.json("estimate", None, "w0", "w1")["windows"]["least_overlap"] > 0.2


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("stages.b=null", "needs two stages of dynamics"),
        ("umbrella.range=null", "needs 'range' or 'targets'"),
        ("umbrella.k=1e9", "the limit is 1000"),
        ("umbrella.window=19", "the last window is 18"),
        ("umbrella={variable: x, k: 1, targets: [5, 4]}", "must rise"),
        ("stages.b.bias={type: opes, variables: x, barrier: 9}", "does not go with 'bias'"),
        (
            "stages.b.collective_restraints=[{variable: x, k: 1, target: 0, relative: true}]",
            "would hold each window elsewhere",
        ),
    ],
)
def test_a_mistake_is_named(mdsim, override, message):
    write_wells(mdsim.folder)
    assert message in mdsim.call("check", UMBRELLAS, sets=[override], status=2).stderr
