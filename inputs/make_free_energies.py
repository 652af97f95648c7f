"""Writes the systems of hydration/ and binding/, with AmberTools, ParmEd and OpenMM.

Each molecule is sketched here, relaxed under GAFF2, and given AM1-BCC charges at that geometry.
"""

import gzip
import math
import os
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import openmm
import parmed

HERE = Path(__file__).resolve().parent
Point = tuple[float, float, float]
SINGLE_POINT = "qm_theory='AM1', scfconv=1.d-8, maxcyc=0"
DUMMY_TYPE = "dummy 1 1.008 0.0 A 0.0 0.0\n"


@dataclass
class Sketch:
    """Elements with rough positions in Å, and bonds with their orders. Atoms count from 1."""

    atoms: list[tuple[str, Point]] = field(default_factory=list)
    bonds: list[tuple[int, int, int]] = field(default_factory=list)

    def add(self, element: str, position: Point, *partners: int, order: int = 1) -> int:
        self.atoms.append((element, position))
        self.bonds += [(partner, len(self.atoms), order) for partner in partners]
        return len(self.atoms)

    def molfile(self) -> str:
        lines = ["", "", "", f"{len(self.atoms):3}{len(self.bonds):3}" + "  0" * 8 + "999 V2000"]
        lines += [f"{x:10.4f}{y:10.4f}{z:10.4f} {element:3} 0" for element, (x, y, z) in self.atoms]
        lines += [f"{first:3}{second:3}{order:3}  0" for first, second, order in self.bonds]
        return "\n".join([*lines, "M  END", ""])


def sketch_ethanol() -> Sketch:
    sketch = Sketch()
    methyl = sketch.add("C", (-1.25, -0.25, 0))
    middle = sketch.add("C", (0, 0.6, 0), methyl)
    sketch.add("H", (1.95, 0.3, 0), sketch.add("O", (1.15, -0.25, 0), middle))
    sketch.add("H", (-2.15, 0.37, 0), methyl)
    for side in (-0.89, 0.89):
        sketch.add("H", (-1.27, -0.9, side), methyl)
        sketch.add("H", (0, 1.25, side), middle)
    return sketch


def sketch_guest(has_methyl: bool) -> Sketch:
    """Benzene or toluene, along z. They share their first 11 atoms, and differ in the 12th."""
    sketch = Sketch()

    def around(place: int, radius: float) -> Point:
        return (radius * math.sin(place * math.pi / 3), 0, radius * math.cos(place * math.pi / 3))

    for place in range(6):
        sketch.add("C", around(place, 1.4))
    sketch.bonds += [(k + 1, (k + 1) % 6 + 1, 1 + k % 2) for k in range(6)]
    for place in range(1, 6):
        sketch.add("H", around(place, 2.48), place + 1)
    tip = sketch.add("C" if has_methyl else "H", around(0, 2.9 if has_methyl else 2.48), 1)
    for x, y in [(0, 1.02), (0.88, -0.51), (-0.88, -0.51)] if has_methyl else []:
        sketch.add("H", (x, y, 3.3), tip)
    return sketch


