"""`mdsim import` of the pull settings of .mdp files."""

from imported import imported, refusals
from runner import ROOT

VILLIN = ROOT / "inputs/villin"
SYSTEM = ["--topology", VILLIN / "villin.top.gz", "--coordinates", VILLIN / "villin.gro.gz"]
PULL = """\
dt = 0.002
nsteps = 5000
constraints = h-bonds
coulombtype = PME
pull = yes
pull-ngroups = 3
pull-group1-name = Protein
pull-group2-name = TRP
pull-group3-name = PHE
pull_coord1_groups = 1 2
pull_coord1_k = 1000
"""


def test_a_steered_run_and_an_umbrella_share_their_variable(mdsim):
    hold = PULL + "pull_coord1_dim = N N Y\npull_coord1_start = yes\n"
    deck = imported(mdsim, {"a.mdp": hold + "pull_coord1_rate = 0.01\n", "b.mdp": hold}, *SYSTEM)
    (variable,) = deck["variables"].values()
    assert (variable["type"], variable["axes"]) == ("distance", ["z"])
    spring = {
        "variable": "pull_coord1",
        "k": "1000 kJ/mol/nm^2",
        "target": "0 nm",
        "relative": True,
    }
    assert [stage["collective_restraints"] for stage in deck["stages"]] == [
        [spring | {"final_target": "0.1 nm"}],
        [spring],
    ]


def test_a_rate_counts_from_the_time_zero(mdsim):
    text = PULL + "tinit = 10\npull_coord1_start = yes\npull_coord1_rate = 0.01\n"
    (spring,) = imported(mdsim, {"a.mdp": text}, *SYSTEM)["stages"][0]["collective_restraints"]
    assert (spring["target"], spring["final_target"]) == ("0.1 nm", "0.2 nm")


def test_other_geometries_and_types_are_carried(mdsim):
    first = PULL + (
        "pull_coord1_geometry = direction\npull_coord1_vec = 0 1 1\n"
        "pull_coord1_type = constant-force\n"
    )
    second = PULL.replace("groups = 1 2", "groups = 2 1 2 3") + (
        "pull_coord1_geometry = angle\npull_coord1_type = flat-bottom\npull_coord1_init = 90\n"
    )
    deck = imported(mdsim, {"a.mdp": first, "b.mdp": second}, *SYSTEM)
    along, angle = deck["variables"].values()
    assert (along["type"], along["direction"]) == ("position", [0, 1, 1])
    assert angle["groups"][:2] == along["groups"]
    (force,), (wall,) = (stage["collective_restraints"] for stage in deck["stages"])
    assert force == {"variable": "pull_coord1", "force": "-1000 kJ/mol/nm"}
    assert (wall["variable"], wall["wall"], wall["target"]) == ("pull_coord1_b", "upper", "90 deg")


def test_what_roil_lacks_is_refused_by_line(mdsim):
    text = PULL + "pull_coord1_geometry = cylinder\npull_coord1_type = constraint\n"
    first, second = refusals(mdsim, {"a.mdp": text}, *SYSTEM)
    assert first.startswith("a.mdp:12:")
    assert second.startswith("a.mdp:13:")
