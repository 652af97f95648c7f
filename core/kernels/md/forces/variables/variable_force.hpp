#pragma once

// A stage's collective variables, with the restraints and the bias on them.

#include <memory>
#include <vector>

#include "roil/md/forces/force.hpp"
#include "roil/md/state/bias_sample.hpp"
#include "roil/model/molecules/settings.hpp"

namespace roil::md {

/// Its parameters are "collective_restraints.N.k" and "collective_restraints.N.target". It reports
/// each variable under its name, and "collective_restraints.N.work" and ".target" for each
/// restraint. The restraints count in the built-in term "restraint", and the bias is the term
/// "bias".
class VariableForce : public Force {
 public:
  /// The prefix of its entries in a checkpoint. They are spread over several groups below it: the
  /// restraints' references are shared, their work ends with the stage, and a bias may outlast it.
  static constexpr const char* archive_group = "md/";

  /// Each collective restraint's value, as of the last forces. Waits for the stream.
  virtual std::vector<double> restraint_values(Stream& stream) const = 0;
  /// Evenly spaced samples of the steps under the bias. Waits for the stream.
  virtual std::vector<BiasSample> bias_samples(Stream& stream) const = 0;
};

/// Null if the stage has no variables. Both arguments outlive the result.
template <class Real>
std::unique_ptr<VariableForce> make_variable_force(const Topology& topology, const Stage& stage);

}  // namespace roil::md
