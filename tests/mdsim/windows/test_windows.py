"""All windows of an alchemical change in one run, and the free energy that ends it."""

import json
import math
import shutil
import subprocess

import numpy as np
import pytest

import kills
import ranks
from free_energies import BOLTZMANN, spring_deck, spring_free_energy
from program import example

KT = BOLTZMANN * 300

# One atom of a gas is decoupled, at constant pressure.
GAS = """\
units: lj
seed: 3
system:
  lattice: {type: sc, cells: [4, 4, 4], density: 0.3}
  types: {A: {mass: 1}}
forces:
  pair: [{type: lennard-jones, epsilon: 1, sigma: 1, cutoff: 2}]
alchemy: {decouple: index 0, soft_core: {sigma: 1}, states: 4, every: 10 steps}
stages:
  - {name: relax, minimize: {max_force: 0.01, max_steps: 5}}
  - name: run
    steps: 200
    timestep: 0.005
    thermostat: {type: langevin, temperature: 2, friction: 1}
    barostat: {type: c-rescale, pressure: 0.6, tau: 1, compressibility: 1.5}
output:
  log: {every: 15 steps}
  trajectory: {every: 25 steps, velocities: true}
  final: xyz
"""


def spring(mdsim, steps=4000):
    return json.dumps(spring_deck(mdsim.folder, steps))


def assert_near(found, expected, errors=4):
    assert abs(found["value"] - expected) < errors * found["error"]


@pytest.mark.parametrize("exchange", ["true", "false"])
def test_a_run_ends_with_the_exact_free_energy(mdsim, device, exchange):
    sets = [f"alchemy.exchange={exchange}"]
    done = mdsim.call("run", spring(mdsim), "--device", device, sets=sets)
    summary = mdsim.summary()
    found = summary["free_energy"]
    assert_near(found, spring_free_energy())
    assert_near(found["ti"], spring_free_energy())
    assert found["error"] < 0.6
    assert f"free energy from state 0 to state 4: {found['value']:.2f} ± " in done.stdout
    assert summary["units"]["free_energy"] == "kJ/mol"
    assert (summary["windows"].get("round_trips", 0) > 50) == (exchange == "true")
    assert summary["warnings"] == []


def test_each_window_keeps_its_ensemble_under_exchange(mdsim, device):
    """A stiff bond has kT/2, and a little more since r^2 favours its stretching."""
    mdsim.call("run", spring(mdsim, 20000), "--device", device, sets=["output.log.every=5 steps"])
    averages = mdsim.summary()["stages"]["run"]["averages"]
    for window in range(5):
        energy = averages[f"W{window}.potential_energy"]
        assert abs(energy["mean"] - KT / 2) < 4 * energy["error"] + 0.03 * KT


def test_mbar_agrees_with_pymbar_on_the_same_samples(mdsim):
    pymbar = pytest.importorskip("pymbar")
    mdsim.call("run", spring(mdsim))
    samples, windows = mdsim.log(name="samples"), mdsim.log(name="windows")
    energies = np.array([samples[f"u_{k}"] for k in range(5)])
    chosen = [
        energies[:, samples["window"] == k][:, int(first) :: int(stride)]
        for k, (first, stride) in enumerate(
            zip(windows["first_sample"], windows["stride"], strict=True)
        )
    ]
    assert [each.shape[1] for each in chosen] == list(windows["samples"])
    mbar = pymbar.MBAR(np.hstack(chosen), windows["samples"], relative_tolerance=1e-12)
    theirs = mbar.compute_free_energy_differences()
    assert windows["free_energy"] / KT == pytest.approx(theirs["Delta_f"][0], abs=1e-6)
    overlap = mdsim.log(name="overlap")
    matrix = np.array([overlap[f"overlap_{k}"] for k in range(5)]).T
    assert matrix == pytest.approx(mbar.compute_overlap()["matrix"], abs=1e-6)
    # Roil's error is pymbar's, enlarged by whatever correlation the thinning has left.
    ratios = windows["free_energy.error"][1:] / KT / theirs["dDelta_f"][0, 1:]
    assert ((ratios > 1 - 1e-6) & (ratios < 1.8)).all()


