"""What a run measures, against the same measures from its frames."""

import numpy as np
import pytest

from program import CHAINS, MELT, Mdsim

DECK = (
    CHAINS
    + """\
output:
  trajectory: {every: 100 steps, wrap: false}
  rdf:
    {every: 100 steps, max_distance: 3, bins: 30, pairs: {all: [all, all], first: [resid 1, all]}}
  msd: {every: 100 steps, of: molecules}
  gyration: {every: 100 steps}
  final: lammps
"""
)


@pytest.fixture(scope="module")
def melt(tmp_path_factory):
    mdsim = Mdsim(tmp_path_factory.mktemp("melt"))
    mdsim.call("run", DECK)
    return mdsim


def of_last_stage(mdsim, name):
    table = mdsim.log(name=name)
    assert set(table["stage"]) == {"push", "melt"}
    return {column: values[table["stage"] == "melt"] for column, values in table.items()}


def positions(mdsim):
    return mdsim.frames("position/value")[-8:].astype(float)


def test_the_rdf_matches_that_of_the_frames(mdsim, device):
    mdsim.call("run", DECK, "--device", device)
    edge, frames = mdsim.log()["box_x"][0], positions(mdsim)
    offsets = frames[:, :, None] - frames[:, None]
    r = np.linalg.norm(offsets - edge * np.round(offsets / edge), axis=-1)
    rdf = of_last_stage(mdsim, "rdf")
    for name, centres in [("all", 300), ("first", 15)]:
        counts, edges = np.histogram(r[:, :centres][r[:, :centres] > 0], 30, (0, 3))
        ideal = 8 * centres * 299 / edge**3 * 4 / 3 * np.pi * np.diff(edges**3)
        np.testing.assert_allclose(rdf[f"g_{name}"], counts / ideal, atol=5e-3)
        within = counts.cumsum() / (8 * centres)
        np.testing.assert_allclose(rdf[f"coordination_{name}"], within, atol=0.01)


def test_the_msd_of_molecules_matches_that_of_the_frames(melt):
    centres = positions(melt).reshape(8, 20, 15, 3).mean(axis=2)
    centres -= centres.mean(axis=1, keepdims=True)
    expected = [(np.diff(centres[::lag], axis=0) ** 2).sum(axis=2).mean() for lag in (1, 2, 4)]
    np.testing.assert_allclose(of_last_stage(melt, "msd")["msd"], expected, rtol=1e-4)


def test_the_radius_of_gyration_matches_that_of_the_frames(melt):
    chains, found = positions(melt).reshape(8, 20, 15, 3), of_last_stage(melt, "gyration")
    squares = chains.var(axis=2).sum(axis=2).mean(axis=1)
    np.testing.assert_allclose(found["radius_of_gyration"], np.sqrt(squares), rtol=1e-5)
    assert found["mean_radius_of_gyration"][-1] == pytest.approx(np.sqrt(squares.mean()))
    ends = ((chains[:, :, -1] - chains[:, :, 0]) ** 2).sum(axis=2).mean(axis=1)
    np.testing.assert_allclose(found["end_to_end"], np.sqrt(ends), rtol=1e-5)


def test_analyses_survive_resumes(mdsim, melt):
    mdsim.call("run", DECK, sets=["stages.melt=null"])
    mdsim.call("run", DECK, sets=["stages.melt.steps=350"])
    old = (mdsim.folder / "out/checkpoint.h5").read_bytes()
    mdsim.call("run", DECK, sets=["stages.melt.steps=600"])
    (mdsim.folder / "out/checkpoint.h5").write_bytes(old)
    mdsim.call("run", DECK)
    for name in ("rdf.csv", "msd.csv", "gyration.csv", "final.data"):
        assert (mdsim.folder / "out" / name).read_text() == (melt.folder / "out" / name).read_text()


def test_the_final_data_file_has_the_last_energies(mdsim, melt):
    sets = [
        f"system={{topology: {melt.folder}/out/final.data}}",
        "system.lammps={bond_style: fene, bond_coeff: {1: [30, 1.5, 1, 1]}}",
        "forces.bond=null",
        "forces.special_bonds.lj=[0, 1, 1]",
    ]
    found = mdsim.json("energy", DECK, sets=sets)["energy"]
    assert found == pytest.approx({term: melt.log()[term][-1] for term in ("bond", "lj")}, rel=1e-4)


def test_frames_may_be_spaced_logarithmically(mdsim):
    mdsim.call("run", MELT, sets=["output.trajectory={every: 2 steps, per_decade: 2}"])
    assert list(mdsim.frames("position/step")) == [0, 2, 6, 20, 63, 200, 400]
