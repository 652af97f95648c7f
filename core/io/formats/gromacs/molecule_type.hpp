#pragma once

// Reads one [ moleculetype ] into a topology of its own.

#include <map>
#include <span>
#include <utility>
#include <vector>

#include "roil/io/formats/gromacs/leap_order.hpp"
#include "roil/io/text/records.hpp"

namespace roil::gromacs {

/// Numbers items from 0, in the order of their first use.
template <class Item>
struct FirstUseNumbering {
  int number(const Item& item) {
    const auto [entry, is_new] = numbers.try_emplace(&item, items.size());
    if (is_new) items.push_back(&item);
    return entry->second;
  }

  std::vector<const Item*> items;
  std::map<const Item*, int> numbers;
};

/// The force field's atom types and CMAP grids that the system uses.
struct UsedTypes {
  FirstUseNumbering<AtomType> types;
  FirstUseNumbering<Record> cmaps;
};

struct MoleculeType {
  Topology topology;
  std::vector<std::pair<int, Vec3d>> restraints;  ///< An atom, and its constant along each axis.
};

/// `sections` run from a [ moleculetype ] up to the next.
MoleculeType read_molecule_type(std::span<const Section> sections, const ForceField& force_field,
                                const AtomOrders& orders, UsedTypes& used);

/// `sections` follow [ intermolecular_interactions ], and number the atoms of the `whole` system.
void read_intermolecular_terms(std::span<const Section> sections, const ForceField& force_field,
                               const AtomOrders& orders, UsedTypes& used, Topology& whole);

}  // namespace roil::gromacs
