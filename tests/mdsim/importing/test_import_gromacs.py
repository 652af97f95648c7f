"""`mdsim import` of .mdp files."""

import gzip

import pytest
import yaml

from imported import imported, imported_text, refusals
from program import DATA
from runner import ROOT

VILLIN = ROOT / "inputs/villin"
SYSTEM = ["--topology", VILLIN / "villin.top.gz", "--coordinates", VILLIN / "villin.gro.gz"]

EM = "integrator = steep\nemtol = 1000\nnsteps = 500\ncoulombtype = PME\n"
NVT = """\
define = -DPOSRES
integrator = md
dt = 0.002
nsteps = 1000
constraints = h-bonds
coulombtype = PME
rvdw = 0.9
rcoulomb = 0.9
DispCorr = EnerPres
tcoupl = nose-hoover
tc-grps = System
tau-t = 0.5
ref-t = 300
gen-vel = yes
gen-temp = 250
"""
MD = NVT.replace("define = -DPOSRES\n", "").replace("gen-vel = yes", "gen-vel = no") + (
    "pcoupl = Parrinello-Rahman\npcoupltype = semiisotropic\ntau-p = 5\nref-p = 1 2\n"
    "compressibility = 4.5e-5 0\nnstxout-compressed = 500\ncompressed-x-grps = Protein\n"
)


def test_a_protocol_becomes_one_deck(mdsim):
    text = imported_text(mdsim, {"em.mdp": EM, "nvt.mdp": NVT, "md.mdp": MD}, *SYSTEM)
    deck = yaml.safe_load(text)
    em, nvt, md = deck["stages"]
    assert deck["forces"]["cutoff"] == "0.9 nm"
    assert em["minimize"] == {"max_force": "1000 kJ/mol/nm", "max_steps": 500}
    assert nvt["thermostat"] == {"type": "nose-hoover", "temperature": "300 K", "tau": "0.5 ps"}
    assert (nvt["velocities"], nvt["defines"]) == ({"temperature": "250 K"}, ["POSRES"])
    assert not {"velocities", "defines", "topology_restraints"} & md.keys()
    assert md["barostat"] == {
        "pressure": ["1 bar", "1 bar", "2 bar"],
        "coupling": "semi-isotropic",
        "axes": ["x", "y"],
        "tau": "5 ps",
        "compressibility": "4.5e-05 /bar",
    }
    assert deck["output"]["trajectory"] == {"every": "1 ps", "format": "xtc", "select": "protein"}
    assert [stage["output"]["trajectory"] for stage in (em, nvt, md)] == [
        {"write": False},
        {"write": False},
        {"every": "1 ps"},
    ]
    assert "# Stochastic cell rescaling replaces Parrinello-Rahman." in text
    assert "# This minimisation shares the deck's forces.cutoff, which is 0.9 nm" in text


def test_settings_as_people_type_them_give_the_same_deck(mdsim):
    typed = NVT.replace("tau-t", "TAU_T").replace("nose-hoover", "Nose_Hoover")
    typed = typed.replace(" = ", "\t=").replace("\n", " ; a = b\r\n\r\n") + "energygrps =\n"
    decks = [imported_text(mdsim, {"nvt.mdp": text}, *SYSTEM) for text in (NVT, typed)]
    assert decks[0] == decks[1]


def test_each_group_gets_its_thermostat(mdsim):
    groups = NVT.replace("System", "Protein Non-Protein").replace("0.5", "0.5 1")
    deck = imported(mdsim, {"nvt.mdp": groups.replace("300", "300 310")}, *SYSTEM)
    assert [(bath["select"], bath["temperature"]) for bath in deck["stages"][0]["thermostats"]] == [
        ("protein", "300 K"),
        ("not protein", "310 K"),
    ]


def test_annealing_gives_a_stage_for_each_ramp(mdsim):
    annealing = "annealing = single\nannealing-npoints = 3\nannealing-time = 0 0.5 1.5\n"
    mdp = NVT.replace("= md", "= sd") + annealing + "annealing-temp = 100 200 150\n"
    stages = imported(mdsim, {"heat.mdp": mdp}, *SYSTEM)["stages"]
    assert [(stage["steps"], *stage["thermostat"].values()) for stage in stages] == [
        (250, "langevin", "100 K", "2 /ps", "200 K"),
        (500, "langevin", "200 K", "2 /ps", "150 K"),
        (250, "langevin", "150 K", "2 /ps"),
    ]


def toy_system():
    folder = DATA / "gromacs"
    options = ["--topology", folder / "mixture.top", "--coordinates", folder / "mixture.gro"]
    return f"include = -I{folder / 'library'}\n", options


