"""Extended XYZ files, as ASE, GPUMD and OVITO mean them."""

import numpy as np
import pytest

from small_data import data_text

DECK = """\
units: metal
seed: 1
system: {topology: a.xyz}
forces:
  cutoff: 6 A
  pair: [{type: lennard-jones, epsilon: 0.01 eV, sigma: 3.4 A}]
stages: [{name: a, steps: 10, timestep: 1 fs, remove_com_motion: false}]
"""
FREE = "forces.pair=[{type: none}]"
CUBE = 'Lattice="14 0 0 0 14 0 0 0 14"'
PLACES = np.array([[1, 1, 1], [4.8, 1, 1.2], [1, 4.9, 1], [12, 4, 2.0]])
SPEEDS = np.array([[2, 0, 1], [-2, 1, 0], [0, -1, 2], [0, 0, -3]]) * 1e-3  # In A/fs.
ARGON = 39.948


def write(mdsim, columns="", values=((),) * 4, cell=CUBE, places=PLACES):
    rows = [" ".join(map(str, ["Ar", *r, *more])) for r, more in zip(places, values, strict=True)]
    heading = f"{cell} Properties=species:S:1:pos:R:3{columns}"
    (mdsim.folder / "a.xyz").write_text("\n".join(["4", heading, *rows, ""]))


def run(mdsim, *sets, columns=(1, 2, 3)):
    mdsim.call("run", DECK, "--precision", "double", "--overwrite", sets=sets)
    return np.loadtxt(mdsim.folder / "out/final.xyz", skiprows=2, usecols=columns)


def energy(mdsim, *sets):
    return mdsim.json("energy", DECK, "--precision", "double", sets=sets)


def refusal(mdsim, *sets):
    return mdsim.call("check", DECK, sets=sets, status=2).stderr


@pytest.mark.parametrize(
    ("column", "factor", "sets"),
    [
        ("velo", 1, []),
        ("vel", 1, []),
        ("velocities", 1000, []),
        ("velo", 1000, ["system.velocity_unit=A/ps"]),
        ("velocities", 1, ["system.velocity_unit=A/fs"]),
        ("momenta", ARGON * 10.180506, []),  # ASE's unit of time, in fs.
    ],
)
def test_velocities_are_read_in_their_columns_unit(mdsim, column, factor, sets):
    write(mdsim, f":{column}:R:3", SPEEDS * factor)
    np.testing.assert_allclose(run(mdsim, FREE, *sets) - PLACES, 10 * SPEEDS, atol=1e-5)


def test_velocities_that_fit_only_another_unit_are_refused(mdsim):
    write(mdsim, ":velo:R:3", SPEEDS * 1000)
    said = refusal(mdsim)
    assert "a.xyz:2: in A/fs" in said
    assert "add 'velocity_unit: A/ps' to 'system'" in said


def test_written_velocities_are_in_the_usual_unit_and_are_read_again(mdsim):
    write(mdsim, ":velo:R:3", SPEEDS)
    frames = "output.trajectory={every: 10 steps, format: xyz, velocities: true}"
    np.testing.assert_allclose(run(mdsim, FREE, frames, columns=(4, 5, 6)), SPEEDS, atol=1e-12)
    last = (mdsim.folder / "out/trajectory.xyz").read_text().splitlines()[-4:]
    np.testing.assert_allclose(np.loadtxt(last, usecols=(4, 5, 6)), SPEEDS, atol=1e-9)
    (mdsim.folder / "a.xyz").write_text((mdsim.folder / "out/final.xyz").read_text())
    np.testing.assert_allclose(run(mdsim, FREE) - PLACES, 20 * SPEEDS, atol=1e-9)


@pytest.mark.parametrize(
    "columns", [":initial_charges:R:1", ":charge:R:1", ":charges:R:1", ":initial_charges:R:1:q:R:1"]
)
def test_charges_are_read(mdsim, columns):
    charges = np.array([0.5, -0.5, 0.25, -0.25])
    write(mdsim, columns, [[0] * (columns.count("R") - 1) + [q] for q in charges], cell="")
    first, second = np.triu_indices(4, 1)
    r = np.linalg.norm(PLACES[first] - PLACES[second], axis=1)
    found = energy(mdsim, FREE, "forces.cutoff=null")["energy"]["coulomb"]
    assert found == pytest.approx(14.3996455 * (charges[first] * charges[second] / r).sum())


@pytest.mark.parametrize("size", [1, 3])
def test_move_mask_holds_atoms_and_is_written_again(mdsim, size):
    write(mdsim, f":move_mask:L:{size}", [[flag] * size for flag in "FTFT"])
    warm = "stages.a.velocities={temperature: 300 K}"
    moves = np.linalg.norm(run(mdsim, warm) - PLACES, axis=1)
    assert list(moves > 1e-7) == [False, True, False, True]
    rows = (mdsim.folder / "out/final.xyz").read_text().splitlines()[2:]
    assert [row[-1] for row in rows] == list("FTFT")


def test_an_atom_that_is_fixed_along_one_axis_is_refused(mdsim):
    write(mdsim, ":move_mask:L:3", ["TTT", "TTF", "TTT", "TTT"])
    assert "a.xyz:4: 'move_mask' fixes this atom along some axes only" in refusal(mdsim)


@pytest.mark.parametrize("pbc", ["TTF", "FTT", "TFT", "TFF", "FFT"])
def test_open_axes_need_no_edge(mdsim, pbc):
    periodic = np.array([flag == "T" for flag in pbc])
    lattice = " ".join(map(str, np.diag(14 * periodic).flat))
    write(mdsim, cell=f'Lattice="{lattice}" pbc="{" ".join(pbc)}"')
    first, second = np.triu_indices(4, 1)
    apart = PLACES[first] - PLACES[second]
    r = np.linalg.norm(apart - 14 * periodic * np.round(apart / 14), axis=1)
    x = (3.4 / r[r < 6]) ** 6
    found = energy(mdsim, "forces.lj_modifier=none")["total"]
    assert found == pytest.approx((0.04 * (x * x - x)).sum(), rel=1e-9)


def test_a_left_handed_cell(mdsim):
    write(mdsim)
    expected = energy(mdsim)["total"]
    write(mdsim, cell='Lattice="0 14 0 14 0 0 0 0 14"')
    assert energy(mdsim)["total"] == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ('Lattice="14 0 0 0 14 0 0 0 0" pbc="T T T"', "edge 3 of the cell is periodic"),
        ('pbc="T T F"', "edge 1 of the cell is periodic"),
        ("# CELL(abcABC): 14 14 14 90 90 90", "i-PI"),
    ],
)
def test_a_cell_that_is_not_read_is_named(mdsim, cell, cause):
    write(mdsim, cell=cell)
    assert cause in refusal(mdsim)


def test_ids_order_the_coordinates_of_a_data_file(mdsim):
    atoms = {"Masses": [[ARGON]], "Atoms": [[1, *place] for place in PLACES]}
    (mdsim.folder / "a.data").write_text(data_text(atoms))
    order = np.array([2, 0, 3, 1])
    write(mdsim, ":id:I:1", order[:, None] + 1, places=PLACES[order])
    found = run(mdsim, FREE, "system={topology: a.data, coordinates: a.xyz}")
    np.testing.assert_allclose(found, PLACES)
