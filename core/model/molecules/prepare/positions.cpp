#include "roil/model/molecules/prepare/positions.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "roil/model/molecules/adjacency.hpp"
#include "roil/model/molecules/bonded/queries.hpp"
#include "roil/model/molecules/describe.hpp"
#include "roil/model/molecules/molecules.hpp"
#include "roil/model/molecules/virtual_sites.hpp"

namespace roil {
namespace {

/// By the minimum image, since a sheet or a network has bonds that reach across the box.
double current_length(AtomPair bond, const MolecularSystem& system) {
  const Frame& frame = system.frame;
  const Vec3d d = frame.positions[bond[0]] - frame.positions[bond[1]];
  return norm(frame.box ? frame.box->minimum_image(d, system.periodic) : d);
}

bool is_stated_as_direct(const HarmonicBond& bond, const MolecularSystem& system) {
  return std::ranges::binary_search(system.stated.direct_bonds,
                                    ordered(bond.atoms[0], bond.atoms[1]));
}

bool is_far_too_long(const HarmonicBond& bond, double length) {
  // In nm and kJ/mol. The soft bonds of coarse-grained models stretch further, but at less cost.
  constexpr double max_stretch = 0.08, max_energy = 100;
  const double stretch = length - bond.length;
  return stretch >= max_stretch && bond.k * stretch * stretch / 2 >= max_energy;
}

void refuse_fractional_coordinates(const MolecularSystem& system) {
  if (system.origin != MolecularSystem::Origin::structure_file || !system.frame.box ||
      system.topology.atoms.size() < 4) {
    return;
  }
  // The length that a coordinate of 1 stands for in such a file: 1 Å, unless units are reduced.
  const double unit = system.units.is_reduced() ? 1 : 0.1;
  const auto [low, high] = position_bounds(system.frame.positions);
  const Vec3d extent = high - low;
  if (std::max({extent.x, extent.y, extent.z}) > unit ||
      system.frame.box->least_height() < 2 * unit) {
    return;
  }
  system.positions_source.fail(fmt::format(
      "all atoms lie within {} of each other; are these fractions of the box, and not lengths?",
      system.units.show(unit, Quantity::length)));
}

/// The coordinates of another system may have the right number of atoms, but not the right bonds.
void refuse_many_long_bonds(const MolecularSystem& system) {
  const LongBonds found = find_long_bonds(system);
  // A model that was built by hand may have a few, which a minimisation repairs.
  if (20 * found.count <= harmonic_bonds(system.topology.bonded).size()) return;
  const SourcePlace& source = system.positions_source;
  source.fail(fmt::format("{}; is {} of another system, or in another order?", found.description,
                          source.text));
}

void refuse_periodic_molecule_with_rigid_parts(const MolecularSystem& system) {
  const Topology& topology = system.topology;
  if (topology.virtual_sites.empty() && topology.fixed_distances.empty()) return;
  const auto bond = bond_across_box(topology, system.frame, system.periodic);
  if (!bond) return;
  system.positions_source.fail(fmt::format(
      "the bond from {} to {} joins a molecule to its own image, which Roil computes only "
      "without virtual sites and the file's own constraints",
      describe_atom(topology, (*bond)[0]), describe_atom(topology, (*bond)[1])));
}

void refuse_overstretched_bonds(const MolecularSystem& system) {
  const Topology& topology = system.topology;
  for (const LengthLimit& bond : length_limits(topology.bonded)) {
    const double length = current_length(bond.atoms, system);
    if (length < bond.max_length) continue;
    system.positions_source.fail(
        fmt::format("the {} from {} to {} is overstretched: {} long, with a limit of {}", bond.name,
                    describe_atom(topology, bond.atoms[0]), describe_atom(topology, bond.atoms[1]),
                    system.units.show(length, Quantity::length, 4),
                    system.units.show(bond.max_length, Quantity::length)));
  }
}

/// Roil takes the minimum image in angles and torsions, so it would differ from a file's engine
/// that measures one of their arms directly, over more than half of the box.
void refuse_long_direct_arms(const MolecularSystem& system) {
  const Frame& frame = system.frame;
  if (!frame.box) return;
  for (const auto& [i, j] : system.stated.direct_arms) {
    const Vec3d arm = frame.positions[j] - frame.positions[i];
    if (frame.box->minimum_image(arm, system.periodic) == arm) continue;
    system.topology_source.fail(fmt::format(
        "{}: a term that is not periodic joins {} to {}, over more than half the box, and Roil "
        "computes only harmonic bonds that way; give its force periodic boundary conditions",
        system.topology_source.text, describe_atom(system.topology, i),
        describe_atom(system.topology, j)));
  }
}

}  // namespace

std::array<Vec3d, 2> position_bounds(const std::vector<Vec3d>& positions) {
  Vec3d low = positions.front(), high = low;
  for (const Vec3d position : positions) {
    for (int axis = 0; axis < 3; ++axis) {
      low[axis] = std::min(low[axis], position[axis]);
      high[axis] = std::max(high[axis], position[axis]);
    }
  }
  return {low, high};
}

LongBonds find_long_bonds(const MolecularSystem& system) {
  const Topology& topology = system.topology;
  if (system.origin == MolecularSystem::Origin::generated || system.units.is_reduced()) return {};
  std::size_t count = 0;
  AtomPair longest{};
  double max_length = 0;
  const std::vector<HarmonicBond> bonds = harmonic_bonds(topology.bonded);
  for (const HarmonicBond& bond : bonds) {
    // A direct bond that is no covalent one may have any length.
    if (bond.is_direct && !is_stated_as_direct(bond, system)) continue;
    const double length = current_length(bond.atoms, system);
    if (!is_far_too_long(bond, length)) continue;
    ++count;
    if (length > max_length) longest = bond.atoms;
    max_length = std::max(max_length, length);
  }
  if (count == 0) return {};
  return {count, fmt::format("bonds that are far too long: {} of {}, up to {:.3g} nm from {} to {}",
                             count, bonds.size(), max_length, describe_atom(topology, longest[0]),
                             describe_atom(topology, longest[1]))};
}

void mark_direct_bonds(MolecularSystem& system) {
  for (HarmonicBond& bond : system.topology.bonded.of<HarmonicBond>()) {
    if (!is_stated_as_direct(bond, system)) continue;
    bond.is_direct = is_far_too_long(bond, current_length(bond.atoms, system));
  }
}

void prepare_positions(MolecularSystem& system) {
  if (!system.topology.connections.empty()) {
    make_whole(system.topology, system.frame, system.periodic);
  }
  place_virtual_sites(system.topology, system.frame);
  refuse_fractional_coordinates(system);
  refuse_many_long_bonds(system);
  refuse_periodic_molecule_with_rigid_parts(system);
  refuse_overstretched_bonds(system);
  refuse_long_direct_arms(system);
}

}  // namespace roil
