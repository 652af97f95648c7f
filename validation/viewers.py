"""Checks that ParaView and MDAnalysis read the same frames from a run's output folder.

Run it with a pvpython that can import MDAnalysis:

    pvpython validation/viewers.py peptide.out
"""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from paraview import servermanager, simple

from frames import TOLERANCES, differences, disagreements, from_vtk, read_with_mdanalysis


def read_with_paraview(path: Path, only_time: float) -> Iterator[tuple[float, Any]]:
    """Opens the file as the File menu does. ParaView gives a lone frame no time."""
    reader = simple.OpenDataFile(str(path))
    for time in list(reader.TimestepValues) or [only_time]:
        reader.UpdatePipeline(time)
        yield time, servermanager.Fetch(reader)


def main() -> int:
    parser = argparse.ArgumentParser(description="Compare ParaView's frames with MDAnalysis's.")
    parser.add_argument("folder", type=Path, help="a run's output folder")
    folder = parser.parse_args().folder

    analysed = read_with_mdanalysis(folder / "trajectory.h5md")
    viewed = from_vtk(read_with_paraview(folder / "trajectory.vtkhdf", analysed.times[0]))
    frame_count, atom_count, _ = analysed.positions.shape
    print(f"{frame_count} frames of {atom_count} atoms; largest differences, in the file's units:")
    failed = disagreements(analysed, viewed)
    for name, value in differences(analysed, viewed).items():
        if getattr(analysed, name).size == getattr(viewed, name).size == 0:
            print(f"  {name:<11} not compared, since the trajectory has none")
        else:
            verdict = "FAILED" if name in failed else "passed"
            print(f"  {name:<11} {value:8.1e}  tolerance {TOLERANCES[name]:.0e}  {verdict}")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
