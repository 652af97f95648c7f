"""Reads a trajectory as MDAnalysis sees it and as VTK sees it, in the file's own units."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from MDAnalysis.coordinates.H5MD import H5MDReader
from numpy.typing import NDArray
from vtkmodules.util.numpy_support import vtk_to_numpy

Array = NDArray[np.float64]

# Both readers get the stored values, but MDAnalysis passes the box through lengths and angles in
# single precision.
TOLERANCES = {"steps": 0.0, "times": 0.0, "positions": 0.0, "velocities": 0.0, "boxes": 1e-5}


@dataclass
class Frames:
    """Each array has one entry for each frame, or is empty if the file lacks that quantity."""

    steps: Array
    times: Array
    positions: Array
    velocities: Array
    boxes: Array


def _stack(rows: list[tuple[Any, ...]]) -> Frames:
    if not rows:
        raise RuntimeError("the trajectory has no frames")
    columns = zip(*rows, strict=True)
    return Frames(*(np.array([v for v in column if v is not None], float) for column in columns))


def _copy(array: Any) -> Array | None:
    return None if array is None else np.array(vtk_to_numpy(array), float)


def read_with_mdanalysis(path: Path) -> Frames:
    """Reads an H5MD file, whatever its name."""
    with H5MDReader(str(path), convert_units=False) as reader:
        return _stack(
            [
                (
                    frame.data["step"],
                    frame.time,
                    frame.positions.copy(),
                    frame.velocities.copy() if frame.has_velocities else None,
                    frame.triclinic_dimensions,
                )
                for frame in reader
            ]
        )


def from_vtk(timed_data: Iterable[tuple[float, Any]]) -> Frames:
    """Collects pairs of a time and the vtkPolyData that a reader gives for it."""
    return _stack(
        [
            (
                data.GetFieldData().GetArray("step").GetValue(0),
                time,
                _copy(data.GetPoints().GetData()),
                _copy(data.GetPointData().GetArray("velocity")),
                _copy(data.GetFieldData().GetArray("box")),
            )
            for time, data in timed_data
        ]
    )


def differences(first: Frames, second: Frames) -> dict[str, float]:
    """The largest difference in each quantity; infinite where the shapes differ."""
    found = {}
    for name in TOLERANCES:
        a, b = getattr(first, name), getattr(second, name)
        found[name] = float(np.abs(a - b).max(initial=0)) if a.shape == b.shape else np.inf
    return found


def disagreements(first: Frames, second: Frames) -> dict[str, float]:
    """Those differences that exceed their tolerances, or are NaN."""
    found = differences(first, second)
    return {name: value for name, value in found.items() if not value <= TOLERANCES[name]}
