"""OPES and metadynamics."""

import h5py
import numpy as np
import pytest

from wells import ALANINE, WELLS, errors_of_wells, write_wells

OPES = "{type: opes, variables: [phi, ends], barrier: 40 kJ/mol, pace: 7 steps}"
HILLS = (
    "{type: metadynamics, variables: [phi, ends], height: 2 kJ/mol, sigma: [0.3 rad, 0.02 nm], "
    "pace: 10 steps, range: {ends: [0.3 nm, 0.9 nm]}}"
)


@pytest.mark.parametrize(
    "method",
    [
        "type: opes, barrier: 10",
        "type: opes-explore, barrier: 10",
        "type: metadynamics, height: 0.3, sigma: 0.15, range: {x: [3.6, 6.4]}",
    ],
    ids=["opes", "explore", "metadynamics"],
)
def test_a_bias_recovers_an_exact_free_energy(mdsim, device, method):
    write_wells(mdsim.folder)
    bias = f"stages.b.bias={{{method}, variables: x, pace: 50 steps}}"
    mdsim.call("run", WELLS, "--device", device, sets=[bias])
    differences, errors = errors_of_wells(mdsim.log(name="surface_x"))
    assert np.sqrt(np.mean(differences**2)) < 0.2
    assert 0.02 < np.median(errors) < 0.2


def test_a_long_run_thins_its_samples_evenly(mdsim):
    write_wells(mdsim.folder)
    sets = ["stages.b.bias={type: opes, barrier: 10, variables: x}", "stages.b.steps=660000"]
    mdsim.call("run", WELLS, sets=sets)
    with h5py.File(mdsim.folder / "out/checkpoint.h5") as file:
        x = file["md/forces/bias/samples"][::4]
    assert len(x) == 33000
    np.testing.assert_allclose(x[::50], mdsim.log()["x"][1:-1], rtol=1e-12)


def test_metadynamics_is_the_sum_of_its_tempered_hills(mdsim, device):
    mdsim.call("run", ALANINE, "--device", device, sets=[f"stages.a.bias={HILLS}"])
    log = mdsim.log()
    phi, ends, expected, heights = np.radians(log["phi"]), log["ends"], [], []
    for row in range(len(phi)):
        turns = (phi[row] - phi[:row] + np.pi) % (2 * np.pi) - np.pi
        shapes = np.exp(-((turns / 0.3) ** 2 + ((ends[row] - ends[:row]) / 0.02) ** 2) / 2)
        expected.append(shapes @ heights)
        heights.append(2 * np.exp(-expected[-1] / (9 * 2.494339)) if row else 0)
    assert max(expected) > 5
    np.testing.assert_allclose(log["bias"], expected, atol=2e-3)


@pytest.mark.parametrize("bias", [OPES, HILLS], ids=["opes", "metadynamics"])
def test_a_resumed_run_ends_with_the_same_bits(mdsim, device, bias):
    options = ["--device", device, "--reproducible"]
    sets = [f"stages.a.bias={bias}", "stages.a.steps=400"]
    mdsim.call("run", ALANINE, *options, "--out", "whole", sets=sets)
    for steps in (40, 140, 210, 400):
        mdsim.call("run", ALANINE, *options, sets=[*sets, f"stages.a.steps={steps}"])
    assert mdsim.log()["bias.kernels"][-1] > 3
    for name in ("log.csv", "surface_phi-ends.csv"):
        assert (mdsim.folder / "out" / name).read_text() == (
            mdsim.folder / "whole" / name
        ).read_text()


def test_a_bias_goes_on_only_into_a_stage_that_has_the_same(mdsim):
    stage = "steps: 100, timestep: 2 fs, thermostat: {type: langevin, temperature: 300 K}, bias:"
    biases = [HILLS, HILLS, HILLS.replace("2 kJ", "1 kJ")]
    stages = ", ".join(f"{{name: s{k}, {stage} {bias}}}" for k, bias in enumerate(biases))
    mdsim.call("run", ALANINE, sets=[f"stages=[{stages}]", "output.log.every=100 steps"])
    assert list(mdsim.log()["bias.kernels"]) == [0, 9, 19, 9]


def test_the_report_has_the_surfaces_and_the_method(mdsim):
    mdsim.call("run", ALANINE, sets=[f"stages.a.bias={OPES}", "stages.a.steps=2000"])
    mdsim.call("report", None, "out")
    page = (mdsim.folder / "out/report.html").read_text()
    assert page.count("<figcaption>free_energy [kJ/mol]") == 3
    assert "under OPES" in page


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ([f"bias={OPES}", "thermostat=null"], "needs a thermostat"),
        ([f"bias={OPES}", "thermostat.final_temperature=400 K"], "at one temperature"),
        ([f"bias={OPES}", "bias.barrier=1 kJ/mol"], "must be between kT and"),
        ([f"bias={OPES}", "bias.variables=[phi, phi]"], "is given twice"),
        ([f"bias={OPES}", "bias.sigma=0.1 rad"], "sigma"),
        ([f"bias={OPES}", "bias.bias_factor=inf"], "only if 'sigma' is given"),
        ([f"bias={OPES}", "bias.bias_factor=1"], "must be above 1"),
        ([f"bias={HILLS}", "bias.range=null"], "needs 'range: {ends: [LOWEST, HIGHEST]}'"),
        ([f"bias={HILLS}", "bias.range.phi=[0 deg, 9 deg]"], "not for dihedrals"),
        ([f"bias={HILLS}", "bias.sigma=[1e-9 rad, 1e-9 nm]"], "take wider hills"),
    ],
)
def test_a_mistake_is_named(mdsim, overrides, message):
    sets = [f"stages.a.{each}" for each in overrides]
    assert message in mdsim.call("check", ALANINE, sets=sets, status=2).stderr
