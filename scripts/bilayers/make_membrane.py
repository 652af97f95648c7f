"""Writes inputs/membrane: 40 DLPC lipids in water, with CHARMM36, as a GROMACS job.

The parameters and the equilibrated patch that the lipids are cut from come with OpenMM.
"""

from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
import openmm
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
from openmm import app, unit

FOLDER = INPUTS / "membrane"
DATA = Path(app.__file__).parent / "data"
PER_LEAFLET, AREA_PER_LIPID = 20, 0.64  # nm^2
HEADING = """\
; DLPC in TIP3P water. The parameters are CHARMM36's, by the MacKerell lab, as OpenMM has them:
; J. B. Klauda et al., J. Phys. Chem. B 114, 7830 (2010).

"""
FORCES: Mdp = {
    "constraints": "h-bonds",
    "coulombtype": "PME",
    "rcoulomb": 1.2,
    "vdw-modifier": "Force-switch",
    "rvdw-switch": 1.0,
    "rvdw": 1.2,
}
THERMOSTAT: Mdp = {"tcoupl": "v-rescale", "tc-grps": "DLPC SOL", "tau-t": "1 1", "ref-t": "303 303"}
BAROSTAT: Mdp = {
    "pcoupl": "C-rescale",
    "pcoupltype": "semiisotropic",
    "tau-p": 5,
    "ref-p": "1 1",
    "compressibility": "4.5e-5 4.5e-5",
}
# For each equilibration: the force constants on the phosphorus atoms and on the chiral centres.
RESTRAINTS = [(1000, 1000), (400, 400), (400, 200), (200, 200), (40, 100), (10, 25)]


def plain(values: list[Any]) -> list[Any]:
    return [
        value.value_in_unit_system(unit.md_unit_system) if unit.is_quantity(value) else value
        for value in values
    ]


def terms_of(system: Any, kind: type, name: str) -> list[list[Any]]:
    """The atoms and parameters of each term, in the System's forces of that kind."""
    return [
        plain(getattr(force, f"get{name}Parameters")(index))
        for force in system.getForces()
        if isinstance(force, kind)
        for index in range(getattr(force, f"getNum{name}s")())
    ]


def lennard_jones_sections(types: list[str]) -> str:
    entries: dict[str, dict[str, str]] = {}
    for file in ("charmm36.xml", "charmm36/water.xml"):
        root = ElementTree.parse(DATA / file).getroot()
        for node in [*root.iterfind("AtomTypes/Type"), *root.iterfind("LennardJonesForce/Atom")]:
            entries.setdefault(node.get("name") or node.attrib["type"], {}).update(node.attrib)

    def in_pairs(name: str, key: str) -> float:
        return float(entries[name].get(f"{key}14", entries[name][key]))

    atoms = [
        [name, app.Element.getBySymbol(entries[name]["element"]).atomic_number]
        + [entries[name]["mass"], 0, "A"]
        + [float(entries[name][key]) for key in ("sigma", "epsilon")]
        for name in [*types, "OT", "HT"]
    ]
    pairs = [
        [a, b, 1, (in_pairs(a, "sigma") + in_pairs(b, "sigma")) / 2]
        + [(in_pairs(a, "epsilon") * in_pairs(b, "epsilon")) ** 0.5]
        for k, a in enumerate(types)
        for b in types[k:]
        if "sigma14" in entries[a] | entries[b]
    ]
    return section("atomtypes", atoms) + section("pairtypes", pairs)


