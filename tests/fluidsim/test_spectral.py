"""Exact solutions for each term of the spectral solver, and its way through the program."""

import re

import numpy as np
import pytest
from numpy import cos, exp, pi, sin

BOX = """\
units: none
seed: 1
solver: {type: spectral}
fluid: {viscosity: 0.05}
domain: {min: [0, 0, 0], max: [2*pi, 2*pi, 2*pi], cells: [12, 9, 10]}
stages:
  - {name: run, duration: 1, timestep: 0.02}
output:
  fields: {}
  samples: {probe: {points: [[0.3, 1.1, 2.9], [5, 0, 6.2]]}}
"""
FLAT = ["domain={min: [0, 0], max: [2*pi, 2*pi], cells: [12, 15]}", "output.samples=null"]
RANDOM = "initial.spectrum={energy: 0.5, peak: 1.5}"


def last_frame(fluidsim, device, *changes, deck=BOX):
    fluidsim.call(
        "run", deck, "--precision=double", "--device", device, "--overwrite", sets=changes
    )
    frame = fluidsim.frames()[-1]
    return frame, *frame.places.T


def assert_near(found, expected, limit=1e-6):
    np.testing.assert_allclose(found, expected, atol=limit, rtol=0)


def test_a_flat_vortex_in_si_has_its_pressure_and_vorticity(fluidsim, device):
    deck = """\
solver: {type: spectral}
fluid: {density: 1000 kg/m^3, viscosity: 1 mm^2/s}
domain: {min: [10 mm, 0 mm], max: [50 mm, 20 mm], cells: [16, 13]}
initial: {velocity: ["0.01*sin(100*pi*x)*cos(100*pi*y)", "-0.01*cos(100*pi*x)*sin(100*pi*y)"]}
stages:
  - {name: run, duration: 2 s}
output: {fields: {write: vorticity}, spectra: {}}
"""
    frame, x, y, _ = last_frame(fluidsim, device, deck=deck)
    k = 100 * pi
    speed = 0.01 * exp(-2e-6 * k**2 * 2)
    assert_near(frame["velocity"][:, 0] / speed, sin(k * x) * cos(k * y))
    assert_near(frame["vorticity"][:, 2] / (2 * k * speed), sin(k * x) * sin(k * y))
    assert_near(frame["pressure"] / (250 * speed**2), cos(2 * k * x) + cos(2 * k * y))
    log, spectra = fluidsim.log(), fluidsim.log(name="spectra")
    assert log["kinetic_energy"][-1] == pytest.approx(speed**2 / 4)
    assert log["dissipation"][-1] == pytest.approx(1e-6 * k**2 * speed**2)
    assert log["mass"][-1] == pytest.approx(0.8)
    assert spectra["energy"].sum() * spectra["wavenumber"][1] == pytest.approx(speed**2 / 4)


def test_an_inertial_wave_turns_at_twice_the_rotation(fluidsim, device):
    changes = ["fluid.rotation=[0, 0, 1.5]", "initial.velocity=[cos(z), 0, 0]"]
    frame, _, _, z = last_frame(fluidsim, device, *changes)
    assert_near(frame["velocity"][:, :2], exp(-0.05) * np.outer(cos(z), [cos(3), -sin(3)]))


def test_an_internal_wave_swings_at_the_buoyancy_frequency(fluidsim, device):
    lift = "{gravity: [0, -2], expansion: 0.5, reference: 7}"
    heat = f"temperature={{diffusivity: 0.05, initial: 7, gradient: [0, 4], buoyancy: {lift}}}"
    frame, x, _, _ = last_frame(fluidsim, device, *FLAT, heat, "initial.velocity=[0, sin(x)]")
    assert_near(frame["velocity"][:, 1], exp(-0.05) * cos(2) * sin(x))
    assert_near(frame["temperature"], 7 - 2 * exp(-0.05) * sin(2) * sin(x))
    assert fluidsim.log()["variance_temperature"][-1] == pytest.approx(2 * exp(-0.1) * sin(2) ** 2)


