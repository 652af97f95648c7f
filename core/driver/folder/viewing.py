"""Shows the results in this folder in ParaView, or saves a picture or a film of them.

    paraview --script view.py
    pvpython view.py picture.png
    pvpython view.py film.ogv --size 1280 720

Change it as you like: Roil writes it only where there is none.
"""

import argparse
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from paraview import servermanager, simple
from vtkmodules.util.numpy_support import vtk_to_numpy

Colour = tuple[float, float, float]
Options = argparse.Namespace
Values = NDArray[Any]

INK = (0.2, 0.22, 0.25)
RISING = [
    (0.1, 0.13, 0.45),
    (0.13, 0.45, 0.75),
    (0.4, 0.78, 0.72),
    (0.98, 0.86, 0.35),
    (0.85, 0.25, 0.1),
]
SIGNED = [
    (0.1, 0.25, 0.6),
    (0.45, 0.67, 0.88),
    (0.96, 0.96, 0.96),
    (0.96, 0.6, 0.45),
    (0.68, 0.1, 0.12),
]


def find_files(options: Options, *patterns: str) -> list[Path]:
    """In the folder, or else in its first member or replica that has any."""
    for folder in [options.folder, *sorted(options.folder.glob("*/"))]:
        names = [name + ending for name in patterns for ending in (".vtkhdf", ".pvd")]
        if found := [path for name in names for path in sorted(folder.glob(name))]:
            return found
    return []


def open_frames(options: Options, *patterns: str) -> tuple[Any, Any]:
    """A reader for the first such file, and the data of the frame to show."""
    paths = [options.file] if options.file else find_files(options, *patterns)
    if not paths or not paths[0].exists():
        raise SystemExit(
            f"{options.folder} has no frames; add '{patterns[0]}' to a deck's 'output'"
        )
    if paths[0].suffix == ".vtkhdf" and servermanager.vtkSMProxyManager.GetVersionMajor() < 6:
        raise SystemExit(f"{paths[0]} needs ParaView 6; for this one, write 'format: vtk-xml'")
    reader = simple.OpenDataFile(str(paths[0]))
    stored = reader.TimestepValues
    times = [stored] if isinstance(stored, float) else list(stored or [0.0])
    if not -len(times) <= options.frame < len(times):
        raise SystemExit(f"{paths[0]} has {len(times)} frames")
    animation = simple.GetAnimationScene()
    animation.UpdateAnimationUsingDataTimeSteps()
    animation.AnimationTime = simple.GetActiveView().ViewTime = times[options.frame]
    return reader, fetch(reader)


def fetch(source: Any) -> Any:
    source.UpdatePipeline(simple.GetActiveView().ViewTime)
    return servermanager.Fetch(source)


def array_names(arrays: Any) -> list[str]:
    return [arrays.GetArrayName(index) for index in range(arrays.GetNumberOfArrays())]


def values_of(data: Any, name: str) -> Values:
    """On points or on cells."""
    for arrays in (data.GetPointData(), data.GetCellData()):
        if arrays.HasArray(name):
            return np.asarray(vtk_to_numpy(arrays.GetArray(name)))
    names = array_names(data.GetPointData()) + array_names(data.GetCellData())
    raise SystemExit(f"the frames have no '{name}', but {', '.join(names)}")


def between(source: Any, array: Sequence[str], lowest: float, highest: float) -> Any:
    limits = {"LowerThreshold": lowest, "UpperThreshold": highest}
    return simple.ExtractSurface(Input=simple.Threshold(Input=source, Scalars=array, **limits))


def show(source: Any, colour: Colour, **properties: Any) -> Any:
    look = {"DiffuseColor": colour, "AmbientColor": colour, "Ambient": 0.2} | properties
    return simple.Show(source, ColorArrayName=["POINTS", ""], **look)


def colour_by(shown: Any, data: Any, name: str, axis: int | None = None) -> None:
    """By an array on points, or one axis of it. The few most extreme values are off the scale."""
    values, part = values_of(data, name), []
    if values.ndim > 1:
        part = ["Magnitude" if axis is None else "XYZ"[axis]]
        values = np.linalg.norm(values, axis=1) if axis is None else values[:, axis]
    low, high = np.quantile(values, [0.005, 0.995])
    is_signed = min(-low, high) > 0.1 * max(-low, high)
    if is_signed:
        high = np.quantile(np.abs(values), 0.97)
        low = -high
    if low == high:
        low, high = values.min(), max(values.max(), values.min() + 1e-6 * max(abs(low), 1))
    simple.ColorBy(shown, ("POINTS", name, *part))
    table = simple.GetColorTransferFunction(name)
    stops = zip(np.linspace(low, high, 5), SIGNED if is_signed else RISING, strict=True)
    table.AutomaticRescaleRangeMode = "Never"
    table.ColorSpace = "Lab"
    table.RGBPoints = [float(number) for at, colour in stops for number in (at, *colour)]
    shown.SetScalarBarVisibility(simple.GetActiveView(), True)
    bar = simple.GetScalarBar(table, simple.GetActiveView())
    bar.TitleColor = bar.LabelColor = INK
    bar.AddRangeLabels = 0
    # ParaView would read what stands between dollar signs as a formula.
    bar.Title = name.replace("$", "")


