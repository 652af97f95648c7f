#include "roil/model/molecules/prepare/system.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

#include <fmt/core.h>

namespace roil {
namespace {

double sum_over_atoms(const Topology& topology, double Atom::*property) {
  return std::accumulate(topology.atoms.begin(), topology.atoms.end(), 0.0,
                         [&](double sum, const Atom& atom) { return sum + atom.*property; });
}

}  // namespace

double MolecularSystem::mass() const { return sum_over_atoms(topology, &Atom::mass); }
double MolecularSystem::charge() const { return sum_over_atoms(topology, &Atom::charge); }

bool MolecularSystem::has_charges() const {
  const auto is_charged = [](const auto& atom) { return atom.charge != 0; };
  return std::ranges::any_of(topology.atoms, is_charged) ||
         std::ranges::any_of(topology.state_b.atoms, is_charged);
}

bool MolecularSystem::has_lennard_jones_table() const {
  return std::ranges::any_of(topology.lennard_jones,
                             [](LennardJones pair) { return pair.c6 != 0 || pair.c12 != 0; });
}

double MolecularSystem::longest_allowed_cutoff() const {
  double longest = std::numeric_limits<double>::infinity();
  if (topology.connections.empty() && topology.exclusions.empty() && !has_charges()) return longest;
  for (int axis = 0; axis < 3; ++axis) {
    if (!periodic[axis]) continue;
    longest = std::min(longest, Vec3d{frame.box->a.x, frame.box->b.y, frame.box->c.z}[axis] / 2);
  }
  return longest;
}

void MolecularSystem::require_cutoff_fits(double cutoff, const SourcePlace& source) const {
  const double longest = longest_allowed_cutoff();
  if (cutoff <= longest * (1 + 1e-14)) return;
  source.fail(fmt::format(
      "{} is too long for this box, which allows {} with bonds or charges; shorten it, or tile the "
      "box with system.replicate",
      source.text.empty() ? "a cutoff of " + units.show(cutoff, Quantity::length) : source.text,
      units.show(longest, Quantity::length)));
}

void MolecularSystem::set_pair_potentials(PairPotentials potentials,
                                          std::optional<double> coulomb_cutoff) {
  pairs = std::move(potentials);
  // The pair kernel has one cutoff for the table and the charges.
  if (pairs.table && has_charges() &&
      (pairs.table->is_repulsive || (coulomb_cutoff && *coulomb_cutoff != pairs.table->cutoff))) {
    pairs.table.reset();
  }
  topology.lennard_jones.assign(topology.type_count * topology.type_count, {});
  for (std::size_t i = 0; pairs.table && i < topology.lennard_jones.size(); ++i) {
    topology.lennard_jones[i] = coefficients(pairs.table->entries[i]);
  }
}

}  // namespace roil
