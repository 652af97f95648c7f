"""Pair potentials and boxes, against sums over all pairs and images."""

import itertools

import numpy as np
import pytest

from program import COPPER, MELT, amber

EDGE = 7.0


def soft(r):
    return 0.3 * (1 + np.cos(np.pi * r / 5))


def lennard_jones(r, epsilon, sigma):
    return 4 * epsilon * ((sigma / r) ** 12 - (sigma / r) ** 6)


def morse(r):
    return 0.3 * (np.exp(-3 * (r - 2.8)) - 2 * np.exp(-1.5 * (r - 2.8)))


# Each with its energy in eV at r in angstrom. The cutoff is 5.
POTENTIALS = {
    "morse, depth: 0.3 eV, alpha: 15 /nm, r0: 2.8 A": morse,
    "buckingham, a: 900 eV, rho: 0.3 A, c: 20 eV A^6": lambda r: 900 * np.exp(-r / 0.3) - 20 / r**6,
    "yukawa, a: 5 eV A, kappa: 0.7 /A": lambda r: 5 * np.exp(-0.7 * r) / r,
    "soft, a: 0.3 eV": soft,
    "dpd, a: 0.2 eV/A": lambda r: 0.5 * (1 - r / 5) ** 2,
    "lennard-jones, epsilon: 0.1 eV, sigma: 2.4 A": lambda r: lennard_jones(r, 0.1, 2.4),
    "table, file: morse.table, cutoff: 5 A": morse,
}


@pytest.fixture
def positions(mdsim):
    """Writes a shaken crystal of two elements, in a box that is thinner than two cutoffs."""
    sites = np.array([p for p in itertools.product(range(4), repeat=3) if sum(p) % 2 == 0])
    positions = sites * EDGE / 4 + np.random.default_rng(1).normal(0, 0.1, sites.shape)
    rows = [f"{'Ni' if i % 2 else 'Cu'} {x} {y} {z}" for i, (x, y, z) in enumerate(positions)]
    heading = f'Lattice="{EDGE} 0 0 0 {EDGE} 0 0 0 {EDGE}" Properties=species:S:1:pos:R:3'
    (mdsim.folder / "atoms.xyz").write_text("\n".join(["32", heading, *rows, ""]))
    r = np.linspace(1, 5.5, 1000)
    force = (morse(r - 1e-6) - morse(r + 1e-6)) / 2e-6
    table = np.column_stack([np.arange(1, 1001), r, morse(r), force])
    np.savetxt(mdsim.folder / "morse.table", table, "%.14g", header="MORSE\nN 1000\n", comments="")
    return positions


def distances(positions, periodic=(True, True, True)):
    """By image, first atom and second atom. That of an atom to itself is large."""
    images = np.array(list(itertools.product(*([-1, 0, 1] if p else [0] for p in periodic))))
    r = np.linalg.norm(positions[:, None] - positions + EDGE * images[:, None, None], axis=-1)
    return np.where(r == 0, 99, r)


def total(mdsim, forces, *options, sets=()):
    deck = f"units: metal\nsystem: {{topology: atoms.xyz}}\nforces: {{cutoff: 5 A, {forces}}}"
    return mdsim.json("energy", deck, "--precision", "double", *options, sets=sets)["total"]


@pytest.mark.parametrize("keys", POTENTIALS, ids=lambda keys: keys.split(",")[0])
def test_each_potential_in_a_thin_box(mdsim, positions, device, keys):
    r = distances(positions)
    found = total(mdsim, f"lj_modifier: none, pair: [{{type: {keys}}}]", "--device", device)
    assert found == pytest.approx(POTENTIALS[keys](r[r < 5]).sum() / 2, rel=1e-6)


@pytest.mark.parametrize("periodic", [(True, True, False), (False, False, False)])
def test_open_axes_and_the_default_shift(mdsim, positions, periodic):
    r = distances(positions, periodic)
    pair = f"pair: [{{type: {next(iter(POTENTIALS))}}}]"
    found = total(mdsim, pair, sets=[f"system.periodic={list(periodic)}"])
    assert found == pytest.approx((morse(r[r < 5]) - morse(5)).sum() / 2, rel=1e-6)