def test_alchemlyb_reads_the_samples(mdsim):
    gmx = pytest.importorskip("alchemlyb.parsing.gmx")
    alchemlyb, estimators = (
        pytest.importorskip("alchemlyb"),
        pytest.importorskip("alchemlyb.estimators"),
    )
    mdsim.call("run", spring(mdsim), sets=["units=real"])
    windows, found = mdsim.log(name="windows"), mdsim.summary()["free_energy"]
    used = slice(int(windows["first_sample"][0]), None, int(windows["stride"][0]))
    files = [str(mdsim.folder / f"out/W{k}/dhdl.xvg") for k in range(5)]
    for read, estimator, ours in (
        (gmx.extract_u_nk, estimators.MBAR, found),
        (gmx.extract_dHdl, estimators.TI, found["ti"]),
    ):
        table = alchemlyb.concat([read(file, T=300).iloc[used] for file in files])
        theirs = estimator().fit(table).delta_f_.iloc[0, -1]
        assert theirs * KT / 4.184 == pytest.approx(ours["value"], abs=1e-5)


def test_windows_that_do_not_overlap_give_no_number(mdsim):
    deck = spring(mdsim, 1000)
    topology = mdsim.folder / "spring.top"
    topology.write_text(topology.read_text().replace("0.4 8000", "0.9 8000"))
    done = mdsim.call("run", deck, sets=["alchemy.states={bonded: [0, 0.01, 0.99, 1]}"])
    assert "free_energy" not in mdsim.summary()
    assert "free_energy" not in mdsim.log(name="windows")
    assert "windows 1 and 2 do not overlap" in done.stderr
    assert "such as one at bonded 0.5" in done.stderr


def test_a_run_that_is_too_short_gives_no_number(mdsim):
    assert "needs 4 or more" in mdsim.call("run", spring(mdsim, 12)).stderr
    assert "free_energy" not in mdsim.summary()


def test_windows_that_ran_apart_are_estimated_together(mdsim):
    deck = spring(mdsim)
    for state in range(5):
        mdsim.call("run", deck, "--state", str(state), "--out", f"job{state}")
    assert "potential_energy" in mdsim.log("job3")
    assert (mdsim.folder / "job3/dhdl.xvg").exists()
    jobs = [f"job{state}" for state in range(5)]
    mdsim.call("run", deck, sets=["alchemy.exchange=false"])
    apart = json.loads(mdsim.call("estimate", None, *jobs).stdout)["free_energy"]
    assert apart == mdsim.summary()["free_energy"]

    assert "window 4" in mdsim.call("estimate", None, *jobs[:4], status=2).stderr
    assert "earlier folder" in mdsim.call("estimate", None, *jobs, "job2", status=2).stderr
    warmer = ["stages.run.thermostat.temperature=310 K"]
    mdsim.call("run", deck, "--state", "4", "--out", "job4", "--overwrite", sets=warmer)
    assert "310 K" in mdsim.call("estimate", None, *jobs, status=2).stderr


def test_a_run_resumes_with_the_same_bits(mdsim, device):
    options = ["--device", device, "--reproducible"]
    mdsim.call("run", GAS, *options)
    whole, found = kills.contents(mdsim.folder / "out"), mdsim.summary()["free_energy"]
    assert {"samples.csv", "windows.csv", "W3/dhdl.xvg", "W3/final.xyz"} <= whole.keys()
    assert len(set(mdsim.log()["W1.replica"])) > 1
    mdsim.call("run", GAS, *options, "--overwrite", sets=["stages.run.steps=105"])
    mdsim.call("run", GAS, *options)
    assert kills.differences(whole, kills.contents(mdsim.folder / "out")) == []
    assert mdsim.summary()["free_energy"] == found


