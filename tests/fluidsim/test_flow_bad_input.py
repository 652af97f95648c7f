import re

import numpy as np
import pytest

from flows import CYLINDER, VORTICES

INLET = '"1.2*y*(0.4-y)/0.4^2"'
SPHERE = "sphere: {center: [0.2 m, 0.19 m], radius: 0.05 m}"

# What is replaced in the deck, or else added to it, and a pattern for the message.
MISTAKES = [
    ("[80, 40]", "[80, 50]", r"3:55: domain.cells: .* must be cubes; use \[80, 40\]$"),
    ("0.4 m], cells", "0.403 m], cells", r"3:.* must be cubes; .* move 'max' to \[0.8 m, 0.4 m\]"),
    ("[80, 40]", "[80, 40, 4]", "3:15: domain.min: expected 3 values, as 'domain.cells' has"),
    ("[80, 40]", "[80000, 40000]", r"3:56: domain.cells\[0\]: must be at most 65535"),
    ("0.001 m^2/s", "0.001", "2:39: fluid.viscosity: 0.001 needs a unit of kinematic viscosity"),
    ("0.001 m^2/s", "0.001 Pa s", "2:39: fluid.viscosity: 'Pa s' is not a unit of kinematic"),
    ("0.001 m^2/s", "0.1 mm^2/s", "2:39: fluid.viscosity: the relaxation time .* 'collision: cum"),
    ("mach: 0.1", "mach: 0.9", "1:43: solver.mach: .* can't be stable; lower this"),
    ("mach: 0.1", "relaxation_time: 0.5", "1:54: solver.relaxation_time: must be above 0.5"),
    ("mach: 0.1", "mach: 0.1, timestep: 1 ms", "1:48: solver.timestep: give either this or 'mach'"),
    ("trt", "tr", "1:32: solver.collision: .* did you mean 'trt'"),
    ("  y+: wall\n", "", r"8:7: boundaries.y-: the opposite face is periodic by default"),
    ("y+: wall", "y+: {type: wall, velocity: [0, 1 mm/s]}", "9:.* a wall moves only along itself"),
    ("y+: wall", "y+: wall\n  z-: wall", "10:7: boundaries.z-: a flat domain has no such face"),
    ("y+: wall", "y+: {type: wall, temperature: 300 K}", "9:.* needs a 'temperature' at the"),
    ("1.2*y*", "120*y*", "6:31: boundaries.x-.velocity: reaches 30 m/s, .* 'reference.velocity'"),
    (INLET, '"u*y"', r"6:32: boundaries.x-.velocity\[0\]: .* 'u' is unknown"),
    (INLET, "max(y,1)", "6:32: .* is not an expression: .* needs quotes"),
    (INLET, "y**2", r"6:32: .* is not an expression: .* '\^' for powers"),
    (INLET, '"y = 0.2 ? 1 : 0"', "6:32: .* write '==' to compare"),
    (INLET, '"0,2*y"', "6:32: .* has a comma"),
    (INLET, '"0.1*sqrt(1-t)"', r"6:32: .* has no finite value at .* t = 1.0\d* s"),
    (INLET, "0.3", "6:32: .* needs a unit of velocity"),
    ("[0.2 m, 0.19 m]", "[2 m, 0.19 m]", r"11:5: bodies\[0\]: is outside the domain: .* move it"),
    ("0.05 m}", "2 mm}", "11:5: .* smaller than a cell of 0.01 m; raise 'domain.cells'"),
    ("0.05 m}", "5 m}", "11:5: .* leaves no fluid next to it"),
    (SPHERE, "mesh: lost.stl, mesh_unit: mm", r"11:28: bodies\[0\].mesh: .*lost.stl"),
    (SPHERE, "mesh: lost.stl", r"11:5: bodies\[0\].mesh_unit: missing"),
    ("name: cylinder", "name: a/b", "11:12: .* can't be a name"),
    (
        "",
        "output: {samples: {a: {points: [[0.1 m, 5 m]]}}}",
        "14:41: .* keep y between 0 m and 0.4",
    ),
    ("", "output: {fields: {write: [vortcity]}}", "14:27: .* did you mean 'vorticity'"),
    ("", "output: {fields: {slice: {z: 0 m}}}", "14:30: .* a 2D flow has no z"),
    ("", "output: {views: {../a: {}}}", "14:.* can't be a name"),
    ("", "output: {tracers: {}}", "14:19: output.tracers: there are no 'tracers'"),
    ("", "scalars: {pressure: {diffusivity: 0 m^2/s}}", "14:.* is the name of another quantity"),
    ("", "tracers: {a: {points: [[0.2 m, 0.2 m]]}}", "14:24: .* is in a body"),
]


@pytest.mark.parametrize(("old", "new", "pattern"), MISTAKES, ids=[each[1] for each in MISTAKES])
def test_a_mistake_is_named_and_nothing_is_written(fluidsim, old, new, pattern):
    deck = CYLINDER.replace(old, new) if old else CYLINDER + new
    said = fluidsim.call("run", deck, status=2).stderr
    assert re.search(f"^error: deck.yaml:{pattern}", said, re.MULTILINE), said
    assert [path.name for path in fluidsim.folder.iterdir()] == ["deck.yaml"]


def test_arithmetic_with_no_value_is_refused(fluidsim):
    said = fluidsim.call("check", VORTICES.replace("1/16", "1/0"), status=2).stderr
    assert "deck.yaml:4:20: fluid.viscosity: '1/0'" in said


@pytest.mark.parametrize("precision", ["single", "half"])
def test_a_blow_up_is_explained_and_leaves_finite_files(fluidsim, device, precision):
    changes = [
        "solver={collision: bgk, mach: 0.3}",
        "fluid.viscosity=2 mm^2/s",
        "stages.settle.duration=100 s",
        "scalars.a={diffusivity: 0 m^2/s, initial: x}",
        "tracers.a.count=10",
        "output={log: {every: 50 steps}, fields: {every: 5 steps, write: [q_criterion, a]}}",
        "output.samples.a={every: 1 step, points: [[0.3 m, 0.2 m]]}",
        "output.surfaces.every=5 steps",
        "output.tracers.every=5 steps",
    ]
    options = ["--device", device, "--precision", precision]
    said = fluidsim.call("run", CYLINDER, *options, sets=changes, status=3).stderr
    found = re.search(r"error: .* step (\d+) .* unstable at \[.* m, .* m\].*'domain.cells'", said)
    assert found, said
    assert fluidsim.summary()["status"] == "failed"
    log, samples = fluidsim.log(), fluidsim.samples("a")
    assert len(samples["time"]) == int(found[1])
    del log["stage"]
    arrays = [*log.values(), *samples.values()]
    for name in ("fields", "surfaces", "tracers"):
        frames = fluidsim.frames(f"{name}.vtkhdf")
        assert len(frames) == (int(found[1]) - 1) // 5 + 1
        arrays += [values for each in frames for values in (each.places, *each.arrays.values())]
    assert all(np.isfinite(values).all() for values in arrays)


def test_a_scalar_that_overflows_is_not_written(fluidsim):
    changes = ["scalars.a={diffusivity: 0 m^2/s, source: 1e39*x}", "output.fields.every=100 steps"]
    assert "a is not finite" in fluidsim.call("run", CYLINDER, sets=changes, status=3).stderr
    assert all(np.isfinite(frame["a"]).all() for frame in fluidsim.frames())
