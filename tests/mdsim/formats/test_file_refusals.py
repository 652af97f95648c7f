"""What a reader can't use, it names with file and line."""

import pytest

from samples import Sample

TOP, GRO = "mixture.top", "mixture.gro"
FIELD = "library/toy.ff/forcefield.itp"
GROMACS = [
    (TOP, "2  3  1\n", "2  3  8  0 1\n", "[ bonds ] of function 8 (tabulated)"),
    (TOP, "3  4  5  1\n", "3  4  5  9  0.5 25\n", "[ angles ] of function 9 (linear)"),
    (TOP, "[ cmap ]", "[ angle_restraints ]", "[ angle_restraints ]"),
    (TOP, "12  6  7  1  0.4", "12  6  7  3  0.4", "[ virtual_sites2 ] of function 3"),
    (TOP, "12  6  7  1  0.4", "12  6  7  1", "lacks parameters"),
    (TOP, "1  2\n", "2  9\n", "no parameters for [ bonds ] of function 1 between N O"),
    (TOP, "1  2\n", "1  13\n", "atom 13 is out of range"),
    (TOP, "1  2\n", "2  2\n", "the same atom twice"),
    (TOP, "1  4  1\n", "1  4  2\n", "need their five parameters"),
    (TOP, "soft_bond", "stiff_bond", "found 'stiff_bond'"),
    (TOP, " 9  O ", " 9  OX ", "'OX' is not in [ atomtypes ]"),
    (TOP, " 9  O ", " 19  O ", "expected atom 9"),
    (TOP, "Chain  2", "Chian  2", "did you mean 'Chain'"),
    (TOP, "solvent.itp", "water.itp", "'toy.ff/water.itp' was not found"),
    (TOP, "#ifdef POSRES", "#ifndef X\n#ifdef POSRES", "no #endif"),
    (TOP, "#ifdef POSRES", "#if POSRES", "no #if"),
    (FIELD, '"cmap.itp"', '"forcefield.itp"', "the includes form a cycle"),
    (FIELD, "  1       RULE", "  2       RULE", "Buckingham"),
    (GRO, " CA    3 ", " CA    3 x", "expected a number"),
    (GRO, "2.4 2.5 2.6 ", "2.4 2.5 ", "the 3 or 9 numbers of the box"),
]
DATA = "opls.data"
LAMMPS = [
    (DATA, "Atoms # full", "Atoms # sphere", "but not 'sphere'"),
    (DATA, "Bond Coeffs # harmonic", "Bond Coeffs # morse", "the bond style 'morse'"),
    (DATA, "Bond Coeffs # harmonic", "Bond Coeffs", "doesn't state its bond style"),
    (DATA, "Pair Coeffs # lj/cut/coul/long", "Pair Coeffs # lj/class2", "'lj/class2'"),
    (DATA, "Angle Coeffs # harmonic", "BondBond Coeffs", "'BondBond Coeffs', a cross term"),
    (DATA, "Masses", "Mases", "did you mean 'Masses'"),
    (DATA, "Bonds\n\n1 1 1 3\n", "Bonds\n\n", "'Bonds' has 39 lines, but the header calls for 40"),
    (DATA, "3 atom types", "5 crossterms\n3 atom types", "'5 crossterms'"),
    (DATA, "1 1 1 3\n", "1 1 1 4\n", "no atom has the id 4"),
    (DATA, "1 1 1 3\n", "1 3 1 3\n", "bond type 3 is out of range"),
    (DATA, "1 300 1.52", "1 300", "takes 2 coefficients"),
    (DATA, "1 12.011", "1 nan", "a finite number"),
    (DATA, "Branched chains", "units = si", "the units are 'si'"),
]
XML = "charmm36.xml"
OPENMM = [
    (XML, 'type="MonteCarloBarostat"', 'type="GBSAOBCForce"', "a GBSAOBCForce"),
    (XML, 'method="4"', 'method="5"', "'LJPME'"),
    (XML, 'energy="k*', 'energy="k*theta+k*', "CustomTorsionForce with the energy 'k*theta+k*"),
    (XML, 'energy="acoef', 'energy="1/r+acoef', "CustomNonbondedForce with the energy '1/r+"),
    (XML, '<Particle mass="14.007"', '<Particle mass="-1"', "can't be negative"),
    (XML, ' p1="0"', ' p1="97"', 'p1="97" is out of range'),
    (XML, "</Particles>", "</Particle>", "damaged or cut short"),
    ("charmm36.state.xml", "<Position x", "<Position w", "lacks 'x'"),
]
CASES = [
    *(("gromacs/rule_1", *case) for case in GROMACS),
    *(("lammps/opls", *case) for case in LAMMPS),
    *(("openmm/charmm36", *case) for case in OPENMM),
    ("openmm/psf", "psf.pdb", "  CA  ALA", "  CA  ALA    ", "expected a number"),
    ("lammps/eam_fs", "invented.eam.fs", "3 Ni Cu Al", "3 Ni Cu Fe", "no element 'Al', only Ni Cu"),
    ("lammps/eam_fs", "invented.eam.fs", "3 Ni Cu Al", "2 Ni Cu Al", "counts 2 elements"),
    ("lammps/eam", "Cu.eam", " 4.7\n", " 4.7 1\n", "'eam/he'"),
    ("lammps/tersoff", "invented.tersoff", "Si Si Si 3", "Si Si Si 3 1", "14 numbers"),
    ("lammps/tersoff", "invented.tersoff", "Si Si Ge 1", "Si Si Si 1", "has an entry already"),
    ("lammps/sw", "invented.sw", "0.5 0\n", "0.5 0.01\n", "'tol'"),
]