def test_a_stream_carries_scalars_and_tracers(fluidsim, device):
    frame, x, y, z = last_frame(
        fluidsim,
        device,
        "initial.velocity=[1, -0.5, 0.25]",
        "fluid.acceleration=[0, 0, 1]",
        "scalars.dye={diffusivity: 0.1, initial: sin(x + y + z), source: 2}",
        "tracers.dust={points: [[1, 2, 3]]}",
        "output.tracers={}",
    )
    assert_near(frame["dye"], 2 + exp(-0.3) * sin(x + y + z - 1.25))
    assert_near(fluidsim.frames("tracers.vtkhdf")[-1].places, [[2, 1.5, 3.75]], 1e-5)


def test_a_force_may_change_with_time_and_means_follow(fluidsim, device):
    changes = ["forcing.acceleration=[(1 + 0.05*t)*sin(y), 0, 0]", "output.means.every=5 steps"]
    frame, _, y, _ = last_frame(fluidsim, device, *changes, "output.fields.write=mean_velocity")
    assert_near(frame["velocity"][:, 0], sin(y))
    assert_near(frame["mean_velocity"][:, 0], sin(y) / 2)
    assert fluidsim.log()["injection"][-1] == pytest.approx(1.05 / 2)


def test_a_flow_from_rest_chooses_its_own_steps(fluidsim, device):
    changes = ["forcing.acceleration=[sin(2*y), 0, 0]", "stages=[{name: run, duration: 10}]"]
    frame, _, y, _ = last_frame(fluidsim, device, *changes)
    assert_near(frame["velocity"][:, 0], 5 * (1 - exp(-2)) * sin(2 * y), 1e-5)


def test_hyperviscosity_has_its_rate_at_the_highest_wavenumber(fluidsim, device):
    changes = [
        "solver.hyperviscosity={order: 3, rate: 2}",
        "initial.velocity=[sin(2*y)+sin(y),0,0]",
    ]
    frame, _, y, _ = last_frame(fluidsim, device, *changes, "fluid.viscosity=0")
    assert_near(frame["velocity"][:, 0], exp(-2) * sin(2 * y) + exp(-2 / 64) * sin(y))


def test_the_flux_accounts_for_what_the_large_eddies_lose(fluidsim, device):
    changes = [RANDOM, "fluid.viscosity=0", "stages.run.duration=0.2", "output.spectra.every=0.002"]
    last_frame(fluidsim, device, *changes)
    spectra = fluidsim.log(name="spectra")
    energy, flux = (spectra[name].reshape(101, -1) for name in ("energy", "flux"))
    assert energy[0].sum() == pytest.approx(0.5)
    assert np.abs(flux).max() > 0.01
    assert_near(-np.diff(energy.cumsum(axis=1), axis=0) / 0.002, (flux[1:] + flux[:-1]) / 2)


def test_another_grid_takes_over_the_same_flow(fluidsim, device):
    last_frame(fluidsim, device, RANDOM, "scalars.dye={diffusivity: 0.1, initial: sin(x)}")
    (fluidsim.folder / "out").rename(fluidsim.folder / "first")
    changes = ["start_from=first/checkpoint.h5", "domain.cells=[16, 20, 15]"]
    changes += ["scalars.dye.diffusivity=0.1", "output.samples.probe.every=1"]
    last_frame(fluidsim, device, *changes)
    first, second = fluidsim.samples("probe", "first"), fluidsim.samples("probe")
    for name in ("velocity_x", "velocity_z", "dye"):
        assert_near(second[name][:2], first[name], 1e-12)

    lattice = ["solver.type=lbm", "reference.velocity=1", "domain.cells=[16, 16, 16]"]
    last_frame(fluidsim, device, changes[0], *lattice)
    energies = [fluidsim.log(out)["kinetic_energy"] for out in ("first", "out")]
    assert 0.7 < energies[1][0] / energies[0][-1] < 1


def test_a_seed_gives_one_flow_on_any_grid(fluidsim):
    found = []
    for cells in ("[32, 32, 32]", "[30, 45, 36]"):
        changes = ["initial.spectrum={energy: 0.5, peak: 1}", f"domain.cells={cells}"]
        last_frame(fluidsim, "cpu", *changes, "stages.run.duration=1e-9")
        found.append(fluidsim.samples("probe")["velocity_y"])
    assert_near(*found, 1e-9)


