#pragma once

#include "roil/flow/readout.hpp"
#include "roil/flow/spectral/shells.hpp"

namespace roil::spectral {

/// Reads a flow from its modes, a plane at a time. At points, the series are summed exactly.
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

  /// The state has the velocity's components and then the scalars. The means have the velocity's
  /// components and then the pressure.
  enum class Group { state, pressure, means };

  /// A field's modes times their weights, summed along z with these factors from the lowest number
  /// on. It is empty where the field isn't kept, and on all ranks but the first.
  virtual Series collapse(Group group, int field, const Series& factors) = 0;
};

}  // namespace roil::spectral
