"""Refined grids, from the deck to the files."""

import json
import random
import re
import shutil
import subprocess
import time

import h5py
import numpy as np
import pytest
from vtkmodules.util.numpy_support import vtk_to_numpy

from flows import CYLINDER, SMOKE, VORTICES, frame_of
from vtk_files import vtk_series

AROUND = "refine={around: cylinder, cell_size: 5 mm}"
# A shear flow that is linear in space, in a domain of 24 x 20 x 16 cells.
SHEAR = """\
units: none
fluid: {viscosity: 0.1}
domain: {min: [0, 0, 0], max: [24, 20, 16], cell_size: 1}
reference: {velocity: 1}
boundaries: {y-: wall, y+: {type: wall, velocity: [1, 0, 0]}}
initial: {velocity: [y/20, 0, 0]}
refine:
  - {box: {min: [10, 9, 6], max: [12, 11, 8]}, cell_size: 0.25}
stages:
  - {name: shear, steps: 2}
output:
  fields: {every: 1 step, write: [vorticity, mean_velocity]}
  views:
    middle: {slice: {z: 7.1}}
    corner: {region: {min: [11, 10, 7], max: [20, 20, 16]}}
    sparse: {stride: 2}
  samples: {line: {line: {from: [11, 0.2, 7], to: [11, 19.8, 7]}, write: [vorticity]}}
"""


def visible_cells(data):
    """The centre, the edge and the arrays of each cell that ParaView shows."""
    assert data.IsA("vtkOverlappingAMR") and data.CheckValidity()
    parts = []
    for level in range(data.GetNumberOfLevels()):
        for index in range(data.GetNumberOfBlocks(level)):
            image = data.GetDataSetAsImageData(level, index)
            frame = frame_of(0, image)
            shown = vtk_to_numpy(image.GetCellGhostArray()) == 0
            edges = np.full(len(shown), image.GetSpacing()[0])
            arrays = frame.arrays | {"centre": frame.places, "edge": edges}
            parts.append({name: values[shown] for name, values in arrays.items()})
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def test_paraview_sees_each_place_once_with_its_finest_cells(fluidsim, device):
    fluidsim.call("run", SHEAR, "--device", device)
    for name, dimensions, size in [
        ("fields", 3, 24 * 20 * 16),
        ("views/middle", 2, 24 * 20),
        ("views/corner", 3, 9 * 10 * 9),
    ]:
        series = vtk_series(fluidsim.folder / f"out/{name}.vtkhdf")
        frames = [visible_cells(data) for _, data in series]
        assert len(frames) == (3 if name == "fields" else 1)
        for cells in frames:
            assert set(cells["edge"]) == {1, 0.5, 0.25}
            assert (cells["edge"] ** dimensions).sum() == size
            assert cells["velocity"][:, 0] == pytest.approx(cells["centre"][:, 1] / 20, abs=2e-3)
    (sparse,) = fluidsim.frames("views/sparse.vtkhdf")
    assert sparse["velocity"][:, 0] == pytest.approx(sparse.places[:, 1] / 20, abs=2e-3)
    line = fluidsim.samples("line")
    assert line["velocity_x"] == pytest.approx(line["y"] / 20, abs=2e-3)
    assert line["vorticity_z"] == pytest.approx(-0.05, rel=0.05)
    log = fluidsim.log()
    assert log["mass"] == pytest.approx(24 * 20 * 16, rel=1e-7)
    assert log["dissipation"] == pytest.approx(0.1 * 0.05**2, rel=0.01)


def test_check_lays_the_levels_and_rounds_the_cell_size_down(fluidsim):
    report = fluidsim.json("check", CYLINDER, sets=["refine={around: cylinder, cell_size: 3 mm}"])
    blocks = list(report["blocks"].values())
    assert [block["cell_size"] for block in blocks] == [0.01, 0.005, 0.0025]
    assert blocks[2]["reaches"] == "from [0.12 m, 0.11 m] to [0.28 m, 0.27 m]"
    assert sum(block["cells"] * block["cell_size"] ** 2 for block in blocks) == pytest.approx(0.32)
    assert report["updates_per_step"] == sum(b["cells"] << k for k, b in enumerate(blocks))
    assert report["bodies"]["cylinder"]["cells_across"] == pytest.approx(40)
    assert any("is rounded down to 0.0025 m" in warning for warning in report["warnings"])


