"""Runs mdsim and LAMMPS for the validation scripts, and reads the tables that Roil writes."""

import argparse
import csv
import json
import os
import subprocess
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Deck = dict[str, Any]
Table = dict[str, Array]

HERE = Path(__file__).resolve().parent
INPUTS = HERE.parent / "inputs"


def find_program(name: str) -> str:
    """The program that MDSIM or FLUIDSIM names, or else the default build's."""
    return os.environ.get(name.upper(), str(HERE.parent / "build/default/bin" / name))


def make_parser(description: str | None) -> argparse.ArgumentParser:
    """A parser with the options that the scripts for mdsim share."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--mdsim", default=find_program("mdsim"))
    parser.add_argument("--device", default="auto")
    parser.add_argument("--jobs", type=int, default=1, help="runs at once, of one thread each")
    parser.add_argument("--quick", action="store_true", help="fewer or shorter runs")
    return parser


def require_known(
    parser: argparse.ArgumentParser, names: Sequence[str], known: Collection[str]
) -> None:
    if unknown := [name for name in names if name not in known]:
        parser.error(f"no case is called {', '.join(unknown)}; there are {', '.join(known)}")


def run_program(
    command: Sequence[str | Path], accepted_statuses: Collection[int] = (0,), **options: Any
) -> subprocess.CompletedProcess[str]:
    """Raises RuntimeError, with the program's messages, on any other exit status."""
    done = subprocess.run(command, capture_output=True, text=True, **options)
    if done.returncode not in accepted_statuses:
        messages = done.stderr or done.stdout[-1000:]
        raise RuntimeError(f"{command[0]} ended with status {done.returncode}\n{messages}")
    return done


def run_mdsim(
    options: argparse.Namespace, command: str, deck: Deck, folder: Path, *arguments: str
) -> Any:
    """Writes the deck into `folder`, runs a command of mdsim on it, and returns its JSON."""
    folder.mkdir(exist_ok=True)
    (folder / "deck.yaml").write_text(json.dumps(deck))
    line = [options.mdsim, command, folder / "deck.yaml", "--out", folder / "out"]
    line += ["--device", options.device, "--threads", "1", "--json", "--quiet", "--overwrite"]
    return json.loads(run_program([*line, *arguments]).stdout)


def run_lammps(program: str, script: str, folder: Path) -> tuple[str, list[list[float]]]:
    """Returns LAMMPS's version, and the numbers of each line that it prints after RESULT."""
    lines = run_program([program, "-log", "none"], input=script, cwd=folder).stdout.splitlines()
    results = [line.split()[1:] for line in lines if line.startswith("RESULT")]
    return lines[0], [[float(word) for word in words] for words in results]


def read_table(path: Path, stage: str | None = None) -> Table:
    """The numeric columns of a CSV file, by name without the unit; optionally of one stage only."""
    with path.open() as file:
        rows = [row for row in csv.DictReader(file) if stage is None or row["stage"] == stage]
    if not rows:
        raise RuntimeError(f"{path} has no rows" + (f" of the stage {stage}" if stage else ""))
    return {
        heading.split(" [")[0]: np.array([row[heading] for row in rows], float)
        for heading in rows[0]
        if heading != "stage"
    }


def read_log(folder: Path, stage: str) -> Table:
    """One stage of the log that run_mdsim left in `folder`."""
    return read_table(folder / "out/log.csv", stage)
