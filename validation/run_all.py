"""Runs the validation cases, and writes the table and the plots of docs/validation.md.

Each case leaves its record in results/, so some may run on a GPU and others on a CPU.
"""

import argparse
import importlib.util
import json
import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import plots
from fluid import cases
from fluid.launch import default_program
from runs import HERE, Curve

Record = dict[str, Any]
BEGIN, END = "<!-- validation/run_all.py writes from here -->\n", "<!-- to here -->\n"


@dataclass
class Case:
    """A script's command line, and what it adds for a quick run."""

    words: list[str]
    quick: list[str] = field(default_factory=lambda: ["--quick"])
    options: tuple[str, ...] = ("device", "jobs")
    needs: str = ""


CASES = {
    "energies": Case(["reference_energies.py", str(HERE.parent / "tests/data")], [], ("device",)),
    "copper": Case(["copper.py"]),
    "polymer-melt": Case(["polymer_melt.py"]),
    "lj-state-points": Case(["lj_state_points.py"]),
    "ensembles": Case(["ensembles.py"]),
    "exchange": Case(["exchange.py"]),
    "water": Case(["water_density.py"], needs="openmm"),
    "workflows": Case(["workflows.py"]),
    **{
        topic: Case(["run_fluid.py", topic], ["--coarse"])
        for topic in (name.split("/")[0] for name in cases(coarse=False))
    },
    "ranks": Case(["ranks.py"], ["trt", "spectral"], needs="mpirun"),
    "kills": Case(["kills.py"], ["--kills=10"]),
    "slurm": Case(["slurm.py"], [], (), needs="slurmctld"),
}


def device_name(device: str) -> str:
    command = [os.environ["FLUIDSIM"], "devices", "--json"]
    gpus = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["gpus"]
    usable = [gpu["name"] for gpu in gpus if gpu["usable"] and device != "cpu"]
    return str([*usable, "CPU"][0])


def share_of_limit(check: Record) -> float:
    """It is zero for a check that demands equality, or that has passed a bound by any amount."""
    share = abs(check["found"] - check["expected"]) / check["limit"] if check["limit"] else 0
    return 0 if check["passes"] and share > 1 else float(share)


def run(case: Case, options: argparse.Namespace) -> Record:
    command = [sys.executable, str(HERE / case.words[0]), *case.words[1:]]
    command += case.quick if options.quick else []
    command += [f"--{name}={getattr(options, name)}" for name in case.options]
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch) / "checks.json"
        subprocess.run(command, env=os.environ | {"ROIL_CHECKS": str(file)})
        checks = json.loads(file.read_text()) if file.exists() else []
    worst = max(checks, key=lambda each: (not each["passes"], share_of_limit(each)), default=None)
    return {
        "size": "quick" if options.quick and case.quick else "full",
        "device": device_name(options.device if case.options else "cpu"),
        "passed": sum(each["passes"] for each in checks),
        "checks": len(checks),
        "closest": worst and worst["name"],
        "share": worst and round(share_of_limit(worst), 3),
        "curves": [each["curve"] for each in checks if each["curve"]],
    }


def row_of(name: str, record: Record | None) -> str:
    cells = ["not run", "", "", ""]
    if record:
        count = f"{record['passed']} of {record['checks']}" if record["checks"] else "it broke off"
        closest = f"{record['closest']}: {record['share']:.0%}" if record["share"] else ""
        cells = [record["size"], record["device"], count, closest]
    return f"| `{name}` | {' | '.join(cells)} |\n"


def write_page(page: Path, results: Path) -> None:
    records = {file.stem: json.loads(file.read_text()) for file in results.glob("*.json")}
    text = (
        "\n| Case | Size | Device | Checks that pass | The one nearest its limit, and its share |\n"
    )
    text += "| --- " * 5 + "|\n" + "".join(row_of(name, records.get(name)) for name in CASES)
    curves = [Curve(**each) for name in CASES for each in records.get(name, {}).get("curves", [])]
    for name, plot in plots.PLOTS.items():
        if own := [curve for curve in curves if curve.plot == name]:
            (page.parent / "images").mkdir(exist_ok=True)
            plots.draw(name, own, page.parent / f"images/{name}.png")
            text += f"\n![{plot.title}](images/{name}.png)\n"
    before, _, rest = page.read_text().partition(BEGIN)
    page.write_text(f"{before}{BEGIN}{text}\n{END}{rest.partition(END)[2]}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(CASES), help=", ".join(CASES))
    parser.add_argument("--quick", action="store_true", help="coarse grids and short runs")
    parser.add_argument("--device", default="auto")
    parser.add_argument("--jobs", type=int, default=1, help="runs at once, of one thread each")
    parser.add_argument("--no-run", action="store_true", help="only write the page")
    parser.add_argument("--page", type=Path, default=HERE.parent / "docs/validation.md")
    parser.add_argument("--results", type=Path, default=HERE / "results")
    options = parser.parse_args()
    if unknown := set(options.names) - set(CASES):
        parser.error(f"no case is called {', '.join(unknown)}; there are {', '.join(CASES)}")
    os.environ["FLUIDSIM"] = default_program()
    os.environ.setdefault("MDSIM", str(Path(default_program()).with_name("mdsim")))
    options.results.mkdir(exist_ok=True)
    failed = False
    for name in [] if options.no_run else options.names:
        needs = CASES[name].needs
        if needs and not (shutil.which(needs) or importlib.util.find_spec(needs)):
            print(f"== {name} is left out, since it needs {needs}", flush=True)
            continue
        print(f"== {name}", flush=True)
        record = run(CASES[name], options)
        (options.results / f"{name}.json").write_text(json.dumps(record) + "\n")
        failed |= not 0 < record["checks"] == record["passed"]
    write_page(options.page, options.results)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
