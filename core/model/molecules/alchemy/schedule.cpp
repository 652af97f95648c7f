// States are spaced evenly in thermodynamic length, the integral of the standard deviation of
// dH/dlambda over kT, since that gives all neighbours the same overlap. The length of each part of
// the change is estimated from its parameters, for a molecule in water at room temperature.

#include "roil/model/molecules/alchemy/schedule.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "roil/model/molecules/alchemy/perturbed_terms.hpp"

namespace roil {
namespace {

/// Neighbours at this distance accept about half of their exchanges.
constexpr double state_spacing = 0.9;
/// Thermodynamic integration needs some points even where MBAR would not.
constexpr int fewest_chosen_states = 8, most_chosen_states = 64;
/// In kJ/mol.
constexpr double room_kt = 2.5;

/// Under linear response, the variance of dH/dlambda is 2 kT times the solvation energy of the
/// changes of charge. That is about 40 kJ/mol times the sum of their squares, and Born's energy for
/// a net change.
double coulomb_length(const Alchemy& alchemy) {
  double squares = 0, net = 0;
  for (const AlchemicalAtom& atom : alchemy.atoms) {
    const double change = atom.charge[1] - atom.charge[0];
    squares += change * change;
    net += change;
  }
  return std::sqrt(2 * (40 * squares + 330 * net * net) / room_kt);
}

/// The variance grows with the surface that changes, which is counted in carbon atoms.
double vdw_length(const Alchemy& alchemy, const Topology& topology) {
  const auto size = [&](int type) {
    constexpr double carbon_c12 = 3e-6;
    if (type == AlchemicalAtom::no_type || topology.lennard_jones.empty()) return 0.0;
    const double c12 = topology.lennard_jones[type * topology.type_count + type].c12;
    return std::sqrt(std::max(c12, 0.0) / carbon_c12);
  };
  double carbons = 0;
  for (const AlchemicalAtom& atom : alchemy.atoms)
    carbons += std::min(1.0, std::abs(size(atom.type[1]) - size(atom.type[0])));
  return 3.6 * std::sqrt(carbons);
}

/// A harmonic term whose minimum moves by d adds k d^2 / kT to the variance.
double bonded_length(const Alchemy& alchemy) {
  double variance = 0;
  for (const PerturbedTerm& term : alchemy.terms) {
    const auto& [a, b] = term.parameters;
    const bool is_harmonic = is_kind<HarmonicBond>(term) || is_kind<HarmonicAngle>(term);
    variance += is_harmonic ? std::max(a[0], b[0]) * std::pow(b[1] - a[1], 2) / room_kt : 0.25;
  }
  return std::sqrt(variance);
}

/// A part of the path, on which some of the lambdas go from 0 to 1 together.
struct PathLeg {
  /// 1 for those that do.
  Lambdas moves;
  double length;
  /// The density of states at a lambda, up to a factor.
  double (*density)(double lambda) = [](double) { return 1.0; };

  /// The lambda that has this share of the leg's states before it.
  double lambda_at(double share) const {
    constexpr int points = 10000;
    std::vector<double> sums(points + 1);
    for (int k = 0; k < points; ++k) sums[k + 1] = sums[k] + density((k + 0.5) / points);
    const auto found = std::ranges::lower_bound(sums, (share - 1e-9) * sums.back());
    return static_cast<double>(found - sums.begin()) / points;
  }
};

/// The solvent floods a soft core's cavity within a narrow range of lambda.
double density_of_vanishing(double lambda) {
  return 1 + 2.5 * std::exp(-std::pow((lambda - 0.72) / 0.14, 2));
}
double density_of_appearing(double lambda) { return density_of_vanishing(1 - lambda); }
/// A harmonic restraint changes the most while it is weak.
double density_of_restraining(double lambda) { return 1 / (lambda + 0.02); }

std::vector<PathLeg> plan_legs(const Alchemy& alchemy, const Topology& topology) {
  const AlchemicalChanges changes = find_changes(alchemy, topology);
  Lambdas open;
  for (int k = 0; k < Lambdas::count; ++k) open[k] = changes.depends_on[k] ? 1 : 0;
  std::vector<PathLeg> legs;
  // Restraints take hold before anything lets go.
  if (alchemy.boresch || open.restraint > 0) {
    const double bonded = alchemy.boresch ? std::exchange(open.bonded, 0) : 0;
    legs.push_back({{.bonded = bonded, .restraint = open.restraint}, 4, density_of_restraining});
    open.restraint = 0;
  }
  const double coulomb = coulomb_length(alchemy), bonded = open.bonded * bonded_length(alchemy);
  const double vdw = vdw_length(alchemy, topology);

  if (changes.atoms_appear == changes.atoms_vanish) {
    // Each end has atoms without repulsion, or neither has, so no order is better than another.
    legs.push_back({open, std::hypot(coulomb + vdw, bonded)});
  } else {
    // Charges change only while their atoms repel in full.
    const PathLeg charges{{.coulomb = open.coulomb}, coulomb};
    const PathLeg cores{{.vdw = open.vdw, .bonded = open.bonded},
                        std::hypot(vdw, bonded),
                        changes.atoms_vanish ? density_of_vanishing : density_of_appearing};
    legs.push_back(changes.atoms_vanish ? charges : cores);
    legs.push_back(changes.atoms_vanish ? cores : charges);
  }
  std::erase_if(legs, [](const PathLeg& leg) { return leg.moves == Lambdas{}; });
  if (legs.empty()) legs.push_back({{1, 1, 1, 1}, 0});
  return legs;
}

/// Gives each step in turn to the leg whose steps are longest. With too few, the last legs get one.
std::vector<int> share_steps(const std::vector<PathLeg>& legs, int steps) {
  std::vector<int> shares(legs.size());
  const auto step_length = [&](std::size_t leg) {
    return shares[leg] == 0 ? INFINITY : legs[leg].length / shares[leg];
  };
  for (int step = 0; step < steps; ++step) {
    std::size_t longest = 0;
    for (std::size_t leg = 1; leg < legs.size(); ++leg) {
      if (step_length(leg) >= step_length(longest)) longest = leg;
    }
    ++shares[longest];
  }
  return shares;
}

}  // namespace

std::vector<Lambdas> choose_states(const Alchemy& alchemy, const Topology& topology,
                                   std::optional<int> count) {
  const std::vector<PathLeg> legs = plan_legs(alchemy, topology);
  double length = 0;
  for (const PathLeg& leg : legs) length += leg.length;
  const auto suitable = static_cast<int>(std::clamp<double>(
      std::ceil(length / state_spacing) + 1, fewest_chosen_states, most_chosen_states));
  const std::vector<int> steps = share_steps(legs, count.value_or(suitable) - 1);

  std::vector<Lambdas> states(1);
  Lambdas state;
  for (std::size_t index = 0; index < legs.size(); ++index) {
    const PathLeg& leg = legs[index];
    const auto move_to = [&](double lambda) {
      for (int k = 0; k < Lambdas::count; ++k) state[k] = leg.moves[k] > 0 ? lambda : state[k];
    };
    for (int step = 1; step <= steps[index]; ++step) {
      move_to(leg.lambda_at(static_cast<double>(step) / steps[index]));
      states.push_back(state);
    }
    move_to(1);
  }
  return states;
}

}  // namespace roil
