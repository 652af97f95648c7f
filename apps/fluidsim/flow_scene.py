"""The scene of a flow. It follows viewing.py in a view.py."""

from typing import Any

import numpy as np
from paraview import simple

from viewing import (
    INK,
    Options,
    array_names,
    between,
    colour_by,
    fetch,
    find_files,
    main,
    make_parser,
    open_frames,
    show,
    show_plane,
    values_of,
)

BODY_COLOUR = (0.62, 0.65, 0.70)
OF_THE_FLOW = {"velocity", "pressure", "vorticity", "q_criterion", "solid"}


def on_one_grid(reader: Any, levels: Any) -> Any:
    """Resamples the levels of a refined grid, as finely as a few million cells allow."""
    finest = levels.GetDataSet(levels.GetNumberOfLevels() - 1, 0)
    reach = [0.0] * 6
    levels.GetBounds(reach)
    bounds = np.reshape(reach, (3, 2))
    # In a plane, each level is one of its own cells thick, and all contain the finest.
    is_thin = np.array(finest.GetDimensions()) == 2
    bounds[is_thin] = np.reshape(finest.GetBounds(), (3, 2))[is_thin]
    cells = np.diff(bounds).ravel() / finest.GetSpacing()
    cells /= max(1, (cells.prod() / 8e6) ** (1 / np.sum(~is_thin)))
    image = simple.ResampleToImage(Input=reader, UseInputBounds=0)
    image.SamplingBounds = bounds.ravel().tolist()
    image.SamplingDimensions = [max(round(count), 1) + 1 for count in cells]
    return simple.PointDatatoCellData(Input=image)


def with_gradients(points: Any, names: list[str]) -> Any:
    """Works out what the deck didn't ask for."""
    gradient = simple.Gradient(Input=points, ScalarArray=["POINTS", "velocity"], ComputeGradient=0)
    gradient.ComputeVorticity, gradient.VorticityArrayName = "vorticity" not in names, "vorticity"
    gradient.ComputeQCriterion = "q_criterion" not in names
    gradient.QCriterionArrayName = "q_criterion"
    return gradient


def show_vortices(points: Any, options: Options) -> bool:
    """Surfaces of equal Q. Returns whether there are any."""
    data = fetch(points)
    level = float(np.quantile(values_of(data, "q_criterion"), 1 - options.share))
    if level <= 0:
        return False
    tubes = simple.Contour(Input=points, ContourBy=["POINTS", "q_criterion"], Isosurfaces=[level])
    colour_by(show(tubes, (1, 1, 1)), fetch(tubes), options.colour or "velocity")
    return True


def show_bodies(reader: Any, data: Any, options: Options) -> None:
    """From their surfaces, or else from their cells, in which nothing moves."""
    if min(data.GetDimensions()) > 2 and (surfaces := find_files(options, "surfaces")):
        show(simple.OpenDataFile(str(surfaces[0])), BODY_COLOUR)
    elif 0 < np.mean(~values_of(data, "velocity").any(axis=1)) < 0.5:
        speed = simple.Calculator(Input=reader, AttributeType="Cell Data", ResultArrayName="speed")
        speed.Function = "mag(velocity)"
        show(between(speed, ["CELLS", "speed"], 0, 0), BODY_COLOUR)


def scene(options: Options) -> None:
    """A plane, coloured by what the flow carries, or else vortices."""
    reader, data = open_frames(options, "fields", "views/*")
    if data.IsA("vtkOverlappingAMR"):
        reader = on_one_grid(reader, data)
        data = fetch(reader)
    names = [name for name in array_names(data.GetCellData()) if not name.startswith("vtk")]
    points = simple.CellDatatoPointData(Input=reader)
    sizes = data.GetDimensions()
    is_plane = min(sizes) == 2 or options.slice
    if options.colour == "vorticity" or not (is_plane or "q_criterion" in names):
        points = with_gradients(points, names)
    if is_plane or not show_vortices(points, options):
        carried = [name for name in names if name not in OF_THE_FLOW and "mean_" not in name]
        own = "vorticity" if "vorticity" in names else "velocity"
        axis = "xyz".index(options.slice) if options.slice else 2 - int(np.argmin(sizes[::-1]))
        show_plane(points, data, axis, options.colour or [*carried, own][0])
    elif options.box:
        show(simple.Outline(Input=reader), INK, Ambient=1, Diffuse=0)
    show_bodies(reader, data, options)
    if options.tracers and (tracers := find_files(options, "tracers")):
        show(simple.OpenDataFile(str(tracers[0])), INK, PointSize=2)


parser = make_parser()
parser.add_argument("--slice", choices=["x", "y", "z"], help="show the middle across this axis")
parser.add_argument("--share", type=float, default=0.03, help="of the cells that lie in vortices")
parser.add_argument("--no-box", dest="box", action="store_false", help="leave out its edges")
parser.add_argument("--no-tracers", dest="tracers", action="store_false")
main(scene, parser)
