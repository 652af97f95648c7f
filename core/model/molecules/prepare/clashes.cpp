#include "roil/model/molecules/prepare/clashes.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

namespace roil {
namespace {

/// In nm. The shortest hydrogen bonds are 0.14 long, and a many-body potential may bind hydrogen.
constexpr double min_contact = 0.12, min_manybody_contact = 0.06;

/// The distance below which the potential exceeds both 100 epsilon, at 0.75 sigma, and 100 kJ/mol,
/// or 100 in reduced units. A hydrogen bond lies well inside the sigma of a hydrogen whose epsilon
/// is small.
double clash_distance(LennardJones pair) {
  constexpr double max_energy = 100;
  if (pair.c12 <= 0) return 0;
  const double c6 = std::max(pair.c6, 0.0);
  // The positive root of c12 / x^2 - c6 / x = max_energy, with x = r^6.
  const double x = 2 * pair.c12 / (c6 + std::sqrt(c6 * c6 + 4 * pair.c12 * max_energy));
  return std::min(std::pow(x, 1.0 / 6), 0.75 * std::pow(pair.c12 / c6, 1.0 / 6));
}

}  // namespace

Contacts find_clashes(const MolecularSystem& system) {
  const Topology& topology = system.topology;
  // The clash distance of each pair of types that has a pair term. Others have the default.
  std::map<AtomPair, double> limits;
  for (const md::PairTerm& term : system.pairs.terms) {
    const auto* pair = std::get_if<LennardJones>(&term.potential);
    double& limit = limits[term.types];
    if (pair) limit = std::max(limit, std::min(clash_distance(*pair), term.cutoff));
  }
  const double default_limit = system.units.is_reduced() ? 0
                               : topology.manybody       ? min_manybody_contact
                                                         : min_contact;
  const auto is_clash = [&](const Contact& contact) {
    const Atom &a = topology.atoms[contact.atoms[0]], &b = topology.atoms[contact.atoms[1]];
    const auto found = limits.find({std::min(a.type, b.type), std::max(a.type, b.type)});
    if (found != limits.end()) return contact.distance < found->second;
    const bool interact = topology.manybody || a.charge * b.charge != 0 ||
                          (!topology.lennard_jones.empty() &&
                           topology.lennard_jones[a.type * topology.type_count + b.type].c12 != 0);
    return interact && contact.distance < default_limit;
  };

  double shortest = std::numeric_limits<double>::infinity(), longest = 0;
  for (const auto& [types, limit] : limits) {
    if (limit > 0) shortest = std::min(shortest, limit);
    longest = std::max(longest, limit);
  }
  // The search radius is capped, since a colloid's would take in thousands of neighbours around
  // each solvent atom.
  double within = std::max(default_limit, std::min(longest, 3 * shortest));
  if (system.is_periodic()) within = std::min(within, system.frame.box->least_height() / 2);
  if (within == 0) return {};
  return find_contacts(topology, system.frame, within, system.periodic, is_clash);
}

}  // namespace roil
