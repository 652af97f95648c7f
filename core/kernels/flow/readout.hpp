#pragma once

// What outputs see of a flow, whichever solver computes it.

#include <vector>

#include "roil/model/geometry/grid.hpp"

namespace roil::flow {

/// All values are zero in a solid cell.
struct CellValues {
  Vec3d velocity;
  double pressure;
  /// `gradient[a]` is the velocity's derivative along axis a.
  Vec3d gradient[3];
  Vec3d mean_velocity;
  double mean_pressure;

  constexpr Vec3d vorticity() const {
    return {gradient[1].z - gradient[2].y, gradient[2].x - gradient[0].z,
            gradient[0].y - gradient[1].x};
  }
  /// 2 S:S, for the strain rate S.
  constexpr double strain_squared() const {
    return 2 * (norm_squared(gradient[0]) + norm_squared(gradient[1]) + norm_squared(gradient[2])) -
           norm_squared(vorticity());
  }
  /// Q = (Ω:Ω - S:S) / 2, for the rotation rate Ω.
  constexpr double q_criterion() const {
    return (norm_squared(vorticity()) - strain_squared()) / 4;
  }
};

/// Reads the present state of a flow.
class Readout {
 public:
  virtual ~Readout() = default;

  /// x varies fastest in a region. The device's memory use is bounded, so a caller need only limit
  /// the size of the result.
  virtual std::vector<CellValues> read(const fluid::Region& region) = 0;
  virtual std::vector<CellValues> read(const std::vector<Vec3<int>>& cells) = 0;
  virtual std::vector<double> read_scalar(int scalar, const fluid::Region& region) = 0;
  virtual std::vector<double> read_scalar(int scalar, const std::vector<Vec3<int>>& cells) = 0;

  /// By default, a point gets the values of the cell that contains it.
  virtual std::vector<CellValues> read(const std::vector<Vec3d>& points) {
    return read(cells_of(points));
  }
  virtual std::vector<double> read_scalar(int scalar, const std::vector<Vec3d>& points) {
    return read_scalar(scalar, cells_of(points));
  }

  /// Reads the cells of one box of a refined flow. The domain's grid is box 0, which this reads
  /// too. Values are in the units of that grid, and a cell that finer ones cover has the value at
  /// its centre.
  virtual Readout& of_box(int /*box*/) { return *this; }

  struct Tracer {
    Vec3d position, velocity;
  };
  /// A tracer that leaves through an outlet or an inlet starts again where it was released.
  virtual std::vector<Tracer> read_tracers(int set) = 0;

 private:
  static std::vector<Vec3<int>> cells_of(const std::vector<Vec3d>& points) {
    std::vector<Vec3<int>> cells(points.size());
    for (std::size_t k = 0; k < cells.size(); ++k) cells[k] = points[k].as<int>();
    return cells;
  }
};

}  // namespace roil::flow
