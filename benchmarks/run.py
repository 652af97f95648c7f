"""Prints mdsim's speed and accuracy, as docs/mdsim/performance.md defines them.

SYSTEMS is a folder with NAME.prmtop.gz and NAME.rst7.gz for each solvated system; NAMEx12 and
NAMEx112 are that many copies of NAME. Any other name is one of the decks beside this script, whose
files are looked for in SYSTEMS too.
"""

import argparse
import csv
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

Deck = dict[str, Any]
Measurements = dict[str, float]

COPIES = {"": [1, 1, 1], "12": [2, 2, 3], "112": [4, 4, 7]}
DRAW_VELOCITIES = {"velocities": {"temperature": "300 K"}}
V_RESCALE = {"type": "v-rescale", "temperature": "300 K", "tau": "1 ps"}
LANGEVIN = {"type": "langevin", "temperature": "300 K", "friction": "1 /ps"}
BAROSTAT = {"type": "c-rescale", "pressure": "1 bar", "tau": "5 ps"}


class Benchmark:
    """One system. Each method that --measure can name returns its values by their labels."""

    def __init__(self, folder: Path, name: str, work: Path, device: str) -> None:
        self.name, _, copies = name.partition("x")
        self.work = work
        self.device = device
        self.deck = Path(__file__).with_name(f"{name}.yaml")
        for file in folder.iterdir():
            (work / file.name).symlink_to(file)
        self.system = {
            "topology": f"{self.name}.prmtop.gz",
            "coordinates": f"{self.name}.rst7.gz",
            "replicate": COPIES[copies],
        }

    def mdsim(self, command: str, deck: Deck, *options: str) -> Any:
        text = self.deck.read_text() if self.deck.exists() else json.dumps({"seed": 1, **deck})
        (self.work / "deck.yaml").write_text(text)
        program = Path(os.environ.get("MDSIM", "build/default/bin/mdsim")).resolve()
        line = [str(program), command, "deck.yaml", "--device", self.device, "--json", *options]
        done = subprocess.run(line, cwd=self.work, capture_output=True, text=True)
        if done.returncode != 0:
            raise SystemExit(done.stderr)
        return json.loads(done.stdout)

    def production(self, **keys: Any) -> Deck:
        """The timed deck: steps of 4 fs, with hydrogen mass repartitioning."""
        stage = {"name": "timed", "steps": 1000, "timestep": "4 fs", "thermostat": V_RESCALE}
        return {
            "system": {**self.system, "hydrogen_mass": "3.024 amu"},
            "stages": [{**stage, **DRAW_VELOCITIES, **keys}],
        }

    def bench(self, deck: Deck, *options: str) -> Any:
        return self.mdsim("bench", deck, "--seconds", "1.5", *options)

    def speed(self) -> Measurements:
        found = self.bench(self.production())
        return {
            "us a step": found["us_per_step"],
            "device MB": found["device_bytes"] / 1e6,
            "allocations while timed": found["allocations"],
        }

    def options(self) -> Measurements:
        runs = {
            "Langevin": self.bench(self.production(thermostat=LANGEVIN)),
            "barostat": self.bench(self.production(barostat=BAROSTAT)),
            "--reproducible": self.bench(self.production(), "--reproducible"),
        }
        return {f"us a step, {name}": found["us_per_step"] for name, found in runs.items()}

    def start(self) -> Measurements:
        """A whole run of one step, with its two checkpoints, bounds the time to the first step."""
        before = time.perf_counter()
        self.mdsim("run", self.production(steps=1), "--overwrite")
        return {"seconds for a one-step run": time.perf_counter() - before}

    def force_error(self) -> Measurements:
        def forces(settings: Deck, precision: str) -> Any:
            deck = {"system": self.system, "forces": settings}
            self.mdsim("energy", deck, "--precision", precision, "--forces", "forces.txt")
            return np.loadtxt(self.work / "forces.txt")

        exact = forces({"electrostatics": {"method": "pme", "tolerance": 1e-6}}, "double")
        error = np.linalg.norm(forces({}, "mixed") - exact) / np.linalg.norm(exact)
        return {"relative RMS force error": float(error)}

    def drift(self) -> Measurements:
        equilibrate = {
            "name": "equilibrate",
            "duration": "10 ps",
            "thermostat": V_RESCALE,
            **DRAW_VELOCITIES,
        }
        stages: list[Deck] = [equilibrate, {"name": "nve", "duration": "200 ps"}]
        deck = {
            "system": self.system,
            "stages": [{**stage, "timestep": "2 fs"} for stage in stages],
            "output": {"log": {"every": "0.25 ps"}},
        }
        self.mdsim("run", deck, "--overwrite")
        with (self.work / "deck.out/log.csv").open() as log:
            rows = [row for row in csv.DictReader(log) if row["stage"] == "nve"]
        times = [float(row["time [ps]"]) for row in rows]
        slope = np.polyfit(times, [float(row["total_energy [kJ/mol]"]) for row in rows], 1)[0]
        return {"drift, kJ/mol/ps an atom": slope / self.mdsim("check", deck)["atoms"]}

    def output_cost(self) -> Measurements:
        def step_time(output: Deck) -> float:
            self.mdsim("run", {**self.production(steps=30000), "output": output}, "--overwrite")
            summary = json.loads((self.work / "deck.out/summary.json").read_text())
            return float(summary["stages"]["timed"]["us_per_step"])

        often = {"every": "500 steps"}
        baseline = step_time({"log": {"every": "30000 steps"}})
        with_output = step_time({"log": often, "trajectory": often})
        rdf = {"every": "1 ps", "max_distance": "1 nm"}
        with_rdf = step_time({"log": {"every": "30000 steps"}, "rdf": rdf})
        return {
            "cost of output, %": 100 * (with_output / baseline - 1),
            "cost of an RDF, %": 100 * (with_rdf / baseline - 1),
        }

    def replicas(self) -> Measurements:
        """The stages around the timed one keep all replicas busy while any is timed."""
        deck = self.production(steps=20000)
        timed = deck["stages"][0]
        later = {key: value for key, value in timed.items() if key not in DRAW_VELOCITIES}
        deck["stages"] = [timed | {"name": "before"}, later, later | {"name": "after"}]
        deck["output"] = {"log": {"every": "5000 steps"}}

        def ns_per_day(out: str, runs: int, *options: str) -> float:
            self.mdsim("run", deck, "--overwrite", "--out", out, *options)
            summaries = (self.work / out).rglob("summary.json")
            stages = [json.loads(file.read_text())["stages"]["timed"] for file in summaries]
            if len(stages) != runs:
                raise SystemExit(f"{out} has {len(stages)} summaries, and should have {runs}")
            return float(sum(stage["ns_per_day"] for stage in stages))

        count = 8 if self.mdsim("check", deck)["atoms"] > 10000 else 16
        alone, together = ns_per_day("one", 1), ns_per_day("all", count, f"--replicas={count}")
        return {
            "ns/day alone": alone,
            f"ns/day of {count} replicas": together,
            "their ratio": together / alone,
        }


def main() -> None:
    measures = ["speed", "options", "start", "force_error", "drift", "output_cost", "replicas"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("systems", type=Path, metavar="SYSTEMS")
    parser.add_argument("names", nargs="*", default=["dhfr", "apoa1", "apoa1x12", "lj"])
    parser.add_argument("--measure", nargs="+", choices=measures, default=["speed"])
    parser.add_argument("--device", default="gpu")
    options = parser.parse_args()
    for name in options.names:
        with tempfile.TemporaryDirectory() as work:
            benchmark = Benchmark(options.systems.resolve(), name, Path(work), options.device)
            for measure in options.measure:
                if benchmark.deck.exists() and measure != "speed":
                    print(f"{name:10} {measure:28} NOT RUN: this deck has only a speed")
                    continue
                for label, value in getattr(benchmark, measure)().items():
                    print(f"{name:10} {label:28} {value:.4g}", flush=True)


if __name__ == "__main__":
    main()