def sketch_cucurbituril(units: int = 7) -> Sketch:
    """Glycoluril units around the z axis, each joined to the next by two methylene groups."""
    sketch = Sketch()

    def at(unit: float, radius: float, along: float, z: float) -> Point:
        cosine, sine = math.cos(2 * math.pi * unit / units), math.sin(2 * math.pi * unit / units)
        return (radius * cosine - along * sine, radius * sine + along * cosine, z)

    nitrogens = {}
    for unit in range(units):
        methines = {side: sketch.add("C", at(unit, 5.8, 0.78 * side, 0)) for side in (-1, 1)}
        sketch.bonds.append((methines[-1], methines[1], 1))
        for side, methine in methines.items():
            sketch.add("H", at(unit, 6.8, 1.2 * side, 0), methine)
        for rim in (-1, 1):
            carbonyl = sketch.add("C", at(unit, 4.75, 0, 1.9 * rim))
            sketch.add("O", at(unit, 4.2, 0, 3 * rim), carbonyl, order=2)
            for side, methine in methines.items():
                position = at(unit, 5.1, 1.1 * side, 1.22 * rim)
                nitrogens[unit, rim, side] = sketch.add("N", position, carbonyl, methine)
    for unit in range(units):
        for rim in (-1, 1):
            ends = nitrogens[unit, rim, 1], nitrogens[(unit + 1) % units, rim, -1]
            bridge = sketch.add("C", at(unit + 0.5, 5.35, 0, 1.87 * rim), *ends)
            sketch.add("H", at(unit + 0.5, 4.9, 0, 2.87 * rim), bridge)
            sketch.add("H", at(unit + 0.5, 6.43, 0, 2 * rim), bridge)
    return sketch


def call(line: str, *more: str) -> None:
    subprocess.run([*line.split(), *more], check=True, stdout=subprocess.DEVNULL)


def build(names: list[str], margin: float = 0) -> Any:
    """The molecules in one ParmEd structure, with a cube of TIP3P water if there is a margin."""
    lines = ["source leaprc.gaff2", "source leaprc.water.tip3p"]
    for name in names:
        lines += [f"loadamberparams {name}.frcmod", f"{name} = loadmol2 {name}.mol2"]
    lines.append(f"system = combine {{{' '.join(names)}}}")
    lines += [f"solvatebox system TIP3PBOX {margin} iso 0.8"] if margin else []
    Path("leap.in").write_text("\n".join([*lines, "saveamberparm system s.prmtop s.rst7", "quit"]))
    call("tleap -f leap.in")
    return parmed.load_file("s.prmtop", "s.rst7")


def parametrize(name: str, sketch: Sketch) -> None:
    """Writes NAME.mol2 and NAME.frcmod."""
    antechamber = f"antechamber -i {name}.mol -fi mdl -o {name}.mol2 -fo mol2 -at gaff2 -rn {name}"
    Path(f"{name}.mol").write_text(sketch.molfile())
    call(antechamber)
    call(f"parmchk2 -i {name}.mol2 -f mol2 -o {name}.frcmod -s gaff2")
    rough = build([name])
    platform = openmm.Platform.getPlatformByName("Reference")
    context = openmm.Context(rough.createSystem(), openmm.VerletIntegrator(1), platform)
    context.setPositions(rough.positions)
    openmm.LocalEnergyMinimizer.minimize(context, 0.1)
    positions = context.getState(getPositions=True).getPositions(asNumpy=True)
    relaxed = positions.value_in_unit(openmm.unit.angstrom)
    sketch.atoms = [(atom[0], tuple(at)) for atom, at in zip(sketch.atoms, relaxed, strict=True)]
    Path(f"{name}.mol").write_text(sketch.molfile())
    # The search for equivalent atoms takes ages on the host, whose geometry is symmetric anyway.
    call(f"{antechamber} -c bcc -eq {int(len(sketch.atoms) < 50)}", "-ek", SINGLE_POINT)
    # The charges have three decimals, which leaves the molecule a small net charge.
    molecule = parmed.load_file(f"{name}.mol2")
    excess = sum(atom.charge for atom in molecule.atoms) / len(molecule.atoms)
    for atom in molecule.atoms:
        atom.charge -= excess
    molecule.save(f"{name}.mol2", overwrite=True)


