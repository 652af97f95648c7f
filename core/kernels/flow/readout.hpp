#pragma once

#include <vector>

#include "roil/model/geometry/grid.hpp"

namespace roil::flow {

/// All is zero in a solid cell.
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
  /// Twice the square of the rate of strain.
  constexpr double strain_squared() const {
    return 2 * (norm_squared(gradient[0]) + norm_squared(gradient[1]) + norm_squared(gradient[2])) -
           norm_squared(vorticity());
  }
  constexpr double q_criterion() const {
    return (norm_squared(vorticity()) - strain_squared()) / 4;
  }
};

/// The present state of a flow, as outputs see that of any solver.
class Readout {
 public:
  virtual ~Readout() = default;

  /// x varies fastest. Device memory stays bounded, so a caller only limits what the host holds.
  virtual std::vector<CellValues> read(const fluid::Region& region) = 0;
  virtual std::vector<CellValues> read(const std::vector<Vec3<int>>& cells) = 0;
  virtual std::vector<double> read_scalar(int scalar, const fluid::Region& region) = 0;
  virtual std::vector<double> read_scalar(int scalar, const std::vector<Vec3<int>>& cells) = 0;

  /// A solver that knows nothing between its cells gives the values of the one that holds a point.
  virtual std::vector<CellValues> read(const std::vector<Vec3d>& points) {
    return read(cells_of(points));
  }
  virtual std::vector<double> read_scalar(int scalar, const std::vector<Vec3d>& points) {
    return read_scalar(scalar, cells_of(points));
  }

  struct Tracer {
    Vec3d position, velocity;
  };
  /// One that leaves through an outlet or an inlet starts again where it began.
  virtual std::vector<Tracer> read_tracers(int set) = 0;

 private:
  static std::vector<Vec3<int>> cells_of(const std::vector<Vec3d>& points) {
    std::vector<Vec3<int>> cells(points.size());
    for (std::size_t k = 0; k < cells.size(); ++k) cells[k] = points[k].as<int>();
    return cells;
  }
};

}  // namespace roil::flow
