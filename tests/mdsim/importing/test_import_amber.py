"""`mdsim import` of mdin files."""

import pytest
import yaml

from imported import imported, imported_text, refusals
from program import DATA
from runner import ROOT

PEPTIDE = ROOT / "inputs/peptide/peptide"
SYSTEM = ["--topology", f"{PEPTIDE}.prmtop.gz", "--coordinates", f"{PEPTIDE}.rst7.gz"]

MINIMIZE = "Minimise\n &cntrl\n  imin=1, maxcyc=200, ncyc=100,\n /\n"
HEAT = """\
Heat
 &cntrl
  nstlim=1000, dt=0.002, ntc=2, ntf=2,
  ntt=3, gamma_ln=2.0, tempi=10.0, temp0=300.0, nmropt=1,
  ntr=1, restraint_wt=5.0, restraintmask=':1-3 & !@H=',
 /
 &wt type='TEMP0', istep1=0, istep2=800, value1=10.0, value2=300.0 /
 &wt type='TEMP0', istep1=801, istep2=1000, value1=300.0, value2=300.0 /
 &wt type='END' /
"""
PRODUCE = """\
Produce
 &cntrl
  irest=1, ntx=5, nstlim=500, dt=0.002, ntc=2, ntf=2,
  ntt=1, ntp=1, taup=2.0, ntpr=100, ntwx=250, iwrap=1,
 /
"""


def test_a_protocol_becomes_one_deck(mdsim):
    text = imported_text(mdsim, {"min.in": MINIMIZE, "heat.in": HEAT, "md.in": PRODUCE}, *SYSTEM)
    deck = yaml.safe_load(text)
    minimize, ramp, hold, produce = deck["stages"]
    assert deck["system"]["constraints"] == "h-bonds"
    assert (deck["forces"]["cutoff"], deck["forces"]["lj_modifier"]) == ("8 A", "none")
    assert minimize["minimize"]["max_steps"] == 200
    assert (ramp["steps"], hold["steps"]) == (800, 200)
    assert ramp["velocities"] == {"temperature": "10 K"}
    assert list(ramp["thermostat"].values()) == ["langevin", "10 K", "2 /ps", "300 K"]
    assert list(hold["thermostat"].values()) == ["langevin", "300 K", "2 /ps"]
    restraint = {"select": "resindex 0-2 and not name H*", "k": "10 kcal/mol/A^2"}
    assert ramp["restraints"] == hold["restraints"] == [restraint]
    assert not {"velocities", "restraints"} & produce.keys()
    assert produce["barostat"]["compressibility"] == "4.46e-05 /bar"
    assert deck["output"]["log"] == {"every": "100 steps"}
    assert deck["output"]["trajectory"] == {"every": "0.5 ps", "format": "netcdf"}
    assert "# Stochastic velocity rescaling replaces Berendsen's thermostat." in text


def test_a_namelist_as_people_type_it_gives_the_same_deck(mdsim):
    typed = HEAT.replace(",\n", " ! a, b=c\r\n").replace(", ", " ").replace("ntt=", "NTT = ")
    typed = typed.replace("0.002", "2d-3").replace("&cntrl", "&CNTRL").replace(" /", " &end")
    decks = [imported_text(mdsim, {"heat.in": text}, *SYSTEM) for text in (HEAT, typed)]
    assert decks[0] == decks[1]


@pytest.mark.parametrize(
    ("mask", "selection"),
    [
        (":1,3@CA,C,N", "(resindex 0 2 and name CA C N)"),
        ("!:WAT,Na+,XYZ", "not resname WAT"),
        ("(@1-5,CA | :NME) & !@/H", "((serial 1-5 or name CA) or resname NME) and not element H"),
    ],
)
def test_a_mask_becomes_a_selection(mdsim, mask, selection):
    mdin = HEAT.replace(":1-3 & !@H=", mask)
    (restraint,) = imported(mdsim, {"heat.in": mdin}, *SYSTEM)["stages"][0]["restraints"]
    assert restraint["select"] == selection


def test_restraints_may_be_given_as_groups(mdsim):
    mdin = MINIMIZE.replace("imin=1", "imin=1, ntr=1") + "Hold\n500.0\nRES 1 2\nEND\nEND\n"
    (restraint,) = imported(mdsim, {"min.in": mdin}, *SYSTEM)["stages"][0]["restraints"]
    assert restraint == {"select": "resindex 0-1", "k": "1000 kcal/mol/A^2"}


