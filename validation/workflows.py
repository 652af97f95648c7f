"""Runs the decks of the three mdsim tutorials twice: uninterrupted, and with stops and resumes.

Both runs must write every expected file, with the same bytes. The protein's stages are shortened.
"""

import argparse
import json
import sys
import tempfile
import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from checks import AtLeast, Check, run_checks
from kills import contents, differences
from runs import INPUTS, make_parser, run_program

EXIT_STOPPED = 75
POSITIONS = "trajectory.h5md/particles/trajectory/position/value"


@dataclass
class Example:
    """The outputs that a run must write, and overrides of the deck's stages."""

    outputs: list[str]
    overrides: dict[str, str]
    quick_overrides: dict[str, str]


EXAMPLES = {
    "villin": Example(
        ["log.csv", "gyration.csv", "final.gro", "trajectory.xtc", "trajectory.pdb", POSITIONS],
        {"heat.duration": "10ps", "equilibrate.duration": "20ps", "production.duration": "100ps"},
        {
            "minimize.minimize.max_force": "2000kJ/mol/nm",
            "heat.duration": "1ps",
            "equilibrate.duration": "1ps",
            "production.duration": "8ps",
        },
    ),
    "tensile": Example(
        ["log.csv", "trajectory.xyz", POSITIONS],
        {},
        {"warm.duration": "2ps", "pull.duration": "4ps"},
    ),
    "polymer": Example(
        ["log.csv", "rdf.csv", "msd.csv", "gyration.csv", "final.data", POSITIONS],
        {},
        {"equilibrate.steps": "2000", "production.steps": "5000"},
    ),
}


def run_example(options: argparse.Namespace, name: str, out: Path, *arguments: str) -> int:
    """Returns 0 or EXIT_STOPPED."""
    example = EXAMPLES[name]
    overrides = example.overrides | (example.quick_overrides if options.quick else {})
    command = [options.mdsim, "run", INPUTS / name / f"{name}.yaml", "--out", out, *arguments]
    command += ["--device", options.device, "--threads", "1", "--reproducible"]
    command += [f"--set=stages.{key}={value}" for key, value in overrides.items()]
    return run_program(command, (0, EXIT_STOPPED)).returncode


def compare_outputs(name: str, uninterrupted: Path, resumed: Path) -> Check:
    expected, found = contents(uninterrupted), contents(resumed)
    missing = [output for output in EXAMPLES[name].outputs if not expected.get(output)]
    wrong = sorted({*missing, *differences(expected, found)})
    return Check(f"{name}: outputs that are missing or differ {wrong}", len(wrong), 0, 0)


def check_example(options: argparse.Namespace, name: str) -> list[Check]:
    with tempfile.TemporaryDirectory() as scratch:
        uninterrupted, resumed = Path(scratch) / "uninterrupted", Path(scratch) / "resumed"
        start = time.monotonic()
        run_example(options, name, uninterrupted)
        walltime, stop_steps = (time.monotonic() - start) / 4, set()
        while run_example(options, name, resumed, f"--walltime={walltime}s") == EXIT_STOPPED:
            stop_steps.add(json.loads((resumed / "summary.json").read_text())["step"])
            # The limit grows so that the run ends even if its set-up takes longer than the limit.
            walltime *= 1.2
        return [
            AtLeast(f"{name}: stops after the first step", len(stop_steps - {0}), 1, 0),
            compare_outputs(name, uninterrupted, resumed),
        ]


def main() -> int:
    parser = make_parser(__doc__)
    parser.add_argument("--only", nargs="+", choices=EXAMPLES, default=list(EXAMPLES))
    options = parser.parse_args()
    cases = {name: partial(check_example, options, name) for name in options.only}
    return run_checks(cases, options.jobs)


if __name__ == "__main__":
    sys.exit(main())