def show_balls(points: Any, count: int, radius: float, colour: Colour) -> Any:
    """Of very many, each is a flat picture of a ball."""
    if count > 200_000:
        return show(points, colour, Representation="Point Gaussian", GaussianRadius=radius)
    balls = show(points, colour, Representation="3D Glyphs", Specular=0.35, SpecularPower=40)
    balls.GlyphType = "Sphere"
    balls.GlyphType.Radius = radius
    balls.GlyphType.ThetaResolution = balls.GlyphType.PhiResolution = 18 if count < 20_000 else 10
    return balls


def look_from(direction: Sequence[float], up: Sequence[float] = (0, 0, 1)) -> None:
    view = simple.GetActiveView()
    view.CameraFocalPoint, view.CameraPosition, view.CameraViewUp = (0, 0, 0), direction, up


def show_plane(points: Any, data: Any, axis: int, name: str) -> None:
    """The middle of a grid, seen along an axis."""
    bounds = np.reshape(data.GetBounds(), (3, 2))
    plane = simple.Slice(Input=points)
    plane.SliceType.Origin = bounds.mean(axis=1).tolist()
    plane.SliceType.Normal = np.eye(3)[axis].tolist()
    shown = show(plane, (1, 1, 1), Ambient=1, Diffuse=0)
    colour_by(shown, fetch(plane), name, axis if name == "vorticity" else None)
    simple.GetActiveView().CameraParallelProjection = 1
    look_from([(1, 0, 0), (0, -1, 0), (0, 0, 1)][axis], (0, 1, 0) if axis == 2 else (0, 0, 1))


def make_parser() -> argparse.ArgumentParser:
    formatter = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser("view.py", description=__doc__, formatter_class=formatter)
    parser.add_argument("output", nargs="?", type=Path, help="a .png or .jpg; an .ogv or .avi")
    parser.add_argument("--folder", type=Path, default=Path(__file__).resolve().parent)
    parser.add_argument("--file", type=Path, help="a .vtkhdf or .pvd file to show")
    parser.add_argument("--frame", type=int, default=-1, help="from 0; by default the last")
    parser.add_argument("--colour", "--color", metavar="ARRAY", help="the array to colour by")
    parser.add_argument("--size", type=int, nargs=2, default=[1200, 800], metavar=("X", "Y"))
    parser.add_argument("--zoom", type=float, default=1.0)
    parser.add_argument("--rate", type=int, default=20, help="a film's frames a second")
    parser.add_argument("--no-legend", dest="legend", action="store_false")
    # A scene may set those that the camera takes in.
    parser.set_defaults(bounds=[])
    return parser


def main(scene: Callable[[Options], None], parser: argparse.ArgumentParser) -> None:
    in_window = simple.GetActiveView() is not None
    options = parser.parse_args([] if in_window else sys.argv[1:])
    view = simple.GetActiveViewOrCreate("RenderView")
    if not in_window:
        view.ViewSize = options.size
    view.OrientationAxesVisibility = view.UseColorPaletteForBackground = 0
    view.Background = (1, 1, 1)
    simple._DisableFirstRenderCameraReset()
    look_from((0.4, -1, 0.45))
    scene(options)
    if not options.legend:
        for source in simple.GetSources().values():
            if shown := servermanager.GetRepresentation(source, view):
                shown.SetScalarBarVisibility(view, False)
    simple.Render()
    view.ResetCamera(*options.bounds, True)
    simple.GetActiveCamera().Zoom(options.zoom)
    if options.output is None:
        simple.Render() if in_window else simple.Interact()
    elif options.output.suffix in (".png", ".jpg"):
        simple.SaveScreenshot(str(options.output), view)
    elif not simple.SaveAnimation(str(options.output), view, FrameRate=options.rate):
        raise SystemExit(f"this ParaView can't write {options.output}; try .ogv or .png")