@pytest.mark.parametrize(
    ("boxes", "expected"),
    [
        ([([5, 5, 5], [7, 7, 7]), ([11, 5, 5], [13, 7, 7])], None),
        ([([5, 5, 5], [7, 7, 7]), ([10, 8, 5], [13, 9, 7])], [([5, 5, 5], [13, 9, 7])]),
        ([([5, 3, 5], [7.2, 7, 7])], [([5, 0, 5], [8, 7, 7])]),
        ([([3, 5, 5], [7, 7, 7])], [([0, 5, 5], [24, 7, 7])]),
    ],
    ids=["apart", "joined", "near a wall", "near a periodic face"],
)
def test_blocks_keep_their_distance(fluidsim, boxes, expected):
    refine = [{"box": {"min": low, "max": high}, "cell_size": 0.5} for low, high in boxes]
    blocks = fluidsim.json("check", SHEAR, sets=[f"refine={json.dumps(refine)}"])["blocks"]
    found = [block["reaches"] for block in blocks.values()][1:]
    assert found == [f"from {low} to {high}" for low, high in expected or boxes]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("refine={around: cylindr, cell_size: 5 mm}", "no body is called .* mean 'cylinder'"),
        ("refine={box: {min: [1 m, 0 m], max: [2 m, 1 m]}, cell_size: 5 mm}", "outside the domain"),
        ("refine={around: cylinder, cell_size: 1 cm}", "no finer than .* give 0.005 m or less"),
        ("refine={around: cylinder, cell_size: 5 um}", "more than 256 times finer"),
        ("refine={cell_size: 5 mm}", "'around'"),
        ("output.fields.format=vtk-xml", "can't hold the levels of a refined grid"),
        ("scalars.a.diffusivity=0.01 m^2/s", "'a' diffuses too far .* leave out 'solver.mach'"),
        ("domain={min: [0 m, 0 m], max: [0.8 m, 0.4 m], cell_size: 32 mm}", "12.5 cells along y"),
    ],
)
def test_a_mistake_is_named(fluidsim, change, message):
    said = fluidsim.call("check", CYLINDER, sets=[AROUND, change], status=2).stderr
    assert re.search(message, said), said


def test_the_spectral_solver_refuses_it(fluidsim):
    sets = ["solver.type=spectral", "refine={box: {min: [1,1,1], max: [2,2,2]}, cell_size: 0.1}"]
    assert "refine" in fluidsim.call("check", VORTICES, sets=sets, status=2).stderr


def test_levels_that_need_too_much_memory_are_refused_with_a_cell_that_fits(fluidsim):
    whole = "refine.0.box={min: [0, 0, 0], max: [24, 20, 16]}"
    sets = [whole, "refine.0.cell_size=1/256", "output={}"]
    said = fluidsim.call("check", SHEAR, sets=sets, status=2).stderr
    found = re.search(r"needs [\d.]+ GB, .* the finest cell that fits is ([\d.]+)", said)
    assert found, said
    fluidsim.call("check", SHEAR, sets=[*sets, f"refine.0.cell_size={found[1]}"])
    halved = f"refine.0.cell_size={float(found[1]) / 2}"
    fluidsim.call("check", SHEAR, sets=[*sets, halved], status=2)


def test_a_body_across_levels_floats_as_on_one_grid(fluidsim):
    sets = [
        "boundaries={x-: wall, x+: wall, y-: wall, y+: wall}",
        "fluid.acceleration=[0 m/s^2, -10 m/s^2]",
        "refine={box: {min: [0.2 m, 0.1 m], max: [0.3 m, 0.3 m]}, cell_size: 2.5 mm}",
        "stages.0.steps=2",
    ]
    fluidsim.call("run", CYLINDER, sets=sets)
    assert fluidsim.log()["cylinder.force_y"] == pytest.approx(10 * np.pi * 0.05**2, rel=0.01)


def all_results(fluidsim):
    found = {"log": fluidsim.log(), "wake": fluidsim.samples("wake")}
    for name in ("fields", "surfaces", "tracers"):
        with h5py.File(fluidsim.folder / f"out/{name}.vtkhdf") as file:
            keys = []
            file["frames"].visit(keys.append)
            found[name] = {key: file["frames"][key][...] for key in keys if key.endswith("value")}
    return found


def test_a_run_that_is_killed_at_random_gives_the_same_bits(fluidsim, device):
    box = "{min: [0.19 m, 0 m], max: [0.3 m, 0.2 m]}"
    sets = [f"refine={{box: {box}, cell_size: 5 mm}}", "stages.settle.steps=500"]
    options = ["--device", device, "--reproducible", "--quiet"]
    fluidsim.call("run", SMOKE, *options, sets=sets)
    whole = all_results(fluidsim)
    shutil.rmtree(fluidsim.folder / "out")

    log = fluidsim.folder / "out/log.csv"
    for rows in sorted(random.sample(range(6, 26), 2)):
        command = fluidsim.command("run", SMOKE, *options, sets=sets)
        with subprocess.Popen(command, cwd=fluidsim.folder) as process:
            while process.poll() is None and not (
                log.exists() and log.read_text().count("\n") > rows
            ):
                time.sleep(0.002)
            process.kill()
    fluidsim.call("run", SMOKE, *options, sets=sets)
    np.testing.assert_equal(all_results(fluidsim), whole)


def test_another_run_starts_from_the_finest_cells(fluidsim):
    line = "{from: [0.26 m, 0.12 m], to: [0.26 m, 0.28 m]}"
    wake = f"output.samples.wake={{line: {line}, every: 400 steps}}"
    sets = [AROUND, wake, "stages.0.steps=400", "solver.smooth_start=0.5 s"]
    fluidsim.call("run", CYLINDER, "--out", "first", sets=sets)
    start = f"start_from={json.dumps(str(fluidsim.folder / 'first/checkpoint.h5'))}"
    fluidsim.call("run", CYLINDER, sets=["domain.cells=[160, 80]", wake, start, "stages.0.steps=1"])
    before, after = fluidsim.samples("wake", "first"), fluidsim.samples("wake")
    assert before["velocity_x"].max() > 0.1
    assert after["velocity_x"][:101] == pytest.approx(before["velocity_x"][-101:], abs=1e-6)
