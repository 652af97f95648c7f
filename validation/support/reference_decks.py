"""Turns the settings of a reference file into a deck."""

import gzip
from pathlib import Path
from statistics import NormalDist
from typing import Any

import numpy as np

Json = dict[str, Any]

BAR = 16.605390671738468  # The bars in one kJ/mol/nm^3.
PME = {"tolerance": 1e-6}
MANYBODY = {"eam": "eam", "tersoff": "tersoff", "sw": "stillinger-weber"}
# The lambdas' names in an .mdp file, and in a deck.
LAMBDAS = {"coul": "coulomb", "vdw": "vdw", "bonded": "bonded", "restraint": "restraint"}
COUPLINGS = {"vdw-q": "all", "vdw": "vdw", "q": "coulomb", "none": "none"}
PATH_KEYS = {"topology", "coordinates", "include_dirs", "parameters", "file"}


def with_absolute_paths(value: Any, folder: Path, key: str = "") -> Any:
    """Copies a deck, or a part of one, with its relative paths resolved against `folder`."""
    if isinstance(value, dict):
        return {name: with_absolute_paths(each, folder, name) for name, each in value.items()}
    if isinstance(value, list):
        return [with_absolute_paths(each, folder, key) for each in value]
    return str(folder / value) if key in PATH_KEYS else value


def from_openmm(reference: Json, folder: Path) -> Json:
    topology, coordinates, *parameters = (str(folder / name) for name in reference["inputs"])
    system: Json = {"topology": topology, "coordinates": coordinates}
    settings = reference["settings"]
    if model := settings.get("implicit_solvent"):
        solvent = {"model": model.lower(), "salt": f"{settings['salt_molar']} mol/L"}
        return {"system": system, "forces": {"implicit_solvent": solvent | {"surface": False}}}
    if parameters:  # CHARMM's files, which have no box.
        box = [[f"{x} nm" for x in edge] for edge in settings.get("box_vectors", [])]
        system |= {"parameters": parameters, "box": box}
    if not (cutoff := settings.get("lj_cutoff")):
        return {"system": system | {"box": "none"}}
    forces = {
        "cutoff": f"{cutoff} nm",
        "lj_modifier": "none",
        "dispersion_correction": True,
        "electrostatics": PME,
    }
    if start := settings.get("lj_switch_start"):
        forces |= {"lj_modifier": "switch", "switch_from": f"{start} nm"}
    return {"system": system, "forces": forces}


def from_calorine(reference: Json, folder: Path) -> Json:
    structure, model = (str(folder / name) for name in reference["inputs"])
    forces = {"manybody": {"type": "nep", "file": model}}
    return {"units": "metal", "system": {"topology": structure}, "forces": forces}


def from_gromacs(reference: Json, folder: Path) -> Json:
    """The settings are those of an .mdp file."""
    topology, coordinates = (str(folder / name) for name in reference["inputs"])
    mdp = reference["settings"]["mdp"]
    defines = [word.removeprefix("-D") for word in mdp.get("define", "").split()]
    electrostatics: Json = {"method": "pme"} | PME
    if mdp["coulombtype"] == "Reaction-Field":
        electrostatics = {"method": "reaction-field"}
        if dielectric := mdp["epsilon-rf"]:
            electrostatics["dielectric"] = dielectric
    forces = {
        "cutoff": f"{mdp['rvdw']} nm",
        "lj_modifier": mdp["vdw-modifier"].lower().removeprefix("potential-"),
        "electrostatics": electrostatics | {"permittivity": mdp.get("epsilon-r", 1)},
    }
    if start := mdp.get("rvdw-switch"):
        forces["switch_from"] = f"{start} nm"
    system = {"topology": topology, "coordinates": coordinates, "defines": defines}
    return {"system": system, "forces": forces}


def select_molecules(topology: Path, name: str) -> str:
    """A selection of all molecules of one type, in a .top with no includes."""
    data = topology.read_bytes()
    text = (gzip.decompress(data) if topology.suffix == ".gz" else data).decode()
    sizes: dict[str, int] = {}
    section, current, first, ranges = "", "", 0, []
    for line in text.splitlines():
        words = line.partition(";")[0].split()
        if not words:
            continue
        if words[0].startswith("["):
            section = "".join(words).strip("[]")
        elif section == "moleculetype":
            current = words[0]
        elif section == "atoms":
            sizes[current] = sizes.get(current, 0) + 1
        elif section == "molecules":
            end = first + sizes[words[0]] * int(words[1])
            if words[0] == name:
                ranges.append(f"index {first}:{end - 1}")
            first = end
    return " or ".join(ranges)


