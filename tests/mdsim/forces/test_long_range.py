"""Lennard-Jones PME, the slab correction and 12-6-4 ions, from decks."""

import json

import numpy as np
import pytest

from program import MELT, amber

WATER = amber("triclinic")
STEPS = "stages: [{name: a, steps: 10, timestep: 1 fs}]\n"


def sheets(tmp_path, heights, box_height, periodic=True):
    """Two square lattices of opposite charges, with a spacing of 0.5, in reduced units."""
    rows = [
        f"{kind} {x / 2} {y / 2} {z}"
        for kind, z in zip("AB", heights, strict=True)
        for x in range(6)
        for y in range(6)
    ]
    header = f'Lattice="3 0 0 0 3 0 0 0 {box_height}" Properties=species:S:1:pos:R:3'
    (tmp_path / "sheets.xyz").write_text("\n".join([str(len(rows)), header, *rows, ""]))
    system = {
        "topology": "sheets.xyz",
        "periodic": [True, True, periodic],
        "types": {"A": {"mass": 1, "charge": 1}, "B": {"mass": 1, "charge": -1}},
    }
    forces = {"pair": [{"type": "none"}], "cutoff": 1.4, "electrostatics": {"tolerance": 1e-6}}
    return {"units": "lj", "system": system, "forces": forces}


@pytest.mark.parametrize(
    ("heights", "box_height", "periodic"),
    [((1, 3), 12, True), ((11, 1), 12, True), ((0.5, 2.5), 3, False)],
    ids=["in vacuum", "cut by the box", "open"],
)
def test_the_plates_of_a_capacitor_attract_as_gauss_says(
    mdsim, tmp_path, device, heights, box_height, periodic
):
    deck = sheets(tmp_path, heights, box_height, periodic)
    sets = ["forces.slab_correction=true"] if periodic else []
    options = ("--forces", "f.txt", "--precision", "double", "--device", device)
    mdsim.call("energy", json.dumps(deck), *options, sets=sets)
    pull = np.loadtxt(tmp_path / "f.txt")[:, 2]
    assert pull == pytest.approx(np.repeat([1, -1], 36) * 2 * np.pi * 4, rel=1e-5)


def test_a_slab_needs_vacuum_that_stays_open(mdsim, tmp_path):
    bulk = mdsim.call("check", WATER + STEPS, sets=["forces.slab_correction=true"], status=2)
    assert "needs a layer of vacuum" in bulk.stderr
    stage = {"name": "a", "steps": 1, "timestep": 0.001, "barostat": {"pressure": 1}}
    stage["thermostat"] = {"type": "langevin", "temperature": 1}
    deck = json.dumps(sheets(tmp_path, (1, 3), 12) | {"stages": [stage]})
    pressed = mdsim.call("check", deck, sets=["forces.slab_correction=true"], status=2)
    assert "would close the vacuum" in pressed.stderr


def test_a_two_dimensional_system_gets_no_pme(mdsim, tmp_path):
    deck = sheets(tmp_path, (1, 1), 3, periodic=False)
    refusal = mdsim.call("energy", json.dumps(deck), sets=["system.dimensions=2"], status=2).stderr
    assert "dimensions: does not go with PME" in refusal


def test_with_lj_pme_the_cutoff_hardly_changes_a_liquid(mdsim, device):
    def mean_pressure(cutoff, *sets):
        deck = MELT.replace("cutoff: 2.5", f"cutoff: {cutoff}").replace("steps: 400", "steps: 60")
        sets = ["forces.lj_modifier=none", *sets]
        mdsim.call("run", deck, "--device", device, "--overwrite", sets=sets)
        return mdsim.log()["pressure"].mean()

    far = mean_pressure(4, "forces.lj_pme=true")
    assert mean_pressure(2.5, "forces.lj_pme=true") == pytest.approx(far, abs=0.005)
    assert mean_pressure(2.5, "forces.dispersion_correction=false") > far + 0.5


@pytest.mark.parametrize(
    ("deck", "sets", "message"),
    [
        (WATER, ["forces.lj_modifier=switch", "forces.switch_from=0.7 nm"], "'shift' or 'none'"),
        (MELT, ["system.periodic=[true, true, false]"], "needs all axes to be periodic"),
        (
            MELT,
            ["stages.melt.pair_scale=[0, 1]", "forces.dispersion_correction=false"],
            "go with neither 'lj_pme'",
        ),
        (MELT, ["output.trajectory={every: 1, per_atom: [stress]}"], "neither 'lj_pme'"),
    ],
    ids=["switch", "open axis", "pair_scale", "stress"],
)
def test_lj_pme_is_refused_where_it_would_be_wrong(mdsim, deck, sets, message):
    assert message in mdsim.call("check", deck, sets=["forces.lj_pme=true", *sets], status=2).stderr
