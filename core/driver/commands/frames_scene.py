"""The scene of an application's frames. It follows viewing.py in a view.py."""

import numpy as np
from paraview import simple
from vtkmodules.util.numpy_support import vtk_to_numpy

from viewing import (
    Options,
    array_names,
    colour_by,
    main,
    make_parser,
    open_frames,
    show_balls,
    show_plane,
)


def scene(options: Options) -> None:
    """The middle of a grid, or else the particles."""
    reader, data = open_frames(options, "frames")
    if data.IsA("vtkImageData"):
        name = options.colour or array_names(data.GetCellData())[0]
        thinnest = 2 - int(np.argmin(data.GetDimensions()[::-1]))
        return show_plane(simple.CellDatatoPointData(Input=reader), data, thinnest, name)
    places = vtk_to_numpy(data.GetPoints().GetData())
    # A few that have flown far away must not shrink the rest to a dot.
    middle = np.median(places, axis=0)
    reach = float(np.quantile(np.abs(places - middle).max(axis=1), 0.9)) or 1.0
    balls = show_balls(reader, len(places), 0.12 * reach / len(places) ** (1 / 3), (0.2, 0.45, 0.8))
    options.bounds = np.transpose([middle - reach, middle + reach]).ravel().tolist()
    if names := [options.colour] if options.colour else array_names(data.GetPointData()):
        colour_by(balls, data, names[0])


main(scene, make_parser())