def alchemy_from_gromacs(reference: Json, folder: Path) -> Json:
    """The `alchemy` section for the free-energy settings of an .mdp file."""
    mdp = reference["settings"]["mdp"]
    lists = {ours: mdp[f"{theirs}-lambdas"].split() for theirs, ours in LAMBDAS.items()}
    alchemy: Json = {"states": {name: list(map(float, words)) for name, words in lists.items()}}
    if mdp["sc-function"] == "gapsys":
        alchemy["soft_core"] = {
            "type": "gapsys",
            "vdw_scale": mdp["sc-gapsys-scale-linpoint-lj"],
            "coulomb_scale": f"{mdp['sc-gapsys-scale-linpoint-q']} nm",
            "sigma": f"{mdp['sc-gapsys-sigma-lj']} nm",
        }
    else:
        alchemy["soft_core"] = {
            "alpha": mdp["sc-alpha"],
            "power": mdp["sc-power"],
            "sigma": f"{mdp['sc-sigma']} nm",
            "coulomb": mdp["sc-coul"] == "yes",
        }
    if molecule := mdp.get("couple-moltype"):
        alchemy |= {
            "decouple": select_molecules(folder / reference["inputs"][0], molecule),
            "from": COUPLINGS[mdp["couple-lambda0"]],
            "to": COUPLINGS[mdp["couple-lambda1"]],
            "intramolecular": mdp["couple-intramol"] == "yes",
        }
    return alchemy


def missing_background_virial(reference: Json, volume: float) -> float:
    """What GROMACS's virial lacks on its diagonal, for a net charge under PME.

    The energy E of the neutralising background goes as 1 / V, so its virial is E. GROMACS adds
    2 E / V instead, which has other units, and leaves the virial depending on `ewald-rtol`.
    """
    settings = reference["settings"]
    mdp = settings.get("mdp", {})
    if mdp.get("coulombtype") != "PME":
        return 0
    splitting = -NormalDist().inv_cdf(mdp["ewald-rtol"] / 2) / np.sqrt(2) / mdp["rcoulomb"]
    # An alchemical state mixes the backgrounds of its two ends.
    share = reference.get("lambda", {}).get("coul", 0)
    first, last = (reference.get(name, 0) for name in ("net_charge", "net_charge_b"))
    squares = (1 - share) * first**2 + share * last**2
    energy = -np.pi * settings["coulomb_constant"] * squares / (2 * volume * splitting**2)
    return float(energy - 2 * energy / volume)


def virial_pressure_of(reference: Json) -> Json | None:
    """In bar, where the reference gives the sum of r ⊗ F in kJ/mol instead."""
    if "virial" not in reference:
        return reference.get("virial_pressure")
    volume = np.linalg.det(reference["settings"]["box_vectors"])
    missing = missing_background_virial(reference, volume)
    return {
        name: (value + missing * (name[0] == name[1])) / volume * BAR
        for name, value in reference["virial"].items()
    }


def from_lammps(reference: Json, folder: Path) -> Json:
    """The settings are the commands of an input script."""
    commands = [line.split() for line in reference["settings"]]
    last = {name: words for name, *words in commands}
    (units,), (style, *cutoffs) = last["units"], last["pair_style"]
    data, *potentials = (str(folder / name) for name in reference["inputs"])
    lammps: Json = {}
    for name, *words in commands:
        term, _, kind = name.partition("_")
        if kind == "style" and term not in ("pair", "kspace"):
            lammps[name] = words[0]
        if kind == "coeff" and term != "pair":
            lammps.setdefault(name, {})[words[0]] = words[1:]
    system: Json = {"topology": data, "lammps": lammps}
    forces: Json = {}
    if potentials:
        forces["manybody"] = {"type": MANYBODY[style.split("/")[0]], "file": potentials}
        if elements := last["pair_coeff"][3:]:
            system["elements"] = elements
        return {"units": units, "system": system, "forces": forces}

    length, energy = {"lj": ("", ""), "real": (" A", " kcal/mol"), "metal": (" A", " eV")}[units]
    lammps["pair_style"] = style
    forces["cutoff"] = cutoffs[-1] + length
    forces["lj_modifier"] = "shift" if ["pair_modify", "shift", "yes"] in commands else "none"
    if "charmm" in style:
        forces |= {"lj_modifier": "charmm-switch", "switch_from": cutoffs[0] + length}
    if "coul" in style:
        forces["electrostatics"] = PME
    if last.get("special_bonds") == ["fene"]:
        forces["special_bonds"] = {"lj": [0, 1, 1], "coulomb": [0, 1, 1]}
    for _, a, b, epsilon, sigma, *pair_cutoff in (
        each for each in commands if each[0] == "pair_coeff"
    ):
        pair = {"type": "lennard-jones", "between": [a, b]}
        sizes = {"epsilon": epsilon + energy, "sigma": sigma + length}
        forces.setdefault("pair", []).append(
            pair | sizes | {"cutoff": (pair_cutoff or cutoffs)[0] + length}
        )
    return {"units": units, "system": system, "forces": forces | {"dispersion_correction": False}}


