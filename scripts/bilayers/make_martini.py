"""Writes inputs/martini: 128 POPC lipids in water, with Martini 3, as a GROMACS job.

The lipids start as straight rods on a square grid, and the water beads on a cubic one.
"""

import itertools

import numpy as np
from job_files import (
    INPUTS,
    Array,
    Mdp,
    Residue,
    gro_text,
    only_if,
    section,
    write_deck,
    write_mdp,
    write_minimized,
)

FOLDER = INPUTS / "martini"
ROWS, SPACING, WATER_LAYERS = 8, 0.81, 7
HEADING = """\
; POPC in water. The parameters are those of Martini 3.0.0 for these beads, from the Marrink lab's
; martini-forcefields (Apache-2.0 licence).

"""
# Each bead's name, type and charge, and its place in a rod: across it, and from the midplane.
BEADS = [
    ("NC3", "Q1", 1, 0, 6), ("PO4", "Q5", -1, 0, 5),
    ("GL1", "SN4a", 0, 0, 4), ("GL2", "N4a", 0, 1, 4),
    ("C1A", "C1", 0, 0, 3), ("D2A", "C4h", 0, 0, 2), ("C3A", "C1", 0, 0, 1), ("C4A", "C1", 0, 0, 0),
    ("C1B", "C1", 0, 1, 3), ("C2B", "C1", 0, 1, 2), ("C3B", "C1", 0, 1, 1), ("C4B", "C1", 0, 1, 0),
]  # fmt: skip
# The length in nm, and the force constant.
BONDS = {
    "NC3 PO4": (0.40, 7000), "PO4 GL1": (0.42, 1350), "GL1 GL2": (0.312, 2500),
    "GL1 C1A": (0.47, 5000), "C1A D2A": (0.47, 3800), "D2A C3A": (0.47, 3800),
    "C3A C4A": (0.47, 3800), "GL2 C1B": (0.47, 3600), "C1B C2B": (0.47, 3800),
    "C2B C3B": (0.47, 3800), "C3B C4B": (0.47, 3800),
}  # fmt: skip
ANGLES = {
    "PO4 GL1 GL2": (108, 21.5), "PO4 GL1 C1A": (139.1, 31.2), "GL1 C1A D2A": (180, 35),
    "C1A D2A C3A": (120, 35), "D2A C3A C4A": (180, 35), "GL2 C1B C2B": (180, 35),
    "C1B C2B C3B": (180, 35), "C2B C3B C4B": (180, 35),
}  # fmt: skip
# The lower triangles of sigma in nm and of epsilon in kJ/mol, in the order of the types.
MASSES = {"C1": 72, "C4h": 72, "N4a": 72, "SN4a": 54, "Q1": 72, "Q5": 72, "W": 72}
SIGMAS = [
    [0.47],
    [0.47, 0.47],
    [0.47, 0.47, 0.47],
    [0.43, 0.43, 0.43, 0.41],
    [0.485, 0.47, 0.47, 0.43, 0.47],
    [0.62, 0.485, 0.47, 0.43, 0.47, 0.47],
    [0.47, 0.465, 0.465, 0.425, 0.465, 0.465, 0.47],
]
EPSILONS = [
    [3.39],
    [3.07, 3.52],
    [2.79, 3.24, 3.39],
    [2.16, 2.77, 2.93, 2.6],
    [2.578, 3.776, 4.726, 4.236, 3.98],
    [2.046, 2.64, 4.887, 4.386, 3.79, 6.45],
    [2.06, 2.42, 3.5, 3.0, 5.22, 6.34, 4.65],
]
FORCES: Mdp = {
    "coulombtype": "Reaction-Field",
    "rcoulomb": 1.1,
    "epsilon-r": 15,
    "epsilon-rf": 0,
    "rvdw": 1.1,
    "nstlist": 20,
    "rlist": 1.35,
    "verlet-buffer-tolerance": -1,
}
BATHS: Mdp = {
    "tcoupl": "v-rescale",
    "tc-grps": "POPC W",
    "tau-t": "1 1",
    "ref-t": "310 310",
    "pcoupl": "C-rescale",
    "pcoupltype": "semiisotropic",
    "tau-p": 4,
    "ref-p": "1 1",
    "compressibility": "3e-4 3e-4",
}


