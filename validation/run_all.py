"""Runs the validation cases, and writes the table and the plots of docs/validation.md.

Each case leaves its record in results/, so some may run on a GPU and others on a CPU. The exit
status is 1 if a check failed, and otherwise 77 if a check could not be run.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import fluid
from checks import FAILED, NOT_RUN, PASSED, Curve, exit_status, summarize
from runs import HERE, find_program, require_known, run_program
from support import plots

Record = dict[str, Any]
BEGIN, END = "<!-- validation/run_all.py writes from here -->\n", "<!-- to here -->\n"
HEADINGS = ["Case", "Size", "Device", "Passed", "Failed or not run", "Closest pass"]


@dataclass
class Script:
    """How to run a case: its script with arguments, and which of our options it takes."""

    command: list[str]
    quick_arguments: list[str] = field(default_factory=lambda: ["--quick"])
    forwarded_options: tuple[str, ...] = ("device", "jobs")


CASES = {
    "energies": Script(["reference_energies.py", str(HERE.parent / "tests/data")], [], ("device",)),
    "copper": Script(["copper.py"]),
    "indentation": Script(["indentation.py"], []),
    "green-kubo": Script(["green_kubo.py"]),
    "constraint-drift": Script(["constraint_drift.py"]),
    "polymer-melt": Script(["polymer_melt.py"]),
    "lj-state-points": Script(["lj_state_points.py"]),
    "lj-transport": Script(["lj_transport.py"]),
    "ensembles": Script(["ensembles.py"]),
    "exchange": Script(["exchange.py"]),
    "free-energies": Script(["free_energies.py"]),
    "biases": Script(["run_biases.py"]),
    "water": Script(["water_density.py"]),
    "bilayers": Script(["bilayers.py"]),
    "workflows": Script(["workflows.py"]),
    **{topic: Script(["run_fluid.py", topic], ["--coarse"]) for topic in fluid.TOPICS},
    "ranks": Script(["ranks.py"], ["trt", "spectral"]),
    "kills": Script(["kills.py"], ["--kills=10"]),
    "slurm": Script(["slurm.py"], [], ()),
}


def device_name(device: str) -> str:
    gpus = json.loads(run_program([find_program("fluidsim"), "devices", "--json"]).stdout)["gpus"]
    usable = [gpu["name"] for gpu in gpus if gpu["usable"] and device != "cpu"]
    return str(usable[0]) if usable else "CPU"


def run_script(script: Script, options: argparse.Namespace) -> list[Record]:
    """Returns the script's checks. A script that ends without reporting them counts as failed."""
    command = [sys.executable, str(HERE / script.command[0]), *script.command[1:]]
    command += script.quick_arguments if options.quick else []
    command += [f"--{name}={getattr(options, name)}" for name in script.forwarded_options]
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch) / "checks.json"
        status = subprocess.run(command, env=os.environ | {"ROIL_CHECKS": str(file)}).returncode
        checks: list[Record] = json.loads(file.read_text()) if file.exists() else []
    if not checks or status != exit_status([check["verdict"] for check in checks]):
        checks.append({"name": f"the script (ended with status {status})", "verdict": FAILED})
    return checks


def share_of_tolerance(check: Record) -> float:
    """Of a check that passed. It is zero for a check that demands equality."""
    return float(check["deviation"] / check["tolerance"]) if check["tolerance"] else 0


def make_record(checks: list[Record], size: str, device: str) -> Record:
    """What results/ keeps of a case."""
    passed = [check for check in checks if check["verdict"] == PASSED]
    closest = max(passed, key=share_of_tolerance, default=None)
    record = {
        "size": size,
        "device": device,
        "passed": len(passed),
        "checks": len(checks),
        "closest": closest and closest["name"],
        "share": closest and round(share_of_tolerance(closest), 3),
        "curves": [check["curve"] for check in checks if check.get("curve")],
    }
    for key, verdict in (("failed", FAILED), ("not_run", NOT_RUN)):
        if names := [check["name"] for check in checks if check["verdict"] == verdict]:
            record[key] = names
    return record


def table_row(name: str, record: Record | None) -> list[str]:
    if not record:
        return [f"`{name}`", "", "", "", "**Not run**", ""]
    problems = [
        f"**{label}:** {'; '.join(record[key])}."
        for key, label in (("failed", "Failed"), ("not_run", "Not run"))
        if key in record
    ]
    count = f"{record['passed']} of {record['checks']}"
    closest = f"{record['closest']}: {record['share']:.0%}" if record["share"] else ""
    return [f"`{name}`", record["size"], record["device"], count, " ".join(problems), closest]


def write_page(page: Path, results: Path) -> None:
    """Replaces the text between the page's two markers, and draws its plots."""
    records = {file.stem: json.loads(file.read_text()) for file in results.rglob("*.json")}
    rows = [HEADINGS, ["---"] * len(HEADINGS)]
    rows += [table_row(name, records.get(name)) for name in CASES]
    text = "\n" + "".join(f"| {' | '.join(row)} |\n" for row in rows)
    curves = [Curve(**each) for name in CASES for each in records.get(name, {}).get("curves", [])]
    for name, plot in plots.PLOTS.items():
        if plotted := [curve for curve in curves if curve.plot == name]:
            (page.parent / "images").mkdir(exist_ok=True)
            plots.draw(name, plotted, page.parent / f"images/{name}.png")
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
    require_known(parser, options.names, CASES)
    if options.no_run:
        write_page(options.page, options.results)
        return 0

    os.environ.setdefault("MDSIM", str(Path(find_program("fluidsim")).with_name("mdsim")))
    verdicts: dict[str, list[str]] = {}
    for name in options.names:
        print(f"== {name}", flush=True)
        script = CASES[name]
        checks = run_script(script, options)
        size = "quick" if options.quick and script.quick_arguments else "full"
        device = device_name(options.device if "device" in script.forwarded_options else "cpu")
        record = make_record(checks, size, device)
        folder = options.results / "fluid" if name in fluid.TOPICS else options.results
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{name}.json").write_text(json.dumps(record) + "\n")
        verdicts[name] = [check["verdict"] for check in checks]
    write_page(options.page, options.results)

    all_verdicts = [verdict for of_case in verdicts.values() for verdict in of_case]
    incomplete = [name for name, of_case in verdicts.items() if exit_status(of_case) != 0]
    print(f"== {summarize(all_verdicts)}" + (f"; see {', '.join(incomplete)}" * bool(incomplete)))
    return exit_status(all_verdicts)


if __name__ == "__main__":
    sys.exit(main())
