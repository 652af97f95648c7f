"""The named numbers of a molecular simulation that can change as it runs."""

import math
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from roil._arrays import checked
from roil._errors import InputError

if TYPE_CHECKING:
    from roil.md._simulation import Simulation

_QUANTITIES = {"temperature": "temperature", "max_force": "force", "pressure_tolerance": "pressure"}


class Parameters(Mapping[str, float]):
    """The present stage's parameters, in the deck's units. A new value holds until the next stage.

    They are "temperature" under a thermostat, and "restraints.N.k", "collective_restraints.N.k" and
    "collective_restraints.N.target" for the stage's restraints, counted from 0. A dihedral's target
    is in degrees, as in the log, and its k is per square radian. A change rebuilds nothing.
    """

    def __init__(self, simulation: "Simulation") -> None:
        self._simulation = simulation

    def _scale(self, name: str) -> float | None:
        """From the engine's units to the deck's. None for a parameter that is the engine's own."""
        scale = self._simulation._scale
        if name in _QUANTITIES:
            return scale(_QUANTITIES[name])
        group, *rest = name.split(".")
        if group == "restraints":
            return scale("stiffness")
        if group != "collective_restraints":
            return None
        keys = self._simulation._stage_keys()[group][int(rest[0])]
        if "force" in keys:
            return None
        if "variable" in keys:
            keys = self._simulation.deck["variables"][keys["variable"]]
        is_angle = keys["type"] in ("angle", "dihedral")
        is_length = not is_angle and keys["type"] not in ("coordination", "expression")
        if rest[1] == "k":
            return scale("stiffness" if is_length else "energy")
        return scale("length") if is_length else math.degrees(1) if is_angle else 1

    def _values(self) -> dict[str, float]:
        values = self._simulation._engine.parameters()
        return {name: values[name] * scale for name in values if (scale := self._scale(name))}

    def __getitem__(self, name: str) -> float:
        return self._values()[name]

    def __setitem__(self, name: str, value: float) -> None:
        engine = self._simulation._engine
        scale = self._scale(name) if name in engine.parameters() else None
        if not scale:
            known = ", ".join(self) or "none"
            raise InputError(f"there is no parameter '{name}'; at present there are: {known}")
        number = float(checked(name, value, ()))
        engine.set_parameter(name, number / scale)
        self._simulation._changed[name] = number

    def __iter__(self) -> Iterator[str]:
        return iter(self._values())

    def __len__(self) -> int:
        return len(self._values())

    def __repr__(self) -> str:
        return repr(self._values())