def test_steps_land_on_the_outputs_and_a_resume_keeps_the_bits(fluidsim, device):
    changes = [RANDOM, "forcing={power: 0.1, wavenumbers: [1, 2]}", "tracers.dust.count=3"]
    changes += ["stages=[{name: run, duration: 3}]", "output.log.every=0.7"]
    changes += [
        "output.spectra.every=0.4",
        "output.fields.write=mean_pressure",
        "output.tracers={}",
    ]
    options = ["--device", device, "--reproducible"]

    def results():
        frames = [vars(fluidsim.frames(name)[-1]) for name in ("fields.vtkhdf", "tracers.vtkhdf")]
        return [fluidsim.log(), fluidsim.log(name="spectra"), frames]

    fluidsim.call("run", BOX, *options, sets=changes)
    whole = results()
    assert list(whole[0]["time"]) == [0, 0.7, 1.4, 2.1, 2.8, 3]
    assert_near(whole[0]["injection"], 0.1)
    fluidsim.call("run", BOX, *options, "--overwrite", "--walltime=1e-9s", sets=changes, status=75)
    fluidsim.call("run", BOX, *options, "--walltime=1e-9s", sets=changes, status=75)
    fluidsim.call("run", BOX, *options, sets=changes)
    np.testing.assert_equal(results(), whole)


def test_an_unstable_step_is_told_one_that_works(fluidsim):
    changes = [RANDOM, "fluid.viscosity=0.001", "stages.run.duration=100"]
    said = fluidsim.call("run", BOX, sets=[*changes, "stages.run.timestep=2"], status=3).stderr
    assert np.isfinite(fluidsim.log()["kinetic_energy"]).all()
    better = said.split("a 'timestep' of ")[1].split()[0]
    done = fluidsim.call(
        "run", BOX, "--overwrite", sets=[*changes, f"stages.run.timestep={better}"]
    )
    resolution, more = re.search(r"fell to (.*); take at least (\d+)% more", done.stderr).groups()
    assert float(resolution) * (1 + int(more) / 100) == pytest.approx(1, abs=0.1)


def test_bench_tells_the_stages_of_a_step(fluidsim):
    found = fluidsim.json("bench", BOX, "--seconds=0.05", sets=[RANDOM, "solver.scheme=rk3"])
    assert (found["stages_per_step"], found["allocations"]) == (3, 0)


@pytest.mark.parametrize(
    ("change", "status", "message"),
    [
        ("boundaries={y-: wall, y+: wall}", 2, "use 'solver.type: lbm'"),
        ("bodies=[{name: a, sphere: {center: [1,1,1], radius: 1}}]", 2, "use 'solver.type: lbm'"),
        ("stages.run.cfl=0.5", 2, "this or a 'timestep'"),
        ("forcing={power: 1, wavenumbers: [1, 2]}", 2, "give an 'initial.spectrum'"),
        ("initial.spectrum={energy: 1, peak: 9}", 2, "from 1 to 2"),
        ("domain.cells=[12, 23, 10]", 0, "24 is the nearest fast size"),
        ("initial.velocity=[sin(x), 0, 0]", 0, "a divergence of 1e+02%"),
        ("initial.velocity=[y, 0, 0]", 0, "differs between opposite faces"),
    ],
)
def test_what_is_wrong_or_doubtful_is_named(fluidsim, change, status, message):
    assert message in fluidsim.call("check", BOX, sets=[change], status=status).stderr


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ([], "needs a 'reference'"),
        (["reference.velocity=1", "fluid.viscosity=0"], "must be positive"),
        (["reference.velocity=1", RANDOM], "initial.spectrum: needs 'solver.type: spectral'"),
    ],
)
def test_the_lattice_names_what_it_lacks(fluidsim, changes, message):
    lattice = ["solver.type=lbm", "domain.cells=[12, 12, 12]", *changes]
    assert message in fluidsim.call("check", BOX, sets=lattice, status=2).stderr
