#pragma once

// A bias that a library computes on the host, from the positions of the atoms that it asks for.

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "roil/md/forces/force.hpp"

namespace roil::md {

/// It outlives the forces that a Context makes, and takes no part in trial runs. Its functions may
/// throw InputError.
class HostBias {
 public:
  virtual ~HostBias() = default;

  /// The name of its term in the energy.
  virtual std::string name() const = 0;

  /// The atoms that the next `evaluate` needs.
  virtual std::vector<int> request() = 0;
  /// Replaces those atoms' positions by the forces on them. A step may be evaluated several times.
  virtual EnergyAndVirial evaluate(std::span<Vec3d> vectors, const Box& box) = 0;
  /// Follows the last evaluation of a step that was taken.
  virtual void accept() = 0;

  virtual void save(Archive& archive) = 0;
  /// Called for each new force, if something was saved. That may be by the stage before.
  virtual void restore(const Archive& archive) = 0;
};

std::unique_ptr<Force> make_host_bias_force(std::shared_ptr<HostBias> bias);

}  // namespace roil::md