def nist_rows(path: Path, count: int) -> list[list[str]]:
    return [line.split() for line in path.read_text().splitlines() if line.strip()][-count:]


def write_shifted_force_table(path: Path, cutoff: float) -> None:
    """Tabulates u(r) - u(rc) - (r - rc) u'(rc) for the Lennard-Jones u, in LAMMPS's format."""
    r = np.linspace(0.7, cutoff, 20_000)
    energy, force = 4 * (r**-12 - r**-6), 24 * (2 * r**-13 - r**-7)
    columns = zip(r, energy - energy[-1] + (r - cutoff) * force[-1], force - force[-1], strict=True)
    rows = (f"{i} {r} {energy} {force}" for i, (r, energy, force) in enumerate(columns, 1))
    path.write_text("\n".join(["LJ", f"N {len(r)}", "", *rows, ""]))


def from_nist_lj(case: Json, folder: Path, scratch: Path) -> Json:
    """Writes the configuration as extended XYZ."""
    lattice = " ".join(str(value) for value in np.ravel(case["box_vectors"]))
    lines = [str(case["atoms"]), f'Lattice="{lattice}" Properties=species:S:1:pos:R:3']
    lines += [" ".join(["A", *row[1:4]]) for row in nist_rows(folder / case["file"], case["atoms"])]
    (scratch / "atoms.xyz").write_text("\n".join([*lines, ""]))
    pair = {"type": "lennard-jones", "epsilon": 1, "sigma": 1, "cutoff": case["cutoff"]}
    if case.get("truncation") == "linear_force_shift":
        write_shifted_force_table(scratch / "lj.table", case["cutoff"])
        pair = {"type": "table", "file": "lj.table", "cutoff": case["cutoff"]}
    return {
        "units": "lj",
        "system": {"topology": "atoms.xyz", "types": {"A": {"mass": 1}}},
        "forces": {"pair": [pair], "lj_modifier": "none"},
    }


def from_nist_spce(case: Json, model: Json, folder: Path, scratch: Path) -> Json:
    """Writes the configuration as a LAMMPS data file."""
    count = case["molecules"]
    (ax, _, _), (bx, by, _), (cx, cy, cz) = case["box_vectors"]
    lines = [
        "SPC/E",
        "",
        f"{3 * count} atoms",
        f"{2 * count} bonds",
        "2 atom types",
        "1 bond types",
    ]
    lines += [f"0 {ax} xlo xhi", f"0 {by} ylo yhi", f"0 {cz} zlo zhi", f"{bx} {cx} {cy} xy xz yz"]
    lines += ["", "Atoms # full", ""]
    for i, (_, x, y, z, element) in enumerate(nist_rows(folder / case["file"], 3 * count)):
        kind = 1 if element == "O" else 2
        lines.append(f"{i + 1} {i // 3 + 1} {kind} {model[f'q_{element}']} {x} {y} {z}")
    lines += ["", "Bonds", ""]
    lines += [f"{i + 1} 1 {i // 2 * 3 + 1} {i // 2 * 3 + 2 + i % 2}" for i in range(2 * count)]
    (scratch / "water.data").write_text("\n".join([*lines, ""]))
    oxygens = {
        "type": "lennard-jones",
        "between": ["O", "O"],
        "epsilon": f"{model['epsilon_O_over_kB'] * model['kB']} J",
        "sigma": f"{model['sigma_O']} A",
    }
    return {
        "units": "real",
        "system": {
            "topology": "water.data",
            "elements": ["O", "H"],
            "lammps": {"bond_style": "zero"},
        },
        "forces": {
            "cutoff": f"{case['cutoff']} A",
            "pair": [{"type": "none"}, oxygens],
            "lj_modifier": "none",
            "dispersion_correction": True,
            "electrostatics": PME,
        },
    }
