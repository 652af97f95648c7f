"""The scene of a trajectory. It follows viewing.py in a view.py."""

import itertools
from typing import Any

import numpy as np
from paraview import simple
from vtkmodules.util.numpy_support import vtk_to_numpy

from viewing import (
    INK,
    Options,
    Values,
    between,
    colour_by,
    main,
    make_parser,
    open_frames,
    show,
    show_balls,
    values_of,
)

WATER_NAMES = {"WAT", "HOH", "SOL", "TIP3"}
ELEMENT_COLOURS = {
    1: (0.95, 0.95, 0.95),
    6: (0.42, 0.46, 0.50),
    7: (0.20, 0.40, 0.92),
    8: (0.92, 0.20, 0.17),
    11: (0.62, 0.40, 0.85),
    15: (1.00, 0.55, 0.10),
    16: (0.98, 0.82, 0.15),
    17: (0.25, 0.78, 0.35),
    28: (0.68, 0.74, 0.72),
    29: (0.80, 0.48, 0.24),
}
OTHER_COLOURS = [(0.16, 0.47, 0.84), (0.92, 0.41, 0.2), (0.11, 0.69, 0.48), (0.91, 0.48, 0.64)]


def atom_spacing(data: Any) -> float:
    """A typical bond length, or else distance between atoms. It sets the scale in any units."""
    points = vtk_to_numpy(data.GetPoints().GetData())
    if data.GetNumberOfLines() == 0:
        some = points[:: 1 + len(points) // 20]
        distances = [np.linalg.norm(points - point, axis=1) for point in some]
        return float(np.median([np.sort(each)[:2][-1] for each in distances])) or 1.0
    ends = points[vtk_to_numpy(data.GetLines().GetConnectivityArray()).reshape(-1, 2)]
    return float(np.median(np.linalg.norm(ends[:, 0] - ends[:, 1], axis=1)))


def show_atoms(atoms: Any, data: Any, chosen: Values, colour: str | None) -> None:
    """Balls and sticks, by element or else by type."""
    spacing, count = atom_spacing(data), int(chosen.sum())
    label = "element" if values_of(data, "element")[chosen].any() else "type"
    for index, kind in enumerate(np.unique(values_of(data, label)[chosen]).tolist()):
        element = kind if label == "element" else 0
        radius = spacing * (0.3 if element == 1 else 0.52)
        own = ELEMENT_COLOURS.get(element, OTHER_COLOURS[index % len(OTHER_COLOURS)])
        balls = show_balls(between(atoms, ["POINTS", label], kind, kind), count, radius, own)
        if colour:
            colour_by(balls, data, colour)
    if data.GetNumberOfLines() > 0:
        show(simple.Tube(Input=atoms, Radius=0.2 * spacing, NumberofSides=10), (0.7, 0.72, 0.75))


def show_box(edges: Values) -> None:
    """That of the frame which is shown first."""
    for corner, axis in itertools.product(itertools.product((0, 1), repeat=3), range(3)):
        if corner[axis] == 0:
            start = np.array(corner) @ edges
            line = simple.Line(Point1=start.tolist(), Point2=(start + edges[axis]).tolist())
            show(line, INK, LineWidth=1.5, Ambient=1, Diffuse=0)


def scene(options: Options) -> None:
    """Water is faint, unless there is nothing else."""
    reader, data = open_frames(options, "trajectory")
    names = data.GetFieldData().GetAbstractArray("residue_names")
    count = names.GetNumberOfValues() if names else 0
    waters = [index for index in range(count) if names.GetValue(index) in WATER_NAMES]
    in_solute = ~np.isin(values_of(data, "residue_name_index"), waters)
    if in_solute.all() or not in_solute.any():
        show_atoms(reader, data, np.ones_like(in_solute), options.colour)
    else:
        test = " + ".join(f"(residue_name_index == {index})" for index in waters)
        marked = simple.Calculator(Input=reader, ResultArrayName="water", Function=test)
        show_atoms(between(marked, ["POINTS", "water"], 0, 0), data, in_solute, options.colour)
        water = between(marked, ["POINTS", "water"], 1, 1)
        show(water, (0.35, 0.62, 0.88), Opacity=0.16, LineWidth=2, PointSize=1)
    if options.box and (box := data.GetFieldData().GetArray("box")):
        show_box(vtk_to_numpy(box).reshape(3, 3))


parser = make_parser()
parser.add_argument("--no-box", dest="box", action="store_false", help="leave out its edges")
main(scene, parser)
