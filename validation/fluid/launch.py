"""Runs a deck through fluidsim, and reads its log and samples."""

import json
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from checks import Check
from runs import Array, Deck, Table, read_table, run_program

COLLISIONS = ("bgk", "trt", "regularized", "cumulant")


@dataclass
class Results:
    log: Table
    samples: dict[str, Table]


@dataclass
class Fluidsim:
    program: str
    device: str
    threads: int = 1

    def run(self, deck: Deck | Path, *options: str) -> Results:
        with tempfile.TemporaryDirectory() as scratch:
            out = Path(scratch) / "out"
            path = deck if isinstance(deck, Path) else Path(scratch) / "deck.yaml"
            if not isinstance(deck, Path):
                path.write_text(json.dumps(deck))
            command = [self.program, "run", str(path), "--out", str(out), "--quiet", *options]
            run_program([*command, "--device", self.device, "--threads", str(self.threads)])
            samples = {file.stem: read_table(file) for file in out.glob("samples/*.csv")}
            return Results(read_table(out / "log.csv"), samples)


Cases = dict[str, Callable[[Fluidsim], list[Check]]]


def unit_box(*cells: int) -> Deck:
    """A domain with these numbers of cells that starts at the origin and is 1 long along y."""
    return {"min": [0] * len(cells), "max": [n / cells[1] for n in cells], "cells": cells}


def cell_centres(cells: int) -> Array:
    """The centres of the unit square's cells x cells grid, one point in each row."""
    along = (np.arange(cells) + 0.5) / cells
    return np.stack(np.meshgrid(along, along), axis=-1).reshape(-1, 2)