def test_only_the_defines_that_change_nothing_but_restraints_go_to_the_stages(mdsim):
    include, system = toy_system()
    files = {
        f"step{k}.mdp": f"{include}define = -DRULE=2 {words}\nnsteps = 1\nintegrator = cg\n"
        for k, words in enumerate(["-DPOSRES=1000", "-DPOSRES=200", ""])
    }
    deck = imported(mdsim, files, *system)
    assert deck["system"]["defines"] == ["RULE=2"]
    assert [stage.get("defines") for stage in deck["stages"]] == [
        ["POSRES=1000"],
        ["POSRES=200"],
        None,
    ]

    del files["step2.mdp"]
    deck = imported(mdsim, files, *system)
    assert deck["system"]["defines"] == ["POSRES=200", "RULE=2"]
    assert (deck["stages"][0]["defines"], deck["stages"][1]["topology_restraints"]) == (
        ["POSRES=1000"],
        1,
    )

    dynamics = {name: text.replace("cg", "md") for name, text in files.items()}
    dynamics["step0.mdp"] = dynamics["step0.mdp"].replace("RULE=2", "RULE=3")
    (line,) = refusals(mdsim, dynamics, *system)
    assert "step0.mdp:2: gives system.defines as" in line


@pytest.mark.parametrize("name", ["membrane", "martini"])
def test_the_deck_of_a_bilayer_is_what_its_tutorial_imports(mdsim, name):
    mdsim.call("init", None, name)
    runs = ["em.mdp", *sorted(path.name for path in mdsim.folder.glob("eq*.mdp")), "md.mdp"]
    files = ["--topology", f"{name}.top", "--coordinates", f"{name}.gro.gz"]
    _, deck = (mdsim.folder / f"{name}.yaml").read_text().split("\n", 1)
    assert mdsim.call("import", None, *runs, *files).stdout == deck


def test_the_first_reference_pressure_may_be_a_surface_tension(mdsim):
    mdp = MD.replace("semiisotropic", "surface-tension").replace("ref-p = 1 2", "ref-p = 400 2")
    barostat = imported(mdsim, {"md.mdp": mdp}, *SYSTEM)["stages"][0]["barostat"]
    assert (barostat["pressure"], barostat["surface_tension"]) == ("2 bar", "400 bar nm")


@pytest.mark.parametrize(
    ("change", "section", "expected"),
    [
        (("h-bonds", "all-bonds"), "system", {"constraints": "all-bonds"}),
        (
            ("DispCorr = EnerPres", "vdwtype = PME"),
            "forces",
            {"lj_pme": True, "lj_modifier": "shift"},
        ),
    ],
    ids=["all_bonds", "lj_pme"],
)
def test_further_methods_are_carried_over(mdsim, change, section, expected):
    deck = imported(mdsim, {"nvt.mdp": NVT.replace(*change)}, *SYSTEM)
    assert expected.items() <= deck[section].items()


def test_the_slab_correction_is_carried_over(mdsim):
    *lines, _ = gzip.decompress((VILLIN / "villin.gro.gz").read_bytes()).decode().splitlines()
    (mdsim.folder / "slab.gro").write_text("\n".join([*lines, "9 9 20", ""]))
    mdp = NVT.replace("DispCorr = EnerPres", "ewald-geometry = 3dc")
    deck = imported(mdsim, {"nvt.mdp": mdp}, *SYSTEM[:-1], "slab.gro")
    assert deck["forces"]["slab_correction"]


def test_all_that_cant_be_honoured_is_named_with_its_line(mdsim):
    mdp = NVT + "vdwtype = User\nmorse = yes\nnstep = 5\npcoupl = berendson\nref-t = 310\n"
    lines = "\n".join(refusals(mdsim, {"bad.mdp": mdp}, *SYSTEM))
    assert "bad.mdp:16: vdwtype = User: Roil takes Cut-off" in lines
    assert "bad.mdp:17: morse = yes: Roil has no Morse bonds" in lines
    assert "bad.mdp:18: 'nstep' is no known setting; did you mean 'nsteps'?" in lines
    assert "did you mean 'Berendsen'?" in lines
    assert "bad.mdp:20: ref-t is given twice; first at bad.mdp:13" in lines


def test_runs_must_share_their_forces(mdsim):
    files = {"a.mdp": NVT, "b.mdp": NVT.replace("0.9", "1.0")}
    (line,) = refusals(mdsim, files, *SYSTEM)
    assert "a.mdp:7: gives forces.cutoff as 0.9 nm, but b.mdp:7 as 1 nm" in line


def test_a_mistake_that_only_the_system_shows_names_its_line(mdsim):
    (line,) = refusals(mdsim, {"a.mdp": NVT.replace("0.9", "9")}, *SYSTEM)
    assert "a.mdp:7: forces.cutoff:" in line
    assert "needs --topology" in refusals(mdsim, {"a.mdp": NVT})[0]
