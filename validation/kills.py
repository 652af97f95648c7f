"""Kills and resumes each solver at random times, and compares with an uninterrupted run."""

import argparse
import random
import signal
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import h5py

from checks import AtLeast, Check, run_checks
from runs import INPUTS, find_program, require_known, run_program

# For each solver: the program, the deck, the steps to run per kill, and overrides that make the
# run spend most of its time writing.
CASES = {
    "molecular": (
        "mdsim",
        INPUTS / "water/water.yaml",
        6,
        [
            "stages=[{name: run, steps: 1, timestep: 2 fs, "
            "thermostat: {type: langevin, temperature: 300 K}}]",
            "output={log: {every: 1 steps}, checkpoint: {every: 3 steps}, "
            "trajectory: {every: 2 steps, format: [hdf5, dcd, xtc]}, "
            "rdf: {every: 4 steps, max_distance: 0.6 nm}}",
        ],
    ),
    "windows": (
        "mdsim",
        INPUTS / "exchange/exchange.yaml",
        12,
        [
            "exchange=null",
            "alchemy={decouple: index 0, states: {vdw: [0, 0.1, 0.2]}, every: 2 steps}",
            "stages=[{name: run, steps: 1, timestep: 0.005, barostat: {type: c-rescale, "
            "pressure: 1, tau: 1}, thermostat: {type: langevin, temperature: 1, friction: 1}}]",
            "output={log: {every: 3 steps}, checkpoint: {every: 7 steps}, "
            "trajectory: {every: 5 steps}}",
        ],
    ),
    "biased": (
        "mdsim",
        INPUTS / "alanine/alanine.yaml",
        60,
        [
            "stages=[{name: run, steps: 1, timestep: 2 fs, "
            "thermostat: {type: langevin, temperature: 300 K}, "
            "bias: {type: opes, variables: [phi, psi], barrier: 50 kJ/mol, pace: 7 steps}}]",
            "output={log: {every: 10 steps}, checkpoint: {every: 31 steps}, "
            "trajectory: {every: 20 steps}}",
        ],
    ),
    "spectral": (
        "fluidsim",
        INPUTS / "turbulence/turbulence.yaml",
        10,
        [
            "domain.cells=[12, 12, 12]",
            "stages=[{name: run, steps: 1}]",
            "output={log: {every: 0.1}, checkpoint: {every: 3 steps}, spectra: {every: 0.13}, "
            "fields: {every: 0.3, write: [mean_velocity]}, means: {every: 2 steps}}",
        ],
    ),
    "lattice": (
        "fluidsim",
        INPUTS / "cylinder/cylinder.yaml",
        40,
        [
            "domain.cells=[220, 41]",
            "stages=[{name: run, steps: 1}]",
            "output={log: {every: 3 steps}, checkpoint: {every: 7 steps}, "
            "fields: {every: 11 steps, write: [mean_velocity]}, surfaces: {every: 13 steps}, "
            "samples: {wake: {every: 5 steps, points: [[0.4 m, 0.2 m]]}}}",
        ],
    ),
}


def contents(folder: Path) -> dict[str, bytes]:
    """The bytes of each result in an output folder; for an HDF5 file, of each time series.

    Checkpoints, summaries and Roil's list of files are left out, since they depend on timings.
    """
    found = {}
    for path in folder.rglob("*"):
        name = str(path.relative_to(folder))
        if path.suffix in (".vtkhdf", ".h5md"):
            with h5py.File(path) as file:
                keys: list[str] = []
                file.visit(keys.append)
                for key in keys:
                    if key.split("/")[-1] in ("value", "step", "time"):
                        found[f"{name}/{key}"] = file[key][...].tobytes()
        elif path.name == ".roil-files":
            continue
        elif path.is_file() and not name.startswith(("checkpoint.", "summary.")):
            found[name] = path.read_bytes()
    if not found:
        raise RuntimeError(f"{folder} holds no results")
    return found


def differences(expected: dict[str, bytes], found: dict[str, bytes]) -> list[str]:
    """The names of the results that differ, or that only one side has."""
    return [name for name in expected | found if expected.get(name) != found.get(name)]


def compare(kills: int, device: str, solver: str) -> list[Check]:
    program, deck, steps_per_kill, overrides = CASES[solver]
    steps = kills * steps_per_kill * (1 if device == "cpu" else 10)
    with tempfile.TemporaryDirectory() as scratch:
        uninterrupted, killed = Path(scratch, "uninterrupted"), Path(scratch, "killed")

        def command(out: Path, steps: int) -> list[str | Path]:
            sets = (f"--set={each}" for each in [*overrides, "seed=1", f"stages.0.steps={steps}"])
            options = [f"--device={device}", "--threads=1", "--reproducible", "--quiet"]
            return [find_program(program), "run", deck, f"--out={out}", *options, *sets]

        def timed_run(out: Path, steps: int) -> float:
            start = time.perf_counter()
            run_program(command(out, steps))
            return time.perf_counter() - start

        def progress() -> float:
            """The fraction of its log that the killed run has written."""
            try:
                written = (killed / "log.csv").stat().st_size
            except FileNotFoundError:
                return 0
            return written / (uninterrupted / "log.csv").stat().st_size

        startup_seconds = timed_run(Path(scratch, "one-step"), 1)
        total_seconds = timed_run(uninterrupted, steps)
        kills_done = kills_during_write = 0
        while kills_done < kills:
            # Each wait is scaled to the remaining work, so that the work lasts for all kills. The
            # bound on progress covers a run that is faster than the uninterrupted one was.
            start_progress = progress()
            max_fraction = 2 * (1 - start_progress) / (kills - kills_done + 3)
            wait = random.uniform(0, startup_seconds + total_seconds * max_fraction)
            deadline = time.perf_counter() + wait
            max_progress = start_progress + random.uniform(0, max_fraction)
            with subprocess.Popen(command(killed, steps), stderr=subprocess.PIPE) as process:
                while time.perf_counter() < deadline and progress() < max_progress:
                    time.sleep(0.001)
                process.kill()
                messages = process.communicate()[1].decode()
            if process.returncode == 0:
                break
            if process.returncode != -signal.SIGKILL:
                raise RuntimeError(f"a resume ended with status {process.returncode}\n{messages}")
            kills_done += 1
            kills_during_write += any(killed.rglob("*.tmp"))
        run_program(command(killed, steps))
        expected, found = contents(uninterrupted), contents(killed)
    differing = differences(expected, found)
    return [
        Check(f"{solver}: kills, {kills_during_write} during a write", kills_done, kills, 0),
        AtLeast(f"{solver}: files and arrays compared", len(expected), 5, 0),
        Check(f"{solver}: files and arrays that differ {differing}", len(differing), 0, 0),
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("solvers", nargs="*", default=list(CASES), help=", ".join(CASES))
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--jobs", type=int, default=1, help="solvers at once")
    options = parser.parse_args()
    require_known(parser, options.solvers, CASES)
    if options.kills < 1:
        parser.error("--kills must be at least 1")
    cases = {
        name: partial(compare, options.kills, options.device, name) for name in options.solvers
    }
    return run_checks(cases, options.jobs)


if __name__ == "__main__":
    sys.exit(main())
