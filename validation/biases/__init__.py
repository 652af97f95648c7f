"""Alanine dipeptide in vacuum, as inputs/alanine has it."""

from runs import INPUTS, Deck

KT = 0.0083144626 * 300


def make_deck(*stages: Deck) -> Deck:
    """Each stage gets a name, a time step and a thermostat, unless it is a minimisation."""
    thermostat = {"type": "langevin", "temperature": "300 K", "friction": "1 /ps"}
    dynamics = {"timestep": "2 fs", "thermostat": thermostat}
    return {
        "seed": 1,
        "system": {
            "topology": str(INPUTS / "alanine/alanine.prmtop.gz"),
            "coordinates": str(INPUTS / "alanine/alanine.rst7.gz"),
            "box": "none",
        },
        "variables": {
            "phi": {"type": "dihedral", "groups": [f"index {k}" for k in (4, 6, 8, 14)]},
            "psi": {"type": "dihedral", "groups": [f"index {k}" for k in (6, 8, 14, 16)]},
        },
        "stages": [
            {"name": f"stage{number}", **({} if "minimize" in stage else dynamics), **stage}
            for number, stage in enumerate(stages)
        ],
    }