def topology_text(waters: int) -> str:
    serial = {bead[0]: index + 1 for index, bead in enumerate(BEADS)}
    types = list(MASSES)
    pairs = [
        [types[a], types[b], 1, SIGMAS[a][b], EPSILONS[a][b]]
        for a in range(len(types))
        for b in range(a + 1)
    ]
    atoms = [[serial[n], kind, 1, "POPC", n, serial[n], charge] for n, kind, charge, *_ in BEADS]
    # A flat-bottomed restraint leaves each phosphate free within a layer, 0.2 nm to either side.
    layer = [[serial["PO4"], 2, 5, 0.2, "LIPIDHEAD_FC"]]
    parts = [
        HEADING,
        section("defaults", [[1, 2]]),
        section("atomtypes", [[name, mass, 0, "A", 0, 0] for name, mass in MASSES.items()]),
        section("nonbond_params", pairs),
        section("moleculetype", [["POPC", 1]]),
        section("atoms", atoms),
        section("bonds", [[*map(serial.get, k.split()), 1, *v] for k, v in BONDS.items()]),
        section("angles", [[*map(serial.get, k.split()), 2, *v] for k, v in ANGLES.items()]),
        only_if("LIPIDHEAD_FC", section("position_restraints", layer)),
        section("moleculetype", [["W", 1]]),
        section("atoms", [[1, "W", 1, "W", "W", 1, 0]]),
        section("system", [["POPC bilayer"]]),
        section("molecules", [["POPC", 2 * ROWS**2], ["W", waters]]),
    ]
    return "".join(parts).strip() + "\n"


def build() -> tuple[list[Residue], Array]:
    random = np.random.default_rng(1)
    edge, per_row = ROWS * SPACING, 13
    water_spacing, half_thickness = edge / per_row, 2.35
    box = np.array([edge, edge, 2 * half_thickness + WATER_LAYERS * water_spacing])
    rod = np.array([[0.28 * across, 0.28 * across, 0.2 + 0.33 * up] for *_, across, up in BEADS])
    names = [bead[0] for bead in BEADS]
    residues: list[Residue] = []
    for side, i, j in itertools.product((1, -1), range(ROWS), range(ROWS)):
        points = rod * [1, 1, side] + [i * SPACING, j * SPACING, box[2] / 2]
        residues.append(("POPC", names, points + random.normal(0, 0.02, rod.shape)))
    for site in np.ndindex(per_row, per_row, WATER_LAYERS):
        point = (np.array([site]) + 0.5) * water_spacing + [0, 0, box[2] / 2 + half_thickness]
        residues.append(("W", ["W"], (point + random.normal(0, 0.04, 3)) % box))
    return residues, box


def write_settings() -> list[str]:
    def restrained(k: int, timestep: float) -> Mdp:
        own: Mdp = {"define": f"-DLIPIDHEAD_FC={k}", "dt": timestep, "nsteps": 20_000}
        return own | FORCES | BATHS | {"refcoord-scaling": "all"}

    minimize: Mdp = {"integrator": "steep", "emtol": 200, "nsteps": 5000}
    production: Mdp = {"dt": 0.02, "nsteps": 5_000_000, "nstxout-compressed": 50_000}
    runs = {
        "em": ("Minimisation", minimize | FORCES),
        "eq1": (
            "Equilibration 1 of 2",
            restrained(200, 0.005) | {"gen-vel": "yes", "gen-temp": 310},
        ),
        "eq2": ("Equilibration 2 of 2", restrained(20, 0.02)),
        "md": ("Production", production | FORCES | BATHS),
    }
    for name, (title, settings) in runs.items():
        write_mdp(FOLDER / f"{name}.mdp", title, settings)
    return list(runs)


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    residues, box = build()
    (FOLDER / "martini.top").write_text(topology_text(len(residues) - 2 * ROWS**2))
    runs = write_settings()
    write_minimized(FOLDER, gro_text("POPC bilayer", residues, box))
    write_deck(FOLDER, "A coarse-grained lipid bilayer with Martini 3, for 100 ns", runs)


if __name__ == "__main__":
    main()
