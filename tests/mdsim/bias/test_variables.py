"""Named variables, and the restraints on them."""

import numpy as np
import pytest

from argon import XYZ_DECK, droplet, scatter, write_xyz
from wells import ALANINE

VARIABLES = """\
variables:
  flat: {type: distance, groups: [index 0 1, index 5], axes: [x, y]}
  bend: {type: angle, groups: [index 0, index 1, index 2]}
  along: {type: position, groups: [index 3, index 4], direction: [3, 0, 4]}
  size: {type: gyration, groups: all}
  shape: {type: rmsd, groups: all, reference: reference.xyz}
  near: {type: coordination, groups: [index 0:2, all], radius: 4 A}
  inner: {type: coordination, groups: all, radius: 4 A, exponent: 8, cutoff: 6 A}
  mix: {type: expression, formula: "-flat^2 + 2 * cos(bend) / max(near, 1e0)"}
stages: [{name: a, steps: 1, timestep: 1 fs}]
"""


def switched(distances, radius, exponent, cutoff):
    value, end = (1 / (1 + (r / radius) ** exponent) for r in (distances, cutoff))
    return ((value - end) / (1 - end))[(distances > 0) & (distances < cutoff)].sum()


def test_variables_have_their_values_for_a_droplet_across_the_boundary(mdsim, device):
    r = droplet(40) + 0.3 * scatter(40, 1)
    r -= r.mean(axis=0)
    reference = r[:, [1, 2, 0]] + scatter(40, 2)
    write_xyz(mdsim.folder, reference % 50, 50)
    (mdsim.folder / "atoms.xyz").rename(mdsim.folder / "reference.xyz")
    write_xyz(mdsim.folder, r % 50, 50)
    mdsim.call("run", XYZ_DECK + VARIABLES, "--device", device)

    u, v = r[0] - r[1], r[2] - r[1]
    cosine = u @ v / np.linalg.norm(u) / np.linalg.norm(v)
    distances = np.linalg.norm(r[:, None] - r, axis=2)
    flat = np.linalg.norm((r[5] - r[:2].mean(axis=0))[:2])
    near = switched(distances[:3], 4, 6, 12)
    overlap = np.linalg.svd(reference.T @ r, compute_uv=False).sum()
    expected = {
        "flat": flat,
        "bend": np.degrees(np.arccos(cosine)),
        "along": (r[4] - r[3]) @ [0.6, 0, 0.8],
        "size": np.sqrt((r**2).sum() / 40),
        "shape": np.sqrt(((r**2).sum() + (reference**2).sum() - 2 * overlap) / 40),
        "near": near,
        "inner": switched(distances, 4, 8, 6) / 2,
        "mix": -(flat**2) + 2 * cosine / near,
    }
    log = mdsim.log()
    assert {name: log[name][0] for name in expected} == pytest.approx(expected, rel=1e-5)


def test_a_moving_restraint_does_the_work_that_the_energy_gains(mdsim, device):
    pull = (
        "{variable: phi, k: 500 kJ/mol/rad^2, target: 0 deg, final_target: 400 deg, relative: on}"
    )
    sets = ["stages.a.thermostat=null", "stages.a.timestep=0.25 fs", "stages.a.steps=4000"]
    sets += [f"stages.a.collective_restraints=[{pull}]", "output.log.every=200 steps"]
    mdsim.call("run", ALANINE, "--device", device, sets=sets)
    log = mdsim.log()
    np.testing.assert_allclose(log["phi.target"], log["phi"][0] + 0.1 * log["step"], atol=1e-6)
    assert log["phi.work"][-1] > 30
    gained = log["total_energy"] - log["total_energy"][0]
    np.testing.assert_allclose(gained, log["phi.work"], atol=0.5)
    longer = mdsim.call("run", ALANINE, sets=[*sets, "stages.a.steps=5000"], status=2)
    assert "'final_target' ramps" in longer.stderr


def test_walls_act_on_one_side_and_a_force_on_all(mdsim, device):
    restraints = [
        "{variable: ends, k: 900 kJ/mol/nm^2, target: 0.7 nm, wall: upper}",
        "{variable: ends, k: 700 kJ/mol/nm^2, target: 0.68 nm, wall: lower}",
        "{variable: ends, force: 20 kJ/mol/nm}",
    ]
    sets = [f"stages.a.collective_restraints=[{', '.join(restraints)}]", "stages.a.steps=1000"]
    mdsim.call("run", ALANINE, "--device", device, sets=sets)
    log = mdsim.log()
    above, below = np.maximum(log["ends"] - 0.7, 0), np.maximum(0.68 - log["ends"], 0)
    assert above.any()
    assert below.any()
    expected = 450 * above**2 + 350 * below**2 - 20 * log["ends"]
    np.testing.assert_allclose(log["restraint"], expected, rtol=1e-9)


def variable(keys):
    return f"variables.new={keys}"


def formula(text):
    return variable(f"{{type: expression, formula: '{text}'}}")


def restraint(keys):
    return f"stages.a.collective_restraints=[{{{keys}}}]"


@pytest.mark.parametrize(
    ("override", "message"),
    [
        (variable("{type: angle, groups: [index 0, index 1]}"), "'angle' takes 3, not 2"),
        (variable("{type: rmsd, groups: index 0}"), "selects only one atom"),
        (variable("{type: position, groups: all}"), "needs 'axis' or 'direction'"),
        (variable("{type: position, groups: all, direction: [0, 0, 0]}"), "is zero"),
        (variable("{type: coordination, groups: all, radius: 1 nm, exponent: 5}"), "must be even"),
        ("variables.bond={type: gyration, groups: all}", "has a column of this name"),
        ("variables.a-b={type: gyration, groups: all}", "letters, digits and '_'"),
        (formula("end + 1"), "did you mean 'ends'"),
        (formula("new"), "'new' is not a variable above this one"),
        (formula("2 * (phi"), "expected ')' at the end"),
        (formula("2 phi"), "expected an operator at 'phi'"),
        (formula("sine(phi)"), "not one of the functions"),
        (formula("(" * 100 + "1" + ")" * 100), "nested too deeply"),
        (restraint("variable: psi, force: 1 kJ/mol"), "there is no variable 'psi'"),
        (restraint("variable: phi, k: 1 kJ/mol/nm^2, target: 0 deg"), "'kJ/mol/rad^2'"),
        (restraint("variable: ends, k: 1 kJ/mol/nm^2, target: -1 nm"), "target is negative"),
        (restraint("variable: ends, force: 1 kJ/mol/nm, wall: upper"), "does not go with 'force'"),
    ],
)
def test_a_mistake_is_named(mdsim, override, message):
    assert message in mdsim.call("check", ALANINE, sets=[override], status=2).stderr