def bonded_terms(system: Any, bonds: set[frozenset[int]]) -> dict[str, list[Any]]:
    """For each directive: the terms' atoms, and their function and parameters."""
    springs = {
        frozenset(term[:2]): term[2:] for term in terms_of(system, openmm.HarmonicBondForce, "Bond")
    }
    angles = [
        ((a, b, c), (5, np.degrees(angle), k, *springs.get(frozenset((a, c)), (0, 0))))
        for a, b, c, angle, k in terms_of(system, openmm.HarmonicAngleForce, "Angle")
    ]
    propers = [
        (tuple(atoms), (9, np.degrees(phase), k, n))
        for *atoms, n, phase, k in terms_of(system, openmm.PeriodicTorsionForce, "Torsion")
    ]
    impropers = [
        (tuple(atoms), (2, np.degrees(angle), 2 * k))
        for *atoms, (k, angle) in terms_of(system, openmm.CustomTorsionForce, "Torsion")
    ]
    lengths = [(tuple(sorted(pair)), (1, *springs[pair])) for pair in springs if pair in bonds]
    return {"bond": lengths, "angle": angles, "dihedral": propers + impropers}


def topology_text(lipid: Any, waters: int) -> str:
    field = app.ForceField("charmm36.xml")
    system = field.createSystem(lipid, residueTemplates={next(lipid.residues()): "DLPC"})
    template = {atom.name: atom for atom in field.getMatchingTemplates(lipid)[0].atoms}
    names = [atom.name for atom in lipid.atoms()]
    types = [template[name].type for name in names]
    serial = {name: index + 1 for index, name in enumerate(names)}

    text = HEADING + section("defaults", [[1, 2, "yes", 1, 1]])
    text += lennard_jones_sections(sorted(set(types)))
    molecule = section("moleculetype", [["DLPC", 3]]) + section(
        "atoms",
        [
            [k, template[n].type, 1, "DLPC", n, k, template[n].parameters["charge"]]
            for n, k in serial.items()
        ],
    )
    bonds = {frozenset((a.index, b.index)) for a, b in lipid.bonds()}
    for kind, terms in bonded_terms(system, bonds).items():
        by_types = set()
        for atoms, parameters in terms:
            key = tuple(types[atom] for atom in atoms)
            by_types.add((*min(key, key[::-1]), *parameters))
        text += section(f"{kind}types", sorted(by_types))
        lines = {(*(atom + 1 for atom in atoms), parameters[0]) for atoms, parameters in terms}
        molecule += section(f"{kind}s", sorted(lines))
    neighbours = [{b for bond in bonds if a in bond for b in bond} for a in range(len(names))]
    near = [set().union(*(neighbours[b] for b in first)) for first in neighbours]
    third = [set().union(*(neighbours[b] for b in second)) - second for second in near]
    molecule += section(
        "pairs", [(a + 1, b + 1, 1) for a, far in enumerate(third) for b in sorted(far) if a < b]
    )
    molecule += only_if(
        "POSRES", section("position_restraints", [[serial["P"], 1, 0, 0, "POSRES_FC_LIPID"]])
    )
    centre = [serial[name] for name in ("C1", "C3", "C2", "O21")]
    molecule += only_if(
        "DIHRES", section("dihedral_restraints", [[*centre, 1, -120, 2.5, "DIHRES_FC"]])
    )

    water = section("moleculetype", [["SOL", 2]])
    hydrogens = [[k + 1, "HT", 1, "SOL", f"HW{k}", 1, 0.417] for k in (1, 2)]
    water += section("atoms", [[1, "OT", 1, "SOL", "OW", 1, -0.834], *hydrogens])
    water += section("settles", [[1, 1, 0.09572, 0.15139]])
    water += section("exclusions", [[1, 2, 3], [2, 1, 3], [3, 1, 2]])
    system_sections = section("system", [["DLPC bilayer"]])
    system_sections += section("molecules", [["DLPC", 2 * PER_LEAFLET], ["SOL", waters]])
    return (text + molecule + water + system_sections).strip() + "\n"


