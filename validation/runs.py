"""What the scripts that run simulations share: options, runs, errors and verdicts."""

import argparse
import csv
import json
import os
import subprocess
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Deck = dict[str, Any]
Case = TypeVar("Case")

HERE = Path(__file__).resolve().parent


@dataclass
class Curve:
    """A line in one of the plots of plots.py."""

    plot: str
    label: str
    x: list[float]
    y: list[float]

    @staticmethod
    def of(plot: str, label: str, x: Array, y: Array) -> "Curve":
        return Curve(plot, label, *([float(f"{each:.5g}") for each in axis] for axis in (x, y)))


@dataclass
class Check:
    name: str
    found: float
    expected: float
    limit: float
    error: float = 0.0
    curve: Curve | None = None

    @property
    def passes(self) -> bool:
        return abs(self.found - self.expected) <= self.limit

    def __str__(self) -> str:
        error = f"+- {self.error:.1e}" if self.error else ""
        return (
            f"{self.name:<44} {self.found:12.6g} {error:<10}  expected {self.expected:11.6g}"
            f" within {self.limit:7.2g}  {'ok' if self.passes else 'FAILED'}"
        )


def make_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--mdsim", default=os.environ.get("MDSIM", "mdsim"))
    parser.add_argument("--device", default="auto")
    parser.add_argument("--jobs", type=int, default=1, help="runs at once, of one thread each")
    parser.add_argument("--quick", action="store_true", help="fewer or shorter runs")
    return parser


def call(options: argparse.Namespace, name: str, deck: Deck, folder: Path, *more: str) -> Any:
    """Gives mdsim a command on a deck in `folder`, and returns its JSON."""
    folder.mkdir(exist_ok=True)
    (folder / "deck.yaml").write_text(json.dumps(deck))
    command = [options.mdsim, name, str(folder / "deck.yaml"), "--out", str(folder / "out")]
    flags = ["--device", options.device, "--threads", "1", "--json", "--quiet", "--overwrite"]
    done = subprocess.run([*command, *flags, *more], capture_output=True, text=True)
    if done.returncode != 0:
        raise RuntimeError(f"mdsim ended with status {done.returncode}\n{done.stderr}")
    return json.loads(done.stdout)


def read_log(folder: Path, stage: str) -> dict[str, Array]:
    """A stage's rows, by the name of the column."""
    with (folder / "out/log.csv").open() as file:
        headings, *rows = csv.reader(file)
    return {
        heading.split(" [")[0]: np.array([float(row[i]) for row in rows if row[2] == stage])
        for i, heading in enumerate(headings)
        if heading != "stage"
    }


def inefficiency(series: Array) -> float:
    """How many successive values are worth one independent one."""
    spectrum = np.abs(np.fft.rfft(series - series.mean(), 2 * len(series))) ** 2
    correlation = np.fft.irfft(spectrum)[: len(series)]
    correlation /= correlation[0]
    return float(1 + 2 * correlation[1 : np.argmax(correlation <= 0)].sum())


def mean_and_error(series: Array) -> tuple[float, float]:
    return float(series.mean()), float(series.std() * np.sqrt(inefficiency(series) / len(series)))


def run_lammps(program: str, script: str, folder: Path) -> tuple[str, list[list[float]]]:
    """Returns LAMMPS's version, and the numbers of each line that it prints after RESULT."""
    done = subprocess.run(
        [program, "-log", "none"],
        input=script,
        cwd=folder,
        capture_output=True,
        text=True,
    )
    if done.returncode != 0:
        raise RuntimeError(f"LAMMPS failed\n{done.stdout[-1000:]}")
    lines = done.stdout.splitlines()
    results = [line.split()[1:] for line in lines if line.startswith("RESULT")]
    return lines[0], [[float(word) for word in words] for words in results]


def judge(check: Callable[[Case], Sequence[Check]], cases: Iterable[Case], jobs: int = 1) -> int:
    """Prints the checks of each case, and returns the exit status.

    They also go to the file that ROIL_CHECKS names, as JSON, for run_all.py.
    """
    records = []
    with ThreadPoolExecutor(jobs) as pool:
        for checks in pool.map(check, cases):
            print(*checks, sep="\n", flush=True)
            records += [asdict(each) | {"passes": bool(each.passes)} for each in checks]
    if "ROIL_CHECKS" in os.environ:
        Path(os.environ["ROIL_CHECKS"]).write_text(json.dumps(records, default=float))
    verdicts = [record["passes"] for record in records]
    print(f"{sum(verdicts)} of {len(verdicts)} checks pass")
    return 0 if verdicts and all(verdicts) else 1
