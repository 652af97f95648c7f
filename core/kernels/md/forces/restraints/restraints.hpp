#pragma once

// Restraints on the positions of single atoms.

#include <string>
#include <vector>

#include "roil/md/forces/force.hpp"
#include "roil/md/forces/restraints/references.hpp"
#include "roil/md/state/force_task.hpp"

namespace roil::md {

struct RestrainedAtom {
  /// The weights are factors on the force constant, along x, y and z.
  Vec3d reference, weights;
  int atom;
  /// The index of the force constant among the parameters.
  int parameter;
  /// Of the flat bottom, as `Restraint::radius`.
  double radius;
};

/// The position restraints of one stage. Their parameters are "restraints.N.k". Their saved state
/// is the reference points of all kinds of restraint.
template <class Real>
class Restraints final : public Force {
 public:
  /// Both arguments outlive it. `restore` must bring the reference points before the first step.
  Restraints(const Topology& topology, const Stage& stage) : topology_(topology), stage_(stage) {}

  std::vector<std::string> energy_terms() const override {
    return term::names_of({term::restraint});
  }
  std::vector<Parameter> parameters() const override;
  void add_forces(const ForceStep& step) override;
  void save(Archive& archive, Stream& stream) const override;
  void restore(const Archive& archive, Stream& stream) override;

 private:
  const Topology& topology_;
  const Stage& stage_;
  RestraintReferences references_;
  Buffer<RestrainedAtom> atoms_;
};

}  // namespace roil::md