def hybrid_molecule(a: Any, b: Any) -> str:
    """The [ moleculetype ] of A, with B as its state B. A's last atoms become dummies.

    The dummies keep their bonded terms. Here the two molecules have the same torsions.
    """

    def terms_of(terms: Any, count: int) -> dict[tuple[int, ...], Any]:
        atoms = ([getattr(term, f"atom{k + 1}").idx + 1 for k in range(count)] for term in terms)
        return {min((*each,), (*each[::-1],)): t.type for each, t in zip(atoms, terms, strict=True)}

    def listed(atoms: tuple[int, ...]) -> str:
        return " ".join(f"{atom:2}" for atom in atoms)

    lines = ["[ moleculetype ]", "LIG 3", "", "[ atoms ]"]
    lines.append("; nr type residue name cgnr charge mass, and then state B: type charge mass")
    for k, atom in enumerate(a.atoms):
        other = b.atoms[k] if k < len(b.atoms) else None
        state_b = f"{other.type} {other.charge:9.6f} {other.mass}" if other else "dummy 0 1.008"
        lines.append(
            f"{k + 1:2} {atom.type} 1 LIG {atom.name:3} {k + 1:2} {atom.charge:9.6f} "
            f"{atom.mass:5}   {state_b}"
        )
    for section, count, text in (
        ("bonds", 2, lambda type: f"{type.req / 10:.5f} {type.k * 836.8:.1f}"),
        ("angles", 3, lambda type: f"{type.theteq:.2f} {type.k * 8.368:.2f}"),
    ):
        lines += ["", f"[ {section} ]"]
        in_b = terms_of(getattr(b, section), count)
        for atoms, type_a in terms_of(getattr(a, section), count).items():
            lines.append(f"{listed(atoms)} 1  {text(type_a)}  {text(in_b.get(atoms, type_a))}")
    ends = {(each.atom1.idx + 1, each.atom4.idx + 1) for each in a.dihedrals if not each.ignore_end}
    lines += ["", "[ pairs ]", *(f"{listed(pair)} 1" for pair in sorted(ends))]
    lines += ["", "[ dihedrals ]"]
    for each in a.dihedrals:
        atoms = tuple(atom.idx + 1 for atom in (each.atom1, each.atom2, each.atom3, each.atom4))
        values = f"{each.type.phase:.0f} {each.type.phi_k * 4.184:.4f} {each.type.per}"
        lines.append(f"{listed(atoms)} {4 if each.improper else 9}  {values}")
    return "\n".join([*lines, "", ""])


def write_packed(path: str, text: str) -> None:
    (HERE / f"{path}.gz").write_bytes(gzip.compress(text.encode(), mtime=0))


def write_leg(name: str, molecules: list[str], margin: float) -> None:
    """Toluene comes last among the molecules, and guest.itp takes its place."""
    system = build(molecules, margin)
    system.save(f"{name}.top")
    system.save(f"{name}.gro")
    text = Path(f"{name}.top").read_text()
    # ParmEd's heading names the user and the machine.
    types, *blocks = text[text.index("[ defaults ]") :].split("[ moleculetype ]")
    blocks = ["[ moleculetype ]" + block for block in blocks]
    blocks[len(molecules) - 1] = '#include "guest.itp"\n\n'
    heading = "; GAFF2 with AM1-BCC charges, in TIP3P water\n\n"
    write_packed(
        f"binding/{name}.top", f"{heading}{types.rstrip()}\n{DUMMY_TYPE}\n{''.join(blocks)}"
    )
    write_packed(f"binding/{name}.gro", Path(f"{name}.gro").read_text())


def main() -> None:
    parametrize("ETH", sketch_ethanol())
    build(["ETH"], 11.5)
    for ending in ("prmtop", "rst7"):
        write_packed(f"hydration/ethanol.{ending}", Path(f"s.{ending}").read_text())

    parametrize("CB7", sketch_cucurbituril())
    parametrize("LIG", sketch_guest(has_methyl=True))
    parametrize("BEN", sketch_guest(has_methyl=False))
    hybrid = hybrid_molecule(build(["LIG"]), build(["BEN"]))
    (HERE / "binding/guest.itp").write_text("; Toluene in state A, and benzene in B\n\n" + hybrid)
    write_leg("bound", ["CB7", "LIG"], 9)
    write_leg("free", ["LIG"], 10.5)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        main()
