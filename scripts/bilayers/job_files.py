"""Writes the files of a GROMACS job, for make_membrane.py and make_martini.py."""

import gzip
import os
import subprocess
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Mdp = dict[str, object]
# A residue's name, its atoms' names, and their positions in nm.
Residue = tuple[str, Sequence[str], Array]

INPUTS = Path(__file__).resolve().parents[2] / "inputs"


def section(name: str, rows: Iterable[Iterable[object]]) -> str:
    def word(value: object) -> str:
        return f"{value:.10g}" if isinstance(value, float) else str(value)

    return "".join([f"[ {name} ]\n", *(" ".join(map(word, row)) + "\n" for row in rows), "\n"])


def only_if(macro: str, text: str) -> str:
    return f"#ifdef {macro}\n{text.strip()}\n#endif\n\n"


def gro_text(title: str, residues: Sequence[Residue], box: Array) -> str:
    rows: list[str] = []
    for number, (residue, names, positions) in enumerate(residues, 1):
        for name, (x, y, z) in zip(names, positions, strict=True):
            rows.append(f"{number:5}{residue:5}{name:>5}{len(rows) + 1:5}{x:8.3f}{y:8.3f}{z:8.3f}")
    return "\n".join([title, str(len(rows)), *rows, " ".join(f"{edge:.4f}" for edge in box), ""])


def write_mdp(path: Path, title: str, settings: Mdp) -> None:
    path.write_text(f"; {title}\n" + "".join(f"{k:24}= {v}\n" for k, v in settings.items()))


def write_minimized(folder: Path, gro: str) -> None:
    """Removes the clashes with GROMACS and the folder's em.mdp, and writes NAME.gro.gz."""
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "raw.gro").write_text(gro)
        mdp = (folder / "em.mdp").read_text().splitlines()
        kept = [line for line in mdp if not line.startswith("nsteps")]
        Path(scratch, "em.mdp").write_text("\n".join([*kept, "nsteps = 200", ""]))
        topology = str(folder / f"{folder.name}.top")
        for arguments in (
            ["grompp", "-f", "em.mdp", "-c", "raw.gro", "-r", "raw.gro", "-p", topology],
            ["mdrun", "-nt", "1", "-c", "done.gro"],
        ):
            subprocess.run(["gmx", "-quiet", *arguments], cwd=scratch, check=True)
        packed = gzip.compress(Path(scratch, "done.gro").read_bytes(), mtime=0)
    (folder / f"{folder.name}.gro.gz").write_bytes(packed)


def write_deck(folder: Path, title: str, runs: Iterable[str]) -> None:
    """The example's deck is what `mdsim import` prints, below a title."""
    name = folder.name
    command = [os.environ.get("MDSIM", "mdsim"), "import", *(f"{run}.mdp" for run in runs)]
    command += ["--topology", f"{name}.top", "--coordinates", f"{name}.gro.gz"]
    deck = subprocess.check_output(command, cwd=folder, text=True)
    (folder / f"{name}.yaml").write_text(f"# {title}\n{deck}")
