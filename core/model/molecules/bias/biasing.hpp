#pragma once

// Collective variables, and the biases on them that build up over a run. Quantities are in the
// topology's units, and angles in radians.

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "roil/model/molecules/bias/formula.hpp"
#include "roil/model/vec3.hpp"

namespace roil::md {

class HostBias;

/// A function of the positions. A group stands for its centre of mass, unless the type says
/// otherwise. Centres in different molecules are taken at their nearest images.
struct Variable {
  enum class Type {
    distance,      ///< Of two groups.
    angle,         ///< Of three.
    dihedral,      ///< Of four.
    position,      ///< Of one group along a direction, or of a second one relative to the first.
    rmsd,          ///< Of one group's atoms from `reference`, by mass, after the best fit.
    gyration,      ///< The radius of gyration of one group.
    coordination,  ///< A smooth count of the close pairs of atoms in one group, or between two.
    expression,
  };

  std::string name;
  Type type;
  std::vector<std::vector<int>> groups;
  /// For a distance, 1 for each axis that counts and 0 for the others. For a position, the unit
  /// vector of its direction.
  Vec3d axes{1, 1, 1};
  /// A position for each atom of the group.
  std::vector<Vec3d> reference;
  /// A pair counts as 1 / (1 + (r / radius)^exponent), shifted and stretched to end at `cutoff`.
  double radius = 0, cutoff = 0;
  int exponent = 6;
  /// In the variables before this one.
  Formula formula;

  bool is_periodic() const { return type == Type::dihedral; }
  /// Whether its groups are made whole, as all are that have a centre.
  bool has_centres() const { return type != Type::coordination && type != Type::expression; }
};

inline constexpr int max_bias_variables = 3;

/// On-the-fly probability enhanced sampling: Invernizzi and Parrinello, J. Phys. Chem. Lett. 11,
/// 2731 (2020), and J. Chem. Theory Comput. 18, 3988 (2022) for its `explore` form.
struct Opes {
  /// The highest barrier that it is to fill.
  double barrier;
  bool explores = false;
  /// The regularisation, and the kernels' range in widths. By default they follow from `barrier`.
  std::optional<double> epsilon, cutoff;
  /// A new kernel is merged into one whose centre is within so many widths.
  double compression = 1;
  /// Whether a merged kernel may be merged again, whether kernels narrow as samples accumulate, and
  /// whether the probability is divided by its mean over the explored region.
  bool merges_recursively = true, shrinks = true, normalizes = true;
  /// A variable. No kernel is added while it differs from zero.
  std::optional<int> excluded;
};

/// Well-tempered metadynamics: Barducci, Bussi and Parrinello, Phys. Rev. Lett. 100, 020603 (2008).
struct Metadynamics {
  /// The most points that its grid may have.
  static constexpr int max_grid_points = 1 << 20;
  /// The grid has so many points to a width.
  static constexpr double points_per_sigma = 3;

  double height;
  /// For each variable, what the grid covers. Beyond that the bias stays as it is at the edge.
  std::vector<std::array<double, 2>> ranges;
};

struct Bias {
  /// Indices of up to `max_bias_variables`.
  std::vector<int> variables;
  double thermal_energy;
  /// The ratio of the variables' effective temperature to the system's. OPES allows infinity.
  double bias_factor;
  /// The steps between kernels or hills.
  std::int64_t pace;
  /// Their width along each variable. With none, OPES takes it from the variables' fluctuations.
  std::vector<double> sigma;
  std::variant<Opes, Metadynamics> method;
  /// Whether it goes on from the bias of the stage before, which has the same settings.
  bool continues = false;
};

/// What a stage has of all this. `Stage::collective_restraints` may act on the variables too.
struct Biasing {
  /// Their values are among `Observables::force_values`.
  std::shared_ptr<const std::vector<Variable>> variables =
      std::make_shared<const std::vector<Variable>>();
  std::optional<Bias> bias;
  /// A bias that a library computes on the host.
  std::shared_ptr<HostBias> host_bias;
};

}  // namespace roil::md
