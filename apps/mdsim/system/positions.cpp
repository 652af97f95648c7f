#include "roil/mdsim/system/positions.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "roil/model/molecules/adjacency.hpp"
#include "roil/model/molecules/bonded/queries.hpp"
#include "roil/model/molecules/describe.hpp"
#include "roil/model/molecules/molecules.hpp"

namespace roil::mdsim {
namespace {

using deck::Value;

/// A sheet or a network has bonds that reach across the box.
double length_of(AtomPair bond, const System& system) {
  const Frame& frame = system.frame;
  const Vec3d d = frame.positions[bond[0]] - frame.positions[bond[1]];
  return norm(frame.box ? frame.box->minimum_image(d, system.periodic) : d);
}

bool is_listed(const std::vector<AtomPair>& pairs, const HarmonicBond& bond) {
  return std::ranges::binary_search(pairs, ordered(bond.atoms[0], bond.atoms[1]));
}

bool is_far_too_long(const HarmonicBond& bond, double length) {
  // In nm and kJ/mol. The soft bonds of coarse models stretch further, but at less cost.
  constexpr double most_stretch = 0.08, most_strain = 100;
  const double stretch = length - bond.length;
  return stretch >= most_stretch && bond.k * stretch * stretch / 2 >= most_strain;
}

}  // namespace

std::array<Vec3d, 2> bounds_of(const std::vector<Vec3d>& positions) {
  Vec3d low = positions.front(), high = low;
  for (const Vec3d position : positions) {
    for (int axis = 0; axis < 3; ++axis) {
      low[axis] = std::min(low[axis], position[axis]);
      high[axis] = std::max(high[axis], position[axis]);
    }
  }
  return {low, high};
}

Vec3d extent_of_bulk(const std::vector<Vec3d>& positions) {
  // In nm, or in diameters. Single precision is ample for a span of this size.
  constexpr double harmless_span = 100;
  const auto [low, high] = bounds_of(positions);
  Vec3d extent = high - low;
  for (int axis = 0; axis < 3; ++axis) {
    if (extent[axis] <= harmless_span) continue;
    std::vector<double> values;
    values.reserve(positions.size());
    for (const Vec3d position : positions) values.push_back(position[axis]);
    std::ranges::sort(values);
    const std::size_t quarter = values.size() / 4;
    const double middle_half = values[values.size() - 1 - quarter] - values[quarter];
    extent[axis] = std::clamp(10 * middle_half, harmless_span, extent[axis]);
  }
  return extent;
}

LongBonds find_long_bonds(const System& system) {
  const Topology& topology = system.topology;
  if (!system.format || system.options.units.is_reduced()) return {};
  std::size_t count = 0;
  AtomPair longest{};
  double most = 0;
  const std::vector<HarmonicBond> bonds = harmonic_bonds(topology.bonded);
  for (const HarmonicBond& bond : bonds) {
    // A direct bond that is no covalent one may have any length.
    if (bond.is_direct && !is_listed(system.stated.direct_bonds, bond)) continue;
    const double length = length_of(bond.atoms, system);
    if (!is_far_too_long(bond, length)) continue;
    ++count;
    if (length > most) longest = bond.atoms;
    most = std::max(most, length);
  }
  if (count == 0) return {};
  return {count, fmt::format("bonds that are far too long: {} of {}, up to {:.3g} nm from {} to {}",
                             count, bonds.size(), most, describe_atom(topology, longest[0]),
                             describe_atom(topology, longest[1]))};
}

void keep_long_bonds_direct(System& system) {
  for (HarmonicBond& bond : system.topology.bonded.of<HarmonicBond>()) {
    if (!is_listed(system.stated.direct_bonds, bond)) continue;
    bond.is_direct = is_far_too_long(bond, length_of(bond.atoms, system));
  }
}

void refuse_fractional_coordinates(const deck::Deck& deck, const System& system) {
  if (!system.frame.box || system.has_force_field() || system.topology.atoms.size() < 4) return;
  const double unit = deck.units.is_reduced() ? 1 : 0.1;
  const auto [low, high] = bounds_of(system.frame.positions);
  const Vec3d extent = high - low;
  if (std::max({extent.x, extent.y, extent.z}) > unit ||
      system.frame.box->least_height() < 2 * unit) {
    return;
  }
  source_of_positions(deck).fail(fmt::format(
      "all atoms lie within {} of each other; are these fractions of the box, and not lengths?",
      deck.units.show(unit, Quantity::length)));
}

void require_sound_bonds(const deck::Deck& deck, const System& system) {
  const Value& source = source_of_positions(deck);
  const Topology& topology = system.topology;
  const LongBonds found = find_long_bonds(system);
  // A model that was built by hand may have a few, which a minimisation mends.
  if (20 * found.count > harmonic_bonds(topology.bonded).size()) {
    source.fail(fmt::format("{}; is {} of another system, or in another order?", found.description,
                            source.text));
  }
  const auto across = bond_across_box(topology, system.frame, system.periodic);
  if (across && !(topology.virtual_sites.empty() && topology.fixed_distances.empty())) {
    source.fail(fmt::format(
        "the bond from {} to {} joins a molecule to its own image, which Roil computes only "
        "without virtual sites and the file's own constraints",
        describe_atom(topology, (*across)[0]), describe_atom(topology, (*across)[1])));
  }
  for (const LengthLimit& bond : length_limits(topology.bonded)) {
    const auto [i, j] = bond.atoms;
    const double length = length_of(bond.atoms, system);
    if (length < bond.max_length) continue;
    source.fail(fmt::format("the {} from {} to {} is overstretched: {} long, with a limit of {}",
                            bond.name, describe_atom(topology, i), describe_atom(topology, j),
                            deck.units.show(length, Quantity::length, 4),
                            deck.units.show(bond.max_length, Quantity::length)));
  }
}

}  // namespace roil::mdsim