def test_a_cluster_with_no_box(mdsim, positions):
    path = mdsim.folder / "atoms.xyz"
    lines = path.read_text().splitlines()
    path.write_text("\n".join([lines[0], "a cluster", *lines[2:], ""]))
    r = distances(positions, [False] * 3)
    assert total(mdsim, "pair: [{type: soft, a: 0.3 eV}]") == pytest.approx(
        soft(r[r < 5]).sum() / 2
    )


def test_terms_mix_add_up_and_have_their_own_cutoffs(mdsim, positions):
    forces = """mixing: arithmetic, lj_modifier: none, pair: [
        {type: lennard-jones, between: [Cu, Cu], epsilon: 0.1 eV, sigma: 2 A, cutoff: 4 A},
        {type: lennard-jones, between: [Ni, Ni], epsilon: 0.4 eV, sigma: 2.4 A}]"""
    r, nickel = distances(positions), np.arange(32) % 2
    share = (nickel[:, None] + nickel) / 2
    energy = lennard_jones(r, 0.1 * 4**share, 2 + 0.4 * share) * (r < 4 + share)
    assert total(mdsim, forces) == pytest.approx(energy.sum() / 2)

    added = """pair: [{type: soft, a: 0.3 eV}, {type: none, between: [Ni, Ni]},
        {type: dpd, between: [Cu, Ni], a: 0.2 eV/A}]"""
    energy = (soft(r) * (share < 1) + 0.5 * (1 - r / 5) ** 2 * (share == 0.5)) * (r < 5)
    assert total(mdsim, added) == pytest.approx(energy.sum() / 2)


@pytest.mark.parametrize("deck", [MELT, COPPER], ids=["pair", "eam"])
def test_one_cell_has_the_energy_of_a_large_crystal(mdsim, deck):
    large = mdsim.json("energy", deck)
    cell = mdsim.json("energy", deck, sets=["system.lattice.cells=[1, 1, 1]"])
    assert cell["total"] / 4 == pytest.approx(large["total"] / large["atoms"], rel=1e-5)
    assert list(cell["energy"]) == ["lj" if deck == MELT else "manybody"]


def test_a_reaction_field_replaces_pme(mdsim):
    field = ["forces.electrostatics={method: reaction-field, dielectric: 78}"]
    assert "pme" not in mdsim.json("check", amber("triclinic"), sets=field)["derived"]
    ewald = mdsim.json("energy", amber("triclinic"))["energy"]
    found = mdsim.json("energy", amber("triclinic"), sets=field)["energy"]
    assert found["lj"] == pytest.approx(ewald["lj"], rel=1e-5)
    assert 1e-4 < abs(found["coulomb"] / ewald["coulomb"] - 1) < 0.03


@pytest.mark.parametrize(
    ("units", "length", "charge", "coulomb"), [("metal", "A", "e", 14.3996455), ("lj", "", "", 1)]
)
def test_types_with_charges_give_the_madelung_energy(mdsim, device, units, length, charge, coulomb):
    sites = itertools.product(range(6), repeat=3)
    rows = [f"{'Cl' if sum(p) % 2 else 'Na'} {2 * p[0]} {2 * p[1]} {2 * p[2]}" for p in sites]
    (mdsim.folder / "salt.xyz").write_text(
        "\n".join(["216", 'Lattice="12 0 0 0 12 0 0 0 12"', *rows, ""])
    )
    mass = "mass: 1," if units == "lj" else ""
    deck = f"""units: {units}
system:
  topology: salt.xyz
  types: {{Cl: {{{mass} charge: -1 {charge}}}, Na: {{{mass} charge: 1 {charge}}}}}
forces: {{cutoff: 5 {length}, pair: [{{type: none}}]}}
"""
    found = mdsim.json("energy", deck, "--device", device)["energy"]["coulomb"]
    assert found == pytest.approx(-108 * 1.747565 * coulomb / 2, rel=1e-3)


def test_an_alloy_does_not_depend_on_the_order_of_its_types(mdsim):
    def energy(types, *more):
        sets = ["system.elements=null", f"system.types={{{', '.join(types)}}}", *more]
        return mdsim.json("energy", COPPER, "--precision", "double", sets=sets)["total"]

    types = ["Cu: {fraction: 0.7}", "Ni: {fraction: 0.3}"]
    assert energy(types) == pytest.approx(energy(types[::-1]), rel=1e-12)
    assert energy(types) != pytest.approx(energy(types, "seed=2"), rel=1e-7)