@pytest.mark.parametrize(("name", "file", "old", "new", "cause"), CASES, ids=[c[-1] for c in CASES])
def test_a_bad_line_is_named(mdsim, name, file, old, new, cause):
    sample = Sample(mdsim, name)
    line = sample.edit(file, old, new)
    _, place, message = sample.refusal().partition(f"{file}:{line}: ")
    assert place
    assert cause in message


@pytest.mark.parametrize(
    ("name", "file"),
    [
        ("gromacs/rule_1", TOP),
        ("gromacs/rule_1", GRO),
        ("lammps/opls", DATA),
        ("lammps/eam_alloy", "invented.eam.alloy"),
        ("lammps/eam_fs", "invented.eam.fs"),
        ("lammps/sw", "invented.sw"),
        ("openmm/droplet", "droplet.xml"),
        ("openmm/droplet", "droplet.cif"),
        ("openmm/psf", "psf.pdb"),
        ("amber/chamber", "chamber.prmtop"),
        ("charmm/extended", "extended.psf"),
        ("charmm/extended", "extended.crd"),
        ("charmm/standard", "standard.crd"),
        ("charmm/standard", "cmap.prm"),
    ],
)
@pytest.mark.parametrize("kept", [0, 0.45, 0.8])
def test_a_cut_file_is_named(mdsim, name, file, kept):
    sample = Sample(mdsim, name)
    text = sample.read(file)
    sample.write(file, text[: int(kept * len(text))])
    assert f"{file}:" in sample.refusal()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n", "LAMMPS dump"),
        ("* Title\n*\n 3  EXT\n", "this CHARMM file has coordinates but no force field"),
        ("\0\0\0\x0f\0\0\0\x0eVERSION 2022.5\0\0", "GROMACS .tpr"),
        ("<ForceField>\n</ForceField>\n", "expected an OpenMM System"),
        ("Water\n1\n    1SOL     OW    1   0.126   1.624   1.679\n 2 2 2\n", "swapped"),
    ],
)
def test_a_file_of_another_kind_is_recognised(mdsim, text, cause):
    (mdsim.folder / "other").write_text(text)
    assert cause in mdsim.call("check", "system: {topology: other}", status=2).stderr


UNKNOWN = {
    "mol2": "@<TRIPOS>MOLECULE\nwater\n 3 2 1\nSMALL\n",
    "deck": "seed: 1\nunits: real\n",
    "table": "1 2 3\n4 5 6\n7 8 9\n",
    "reals": "1.5 2.5 3.5\n4.5 5.5 6.5\n",
    "binary": "T\0\0\0CORD\0\0\n\0",
    "one line": "Hello",
}


@pytest.mark.parametrize("text", UNKNOWN.values(), ids=UNKNOWN)
@pytest.mark.parametrize(("key", "listed"), [("topology", ".top"), ("coordinates", "mmCIF")])
def test_an_unknown_format_gets_the_list_of_known_ones(mdsim, text, key, listed):
    sample = Sample(mdsim, "amber/chamber")
    sample.write("other", text)
    said = sample.refusal(f"system.{key}=other")
    assert "other:1: the format of this file is unknown" in said
    assert listed in said


PRMTOP, RST7 = "chamber.prmtop", "chamber.rst7"
DAMAGED_AMBER = [
    (PRMTOP, lambda text: text[:3000], "cut short"),
    (PRMTOP, lambda text: text.partition("%FLAG")[0], "there is no %FLAG line"),
    (PRMTOP, lambda text: "\0" * 400 + text[400:], "without a section"),
    (PRMTOP, lambda text: "ACE\n" + "    22" * 12 + "\n", "format of Amber 6"),
    (PRMTOP, lambda text: "", "the file is empty"),
    (RST7, lambda text: text[:300], "cut short"),
    (RST7, lambda text: text.replace("   33", "   3x", 1), "expected the number of atoms"),
    (RST7, lambda text: "title\n" + "   1.000" * 10 + "\n", "trajectory (mdcrd)"),
]


@pytest.mark.parametrize(("file", "damage", "cause"), DAMAGED_AMBER)
def test_a_damaged_amber_file_is_not_called_unknown(mdsim, file, damage, cause):
    sample = Sample(mdsim, "amber/chamber")
    sample.write(file, damage(sample.read(file)))
    said = sample.refusal()
    assert f"{file}:" in said
    assert cause in said
    assert "format of this file is unknown" not in said


@pytest.mark.parametrize(("key", "file"), [("topology", RST7), ("coordinates", PRMTOP)])
def test_swapped_amber_files_are_recognised(mdsim, key, file):
    assert "swapped" in Sample(mdsim, "amber/chamber").refusal(f"system.{key}={file}")


def test_an_element_that_a_three_body_potential_lacks_is_named(mdsim):
    refusal = Sample(mdsim, "lammps/tersoff").refusal("system.elements=[Si, C, Ge]")
    assert "no element 'C', only Si Ge" in refusal


def test_an_overstretched_fene_bond_is_named(mdsim):
    refusal = Sample(mdsim, "lammps/fourier").refusal("system.lammps.bond_coeff.2=[20, 1.45, 0, 1]")
    assert "FENE bond from atom 2" in refusal


def test_the_weights_of_dihedrals_need_lennard_jones_terms(mdsim):
    soft = "forces.pair=[{type: soft, a: 1 eV}]"
    assert "1-4 weights of these dihedrals need" in Sample(mdsim, "lammps/charmm").refusal(soft)


@pytest.mark.parametrize(("name", "named"), [("eam_fs", "Ni Cu Al"), ("sw", "Si Ge")])
def test_numbered_types_need_elements(mdsim, name, named):
    refusal = Sample(mdsim, f"lammps/{name}").refusal("system.elements=null")
    assert f"'elements' must choose among {named}" in refusal
