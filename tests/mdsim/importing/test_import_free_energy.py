"""`mdsim import` of an .mdp file's free-energy settings."""

import pytest

from imported import imported, refusals
from runner import ROOT

BINDING = ROOT / "inputs/binding"
SYSTEM = ["--topology", BINDING / "bound.top.gz", "--coordinates", BINDING / "bound.gro.gz"]
PLAIN = """\
integrator = sd
nsteps = 1000
constraints = h-bonds
coulombtype = PME
tc-grps = System
tau-t = 2
ref-t = 300
"""
HYBRID = PLAIN + "free-energy = yes\nsc-alpha = 0.3\ninit-lambda-state = 1\nfep-lambdas = 0 0.5 1\n"


def alchemy_of(mdsim, mdp):
    return imported(mdsim, {"md.mdp": mdp}, *SYSTEM)["alchemy"]


def test_one_lambda_goes_to_all_parts_and_softens_the_charges(mdsim):
    assert alchemy_of(mdsim, HYBRID + "nstdhdl = 200\n") == {
        "soft_core": {
            "type": "beutler",
            "alpha": 0.3,
            "power": 1,
            "sigma": "0.3 nm",
            "coulomb": True,
        },
        "states": dict.fromkeys(["coulomb", "vdw", "bonded", "restraint"], [0, 0.5, 1]),
        "every": "200 steps",
    }


def test_a_molecule_type_is_decoupled(mdsim):
    mdp = PLAIN + (
        "free_energy = yes\ncouple-moltype = CB7\ncouple-lambda0 = vdw\ncouple-lambda1 = none\n"
        "coul-lambdas = 1 1 1\nvdw-lambdas = 0 0.5 1\nsc-function = gapsys\ninit-lambda-state = 0\n"
    )
    alchemy = alchemy_of(mdsim, mdp)
    assert (alchemy["decouple"], alchemy["from"], alchemy["to"]) == ("index 0-125", "vdw", "none")
    assert alchemy["states"] == {"coulomb": [1, 1, 1], "vdw": [0, 0.5, 1]}
    assert alchemy["soft_core"]["vdw_scale"] == 0.85


def test_a_file_without_steps_keeps_its_state(mdsim):
    assert alchemy_of(mdsim, HYBRID.replace("nsteps = 1000", "nsteps = 0"))["state"] == 1


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("delta-lambda = 1e-5", "md.mdp:12: delta-lambda = 1e-5: Roil has windows in equilibrium"),
        ("couple-moltype = MOL", "md.mdp:12: couple-moltype = MOL: the topology has no such"),
        ("sc-r-power = 48", "md.mdp:12: sc-r-power = 48"),
    ],
)
def test_what_roil_lacks_is_refused(mdsim, line, cause):
    assert cause in "\n".join(refusals(mdsim, {"md.mdp": f"{HYBRID}{line}\n"}, *SYSTEM))


def test_runs_must_share_their_states(mdsim):
    files = {"a.mdp": HYBRID, "b.mdp": HYBRID.replace("0.5 1", "0.4 1")}
    assert "gives alchemy.states.bonded as" in "\n".join(refusals(mdsim, files, *SYSTEM))
