#pragma once

// All that acts on alchemical atoms within the cutoff, and all listed terms that change with
// lambda.

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "roil/md/forces/alchemy/state_energies.hpp"
#include "roil/md/forces/force.hpp"
#include "roil/md/forces/pair/dispersion.hpp"
#include "roil/md/forces/pme/parameters.hpp"
#include "roil/md/system/system.hpp"

namespace roil::md {

/// The four parameters, at the values of one of the states.
std::vector<Force::Parameter> lambda_parameters(const Alchemy& alchemy, int state);

/// It also gives the alchemical atoms their mixed charges, which PME spreads like any others.
class AlchemicalForce : public Force {
 public:
  /// Follows each upload of the parameters, and enqueues what follows from them.
  virtual void note_parameters(Stream& stream, const NamedValues& values) = 0;

  /// What the present lambdas add to the dispersion correction of the topology's types.
  virtual DispersionCorrection added_dispersion() const = 0;

  /// Leaves `potential` at zero. It reads PME's potential, so the step must just have been
  /// evaluated. It waits for the stream.
  virtual StateEnergies measure(const ForceStep& step) = 0;
};

/// What the force takes from the layout.
template <class Real>
struct AlchemicalLayout {
  std::optional<Box> box;
  std::optional<PmeParameters> pme;
  const Real* potential_grid;
  /// The usual number of atoms within the radius of the pair search.
  double neighbors;
  int slots;
};

/// `system` has alchemy, and outlives the result. Forces stop growing inside the distance `core`.
template <class Real>
std::unique_ptr<AlchemicalForce> make_alchemical_force(Stream& stream, const System& system,
                                                       const AlchemicalLayout<Real>& layout,
                                                       double core);

}  // namespace roil::md
