"""Compares the area per lipid of inputs/membrane and inputs/martini with GROMACS's.

Each replica goes through the example's imported stages of weakening restraints in mdsim. Both
engines then continue it from the same .mdp file, side by side. GMX names the GROMACS program.
"""

import argparse
import gzip
import os
import shutil
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from checks import Check, NotRun, run_checks
from runs import INPUTS, Array, make_parser, read_table, require_known, run_program
from support.timeseries import mean_and_error

GMX = os.environ.get("GMX", "gmx")
Mdp = dict[str, object]
SAMPLE_STEPS = 200


@dataclass
class Bilayer:
    lipids_per_leaflet: int
    # What replaces the example's settings: in all runs, in its equilibrations, and in production.
    always: Mdp
    equilibration: Mdp
    production: Mdp
    # The steps of production that follow the equilibration, before the engines part.
    relaxation_steps: int


# The area of a cold all-atom bilayer takes nanoseconds to relax, so this one is run hot.
HOT: Mdp = {"mass-repartition-factor": 3, "ref-t": "353 353", "gen-temp": 353, "tau-p": 2}
BILAYERS = {
    "membrane": Bilayer(20, HOT, {"nsteps": 4000}, {"dt": 0.004, "nsteps": 5_000_000}, 100_000),
    "martini": Bilayer(64, {}, {"nsteps": 4000}, {"nsteps": 2_000_000}, 100_000),
}


def edit_mdp(source: Path, target: Path, changes: Mdp) -> None:
    lines = [line.split("=", 1) for line in source.read_text().splitlines() if "=" in line]
    settings = {name.strip(): value.strip() for name, value in lines} | changes
    target.write_text("".join(f"{name} = {value}\n" for name, value in settings.items()))


class Replica:
    def __init__(self, options: argparse.Namespace, name: str, folder: Path, seed: int) -> None:
        self.options, self.name, self.folder = options, name, folder
        self.start = time.monotonic()
        self.bilayer = bilayer = BILAYERS[name]
        shutil.copytree(INPUTS / name, folder)
        packed = (folder / f"{name}.gro.gz").read_bytes()
        (folder / "start.gro").write_bytes(gzip.decompress(packed))

        def write(source: str, target: str, changes: Mdp, seed: int = seed) -> None:
            changes = bilayer.always | changes | {"ld-seed": seed}
            if "nsteps" in changes:
                changes["nsteps"] = max(round(int(str(changes["nsteps"])) * options.scale), 1)
            edit_mdp(folder / f"{source}.mdp", folder / f"{target}.mdp", changes)

        self.preparation = ["em", *sorted(path.stem for path in folder.glob("eq*.mdp")), "relax"]
        write("em", "em", {})
        for run in self.preparation[1:-1]:
            write(run, run, bilayer.equilibration)
        production = bilayer.production | {"nstxout-compressed": 0}
        write("md", "relax", production | {"nsteps": bilayer.relaxation_steps})
        sampling: Mdp = {"nstenergy": SAMPLE_STEPS, "nstlog": 0, "continuation": "yes"}
        write("md", "md", production | sampling, seed + 1000)

    def import_and_run(self, runs: list[str], coordinates: str, out: str, *more: str) -> None:
        mdsim = self.options.mdsim
        files = ["--topology", f"{self.name}.top", "--coordinates", coordinates]
        deck = run_program(
            [mdsim, "import", *(f"{run}.mdp" for run in runs), *files], cwd=self.folder
        )
        (self.folder / f"{out}.yaml").write_text(deck.stdout)
        line = [mdsim, "run", f"{out}.yaml", "--out", out, "--device", self.options.device]
        run_program([*line, "--threads", "1", "--quiet", *more], (0, 75), cwd=self.folder)

    def seconds_left(self) -> float:
        return float(max(self.options.seconds - (time.monotonic() - self.start), 3))

    def prepare(self) -> None:
        self.import_and_run(self.preparation, "start.gro", "prepared")

    def areas_of_mdsim(self) -> Array:
        limit = ["--walltime", f"{self.seconds_left():.0f}s"] if self.options.seconds else []
        self.import_and_run(["md"], "prepared/final.gro", "produced", *limit)
        log = read_table(self.folder / "produced/log.csv")
        return log["box_x"] * log["box_y"] / self.bilayer.lipids_per_leaflet

    def areas_of_gromacs(self) -> Array:
        def gmx(line: str, answer: str = "") -> None:
            run_program([GMX, "-quiet", *line.split()], cwd=self.folder, input=answer)

        gmx(f"grompp -f md.mdp -c prepared/final.gro -p {self.name}.top -o md.tpr")
        limit = f"-maxh {self.seconds_left() / 3600}" if self.options.seconds else ""
        gmx(f"mdrun -deffnm md -noconfout {limit} {self.options.mdrun}")
        gmx("energy -f md.edr -o box.xvg -xvg none", "Box-X\nBox-Y\n")
        _, x, y = np.loadtxt(self.folder / "box.xvg", unpack=True)
        return np.asarray(x * y / self.bilayer.lipids_per_leaflet, float)


def pooled_mean(replicas: list[Array]) -> tuple[float, float]:
    """The mean without each replica's first tenth, which the engines share, and its standard error.

    That is the larger of those from the autocorrelation and from the scatter of the replicas.
    """
    kept = [areas[len(areas) // 10 :] for areas in replicas]
    mean, error = mean_and_error(np.concatenate(kept))
    if len(kept) > 1:
        scatter = np.std([areas.mean() for areas in kept], ddof=1) / np.sqrt(len(kept))
        error = max(error, float(scatter))
    return mean, error


def compare(options: argparse.Namespace, name: str) -> list[Check]:
    if not shutil.which(GMX):
        return [NotRun(name, "needs GROMACS")]
    with tempfile.TemporaryDirectory() as work, ThreadPoolExecutor(2 * options.jobs) as pool:
        replicas = [Replica(options, name, Path(work, str(k)), k + 1) for k in range(options.jobs)]
        list(pool.map(Replica.prepare, replicas))
        pending = {
            "mdsim": pool.map(Replica.areas_of_mdsim, replicas),
            "GROMACS": pool.map(Replica.areas_of_gromacs, replicas),
        }
        areas = {engine: list(results) for engine, results in pending.items()}
    means = {engine: pooled_mean(series) for engine, series in areas.items()}
    for engine, (mean, error) in means.items():
        steps = SAMPLE_STEPS * sum(map(len, areas[engine]))
        each = ", ".join(f"{series.mean():.4f}" for series in areas[engine])
        print(f"{name}, {engine}: {mean:.4f} +- {error:.4f} nm^2 from {steps} steps ({each})")
    (found, ours), (expected, theirs) = means.values()
    error = float(np.hypot(ours, theirs))
    return [Check(f"{name}: area per lipid, nm^2", found, expected, 0.02 * expected, error)]


def main() -> int:
    parser = make_parser(__doc__)
    parser.add_argument("cases", nargs="*", default=list(BILAYERS))
    parser.add_argument("--scale", type=float, default=1, help="a factor on all runs' lengths")
    parser.add_argument("--seconds", type=int, help="ends production so long after the start")
    parser.add_argument("--mdrun", default="-ntmpi 1 -ntomp 2", help="options for gmx mdrun")
    options = parser.parse_args()
    require_known(parser, options.cases, BILAYERS)
    if options.quick:
        options.scale /= 10
    return run_checks({name: partial(compare, options, name) for name in options.cases})


if __name__ == "__main__":
    sys.exit(main())
