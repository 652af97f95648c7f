#pragma once

#include <span>

#include "roil/io/formats/gromacs/leap_order.hpp"

namespace roil::gromacs {

/// Items in the order of their first use.
template <class Item>
struct Numbered {
  int number(const Item& item) {
    const auto [place, is_new] = numbers.try_emplace(&item, items.size());
    if (is_new) items.push_back(&item);
    return place->second;
  }

  std::vector<const Item*> items;
  std::map<const Item*, int> numbers;
};

/// The atom types and the maps that the system uses.
struct Used {
  Numbered<AtomType> types;
  Numbered<Record> cmaps;
};

struct Molecule {
  Topology topology;
  std::vector<std::pair<int, Vec3d>> restraints;  ///< An atom, and its constant along each axis.
  std::optional<Place> second_state;              ///< Of an atom that has a state B.
};

/// Reads the blocks from a [ moleculetype ] up to the next.
Molecule read_molecule(std::span<const Block> blocks, const Parameters& parameters,
                       const AtomOrders& orders, Used& used);

}  // namespace roil::gromacs
