"""Prints fluidsim's speed and memory, as docs/fluidsim/performance.md defines them.

A case is FLOW/COLLISION/PRECISION, where FLOW is vortex or tunnel.
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
VALUES_PER_CELL = {"bgk": 19, "trt": 19, "cumulant": 10, "regularized": 10}
BYTES_PER_VALUE = {"half": 2, "single": 4, "double": 8}
# TRT is unstable at the tunnel's Reynolds number.
FLOWS = {"vortex": ("trt", "regularized", "cumulant"), "tunnel": ("regularized", "cumulant")}
CASES = [
    f"{flow}/{collision}/{precision}"
    for flow, collisions in FLOWS.items()
    for collision in collisions
    for precision in ("single", "half")
]


def run_json(*command: str | Path) -> Any:
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode != 0:
        raise SystemExit(done.stderr)
    return json.loads(done.stdout)


def vortex(fluidsim: list[str], on_cpu: bool) -> Any:
    cells = f"--set=domain.cells={[192 if on_cpu else 512] * 3}"
    return run_json(*fluidsim, "bench", HERE / "vortex.yaml", cells, "--seconds=1")


def tunnel(fluidsim: list[str], on_cpu: bool) -> Any:
    """Times `run` rather than `bench`, so that the cost of the log is included."""
    overrides = [
        f"domain.cells={[300, 120, 80] if on_cpu else [750, 300, 200]}",
        "stages=[{name: timed, steps: 1500}]",
        "output={log: {every: 250 steps}}",
    ]
    with tempfile.TemporaryDirectory() as out:
        options = [f"--out={out}", *(f"--set={each}" for each in overrides)]
        summary = run_json(*fluidsim, "run", HERE.parent / "inputs/ahmed/ahmed.yaml", *options)
    return summary["stages"]["timed"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=CASES, metavar="CASE")
    parser.add_argument("--programs", type=Path, default=HERE.parent / "build/default/bin")
    parser.add_argument("--device", choices=["gpu", "cpu"], default="gpu")
    options = parser.parse_args()
    copy_rate = run_json(options.programs / "copy_rate", options.device)
    print(f"copy rate {copy_rate / 1e9:.1f} GB/s")
    for case in options.cases:
        flow, collision, precision = case.split("/")
        fluidsim = [str(options.programs / "fluidsim"), "--json", f"--device={options.device}"]
        fluidsim += [f"--precision={precision}", f"--set=solver.collision={collision}"]
        found = {"vortex": vortex, "tunnel": tunnel}[flow](fluidsim, options.device == "cpu")
        # A step reads and writes each stored value once.
        bandwidth = (
            2 * VALUES_PER_CELL[collision] * BYTES_PER_VALUE[precision] * found["mlups"] * 1e6
        )
        line = (
            f"{case:26} {found['mlups']:8.0f} MLUPs {bandwidth / copy_rate:6.1%} of the copy rate"
        )
        if "bytes_per_cell" in found:
            line += f" {found['bytes_per_cell']:6.1f} bytes a cell"
        print(line, flush=True)


if __name__ == "__main__":
    main()