@pytest.mark.skipif(not shutil.which("mpirun"), reason="no MPI")
def test_a_run_is_the_same_on_any_ranks_and_resumes_on_others(mdsim, device):
    options = ["--device", device, "--reproducible"]
    mdsim.call("run", GAS, *options, "--out", "alone")
    for count, steps in ((3, 105), (2, 200)):
        command = mdsim.command("run", GAS, *options, sets=[f"stages.run.steps={steps}"])
        subprocess.run([*ranks.launcher(count), *command], cwd=mdsim.folder, check=True, timeout=90)
    alone, spread = (kills.contents(mdsim.folder / out) for out in ("alone", "out"))
    assert kills.differences(alone, spread) == []


def test_exchange_under_a_barostat_changes_no_average(mdsim, device):
    summaries = []
    for exchange in ("true", "false"):
        sets = ["stages.run.steps=10000", f"alchemy.exchange={exchange}", "output.trajectory=null"]
        mdsim.call("run", GAS, "--device", device, "--overwrite", sets=sets)
        summaries.append(mdsim.summary())
    pairs = [[(*each["free_energy"].values(),)[:2] for each in summaries]]
    for name in ("W0.volume", "W3.volume", "W1.dhdl_vdw"):
        pairs.append([each["stages"]["run"]["averages"][name].values() for each in summaries])
    for (a, a_error), (b, b_error) in pairs:
        assert abs(a - b) < 4 * math.hypot(a_error, b_error)


def test_bench_times_all_windows_and_allocates_nothing(mdsim, device):
    report = mdsim.json("bench", spring(mdsim), "--device", device, "--seconds", "0.2")
    assert report["us_per_window_step"] == pytest.approx(report["us_per_step"] / 5)
    assert report["allocations"] == 0


def test_the_report_shows_how_far_to_trust_the_result(mdsim):
    mdsim.call("run", spring(mdsim, 1000))
    mdsim.call("report", None, "out")
    page = (mdsim.folder / "out/report.html").read_text()
    for title in ("Overlap matrix", "Convergence", "Mean dH/dλ", "Walk of replica 4", "by MBAR"):
        assert title in page
    assert f"{mdsim.summary()['free_energy']['value']:.2f} ± " in page


def test_an_ensemble_lists_its_free_energies(mdsim):
    mdsim.call("run", spring(mdsim, 500), "--replicas", "2")
    table = (mdsim.folder / "out/ensemble.csv").read_text()
    assert "free_energy [kJ/mol],free_energy.error [kJ/mol]" in table


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("exchange={temperatures: [2, 2.1]}", "does not go with windows"),
        ("output.msd={every: 10 steps}", "follows one trajectory"),
        ("stages.run.restraints=[{select: index 1, k: 1}]", "reference: input"),
    ],
)
def test_what_cannot_be_right_is_refused(mdsim, change, cause):
    assert cause in mdsim.call("check", GAS, sets=[change], status=2).stderr


def chosen_states(mdsim, deck, *sets):
    states = mdsim.json("check", deck, sets=sets)["states"]
    return {name: np.array(values) for name, values in states.items()}


@pytest.mark.parametrize("count", [None, 2, 3, 16])
def test_chosen_states_take_the_charges_off_first(mdsim, count):
    sets = [f"alchemy.states={count}"] if count else []
    states = chosen_states(mdsim, example("hydration"), *sets)
    coulomb, vdw = states["coulomb"], states["vdw"]
    assert len(vdw) == count if count else 10 <= len(vdw) <= 16
    assert (coulomb[0], vdw[0], coulomb[-1], vdw[-1]) == (0, 0, 1, 1)
    assert (coulomb[vdw > 0] == 1).all()
    assert (np.diff(coulomb + vdw) > 0).all()


def test_chosen_states_put_the_charges_on_last(mdsim):
    states = chosen_states(mdsim, example("hydration"), "alchemy.from=none", "alchemy.to=all")
    assert (states["coulomb"][states["vdw"] < 1] == 0).all()
    assert states["coulomb"][-1] == 1
