#pragma once

#include "roil/flow/readout.hpp"
#include "roil/flow/spectral/shells.hpp"

namespace roil::spectral {

/// Reads a flow from its modes, one plane at a time. At arbitrary points, the Fourier series are
/// summed exactly.
class Readout : public flow::Readout {
 public:
  std::vector<flow::CellValues> read(const fluid::Region& region) override;
  std::vector<flow::CellValues> read(const std::vector<Vec3d>& points) override;
  std::vector<flow::CellValues> read(const std::vector<Vec3<int>>& cells) override;

  std::vector<double> read_scalar(int scalar, const fluid::Region& region) override;
  std::vector<double> read_scalar(int scalar, const std::vector<Vec3d>& points) override;
  std::vector<double> read_scalar(int scalar, const std::vector<Vec3<int>>& cells) override;

  virtual std::vector<Shells::Row> spectrum() = 0;

  virtual const Modes& modes() const = 0;

  /// The fields of the state are the velocity's components and then the scalars. Those of the means
  /// are the velocity's components and then the pressure.
  enum class Group { state, pressure, means };

  /// Σ multiplicity × mode × factor over n.z, for each (n.x, n.y). `factors` start at the lowest
  /// n.z. The result is empty if the field isn't kept, and on all ranks but the first.
  virtual Series sum_along_z(Group group, int field, const Series& factors) = 0;
};

}  // namespace roil::spectral