def cut_patch(pdb: Any) -> tuple[list[Residue], Array]:
    """The lipids and waters nearest to the middle of the patch, and their box."""
    positions = pdb.getPositions(asNumpy=True).value_in_unit(unit.nanometer)
    whole = np.array(pdb.topology.getUnitCellDimensions().value_in_unit(unit.nanometer))
    edge = (PER_LEAFLET * AREA_PER_LIPID) ** 0.5
    box = np.array([edge, edge, whole[2]])
    lipids: list[Residue] = []
    waters: list[Array] = []
    for residue in pdb.topology.residues():
        atoms = list(residue.atoms())
        points = positions[[atom.index for atom in atoms]]
        points -= np.floor(points.mean(axis=0) / whole) * whole + (whole - box) / 2
        if residue.name == "HOH":
            waters.append(points)
        else:
            lipids.append(("DLPC", [atom.name for atom in atoms], points))

    def offset(points: Array) -> float:
        return float(np.abs(points.mean(axis=0)[:2] - edge / 2).max())

    middle = np.mean([points[:, 2].mean() for *_, points in lipids])
    lipids.sort(key=lambda lipid: offset(lipid[2]))
    kept: list[Residue] = []
    for side in (1, -1):
        kept += [lipid for lipid in lipids if side * (lipid[2][0, 2] - middle) > 0][:PER_LEAFLET]
    # A water goes if it overlaps with what now lies across the boundary.
    occupied = np.concatenate([points for *_, points in kept])
    for points in waters:
        if offset(points) > edge / 2:
            continue
        gaps = (occupied - points[0] + box / 2) % box - box / 2
        if np.linalg.norm(gaps, axis=1).min() > 0.2:
            kept.append(("SOL", ["OW", "HW1", "HW2"], points))
            occupied = np.concatenate([occupied, points[:1]])
    return kept, box


def write_settings() -> list[str]:
    def restrained(position: int, dihedral: int) -> Mdp:
        return {"define": f"-DPOSRES -DPOSRES_FC_LIPID={position} -DDIHRES -DDIHRES_FC={dihedral}"}

    minimize: Mdp = {"integrator": "steep", "emtol": 1000, "nsteps": 5000}
    runs = {"em": ("Minimisation", restrained(*RESTRAINTS[0]) | minimize | FORCES)}
    for step, constants in enumerate(RESTRAINTS, 1):
        settings = restrained(*constants) | {"dt": 0.001 if step <= 3 else 0.002, "nsteps": 50_000}
        settings |= FORCES | THERMOSTAT
        if step == 1:
            settings |= {"gen-vel": "yes", "gen-temp": 303}
        if step >= 3:
            settings |= BAROSTAT | {"refcoord-scaling": "all"}
        runs[f"eq{step}"] = (f"Equilibration {step} of {len(RESTRAINTS)}", settings)
    production: Mdp = {"dt": 0.002, "nsteps": 5_000_000, "nstxout-compressed": 50_000}
    runs["md"] = ("Production", production | FORCES | THERMOSTAT | BAROSTAT)
    for name, (title, settings) in runs.items():
        write_mdp(FOLDER / f"{name}.mdp", title, settings)
    return list(runs)


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    pdb = app.PDBFile(str(DATA / "DLPC.pdb"))
    # The file has the last character of a long name in front, as in 0C21 for C210.
    for atom in pdb.topology.atoms():
        if atom.name[0].isdigit():
            atom.name = atom.name[1:] + atom.name[0]
    residues, box = cut_patch(pdb)
    lipid = app.Modeller(pdb.topology, pdb.positions)
    lipid.delete(list(pdb.topology.residues())[1:])
    lipid.topology.setPeriodicBoxVectors(None)
    waters = len(residues) - 2 * PER_LEAFLET
    (FOLDER / "membrane.top").write_text(topology_text(lipid.topology, waters))
    runs = write_settings()
    write_minimized(FOLDER, gro_text("DLPC bilayer", residues, box))
    write_deck(
        FOLDER,
        "A CHARMM36 lipid bilayer, through six stages of weakening restraints: a job for a GPU",
        runs,
    )


if __name__ == "__main__":
    main()