def test_groups_find_atoms_by_name_and_the_last_one_has_an_atom(mdsim):
    groups = (
        "First\n10.0\nATOM 1 9\nEND\n\n2.5\nFIND\nCA * * ALA\nP * * POPC\nSEARCH\nRES 1 9999\nEND\n"
    )
    groups += "Absent\n1\nFIND\nO3 * * CHL1\nSEARCH\nRES 1 9999\nEND\nEND\n"
    mdin = MINIMIZE.replace("imin=1", "imin=1, ntr=1") + groups
    deck = imported(mdsim, {"min.in": mdin}, *SYSTEM, "--reference", SYSTEM[3])
    first, second = deck["stages"][0]["restraints"]
    assert first == {"select": "index 0-7", "k": "20 kcal/mol/A^2", "reference": "input"}
    assert "(resname ALA and name CA)" in second["select"]
    assert deck["system"]["reference"] == SYSTEM[3]


def test_charmm_guis_dihedral_restraints_get_the_force_constants_of_its_readme(mdsim):
    well = "&rst iat=5,7,9,15, r1=-190, r2=-180, r3=-170, r4=-160, rk2=FC, rk3=FC /\n"
    (mdsim.folder / "dihe.restraint").write_text(well)
    (mdsim.folder / "README").write_text(
        'sed -e "s/FC/300.0/g" dihe.restraint > ${mini_prefix}.rest\n'
        "set fc = {'200.0','80.0'}\n"
        'sed -e "s/FC/${fc[${cnt}]}/g" dihe.restraint > ${istep}.rest\n'
    )
    (mdsim.folder / "step6.2_run.rest").write_text(well.replace("FC", "5"))
    mdin = MINIMIZE.replace("imin=1", "imin=1, nmropt=1") + " &wt type='END' /\nDISANG={}.rest\n"
    files = {f"step6.{k}_run.mdin": mdin.format(f"step6.{k}_run") for k in range(3)}
    assert [stage["nmr_restraints"] for stage in imported(mdsim, files, *SYSTEM)["stages"]] == [
        {"file": "dihe.restraint", "fc": 300},
        {"file": "dihe.restraint", "fc": 200},
        "step6.2_run.rest",
    ]


def test_a_surface_tension_is_that_of_all_interfaces(mdsim):
    mdin = PRODUCE.replace("ntp=1", "ntp=3, csurften=3, gamma_ten=17, ninterface=2")
    barostat = imported(mdsim, {"md.in": mdin}, *SYSTEM)["stages"][0]["barostat"]
    assert (barostat["coupling"], barostat["surface_tension"]) == ("semi-isotropic", "34 dyn/cm")


def test_all_bonds_may_be_constrained(mdsim):
    mdin = PRODUCE.replace("ntc=2, ntf=2", "ntc=3, ntf=3")
    assert imported(mdsim, {"md.in": mdin}, *SYSTEM)["system"]["constraints"] == "all-bonds"


def test_the_12_6_4_terms_are_those_of_the_prmtop(mdsim):
    ions = ["--topology", DATA / "lj_12_6_4.prmtop.gz", "--coordinates", DATA / "lj_12_6_4.rst7.gz"]
    on, off = ({"min.in": MINIMIZE.replace("imin=1", f"imin=1, ntb=0, lj1264={k}")} for k in (1, 0))
    assert "the prmtop has no LENNARD_JONES_CCOEF" in refusals(mdsim, on, *SYSTEM)[0]
    assert "can't leave out" in refusals(mdsim, off, *ions)[0]
    assert imported(mdsim, on, *ions)["stages"]


def test_generalised_born_has_no_box_and_no_surface_term(mdsim):
    system = ["--topology", DATA / "vacuum.prmtop.gz", "--coordinates", DATA / "vacuum.rst7.gz"]
    mdin = MINIMIZE.replace("imin=1", "imin=1, igb=5, saltcon=0.1, cut=999")
    deck = imported(mdsim, {"min.in": mdin}, *system)
    assert deck["system"]["box"] == "none"
    solvent = {"model": "obc2", "salt": "0.1 mol/L", "surface": False, "dielectric": 78.5}
    assert deck["forces"] == {"implicit_solvent": solvent}


def test_all_that_cant_be_honoured_is_named_with_its_line(mdsim):
    mdin = HEAT.replace("ntc=2, ntf=2", "ntc=4, icfe=1").replace("tempi", "temppi")
    mdin = mdin.replace(":1-3 & !@H=", ":1<:5") + "DISANG=dist.rst\n"
    lines = "\n".join(refusals(mdsim, {"bad.in": mdin}, *SYSTEM))
    assert "bad.in:3: ntc = 4: Roil takes 1, 2, 3" in lines
    assert "bad.in:3: icfe = 1: Roil has no free-energy perturbation" in lines
    assert "bad.in:4: 'temppi' is no known setting; did you mean 'tempi'?" in lines
    assert "bad.in:5: the mask ':1<:5': Roil doesn't select by distance" in lines
    assert "bad.in:10: there is no file 'dist.rst'" in lines
