// A field is summed along z for one layer at a time, so that reading takes little memory on any
// grid, and a slice takes little time.

#include "roil/flow/spectral/readout.hpp"

#include <algorithm>
#include <functional>

#include "roil/device/buffer.hpp"

namespace roil::spectral {
namespace {

constexpr int no_axis = -1;

/// exp(i k x) for each mode number along an axis, from the lowest on. `place` is in cells.
Series phases(const Modes& modes, int axis, double place) {
  Series all;
  for (int n = axis == 0 ? 0 : -modes.cutoff[axis]; n <= modes.cutoff[axis]; ++n) {
    all.push_back(unit_phasor(2 * std::numbers::pi * n * (place - 0.5) / modes.cells[axis]));
  }
  return all;
}

/// The same along z, times i k.
Series z_derivative_phases(const Modes& modes, double z) {
  Series all = phases(modes, 2, z);
  for (int k = 0; k < std::ssize(all); ++k)
    all[k] = derivative(all[k], modes.fundamental.z * (k - modes.cutoff.z));
  return all;
}

/// One mode of a plane, or of its derivative along `axis`.
Complex<double> mode_of(const Modes& modes, const Series& plane, int index, int axis) {
  return axis == no_axis ? plane[index]
                         : derivative(plane[index], modes.wavevector(modes.in_plane(index))[axis]);
}

/// The layers of a region, each of which is summed by an FFT on the host.
class RegionLayers {
 public:
  RegionLayers(const Modes& modes, const fluid::Region& region)
      : modes_(modes),
        region_(region),
        stream_(host_),
        fft_(RealFft<double>::create(stream_, {1, modes.cells.y, modes.cells.x})),
        spectrum_(stream_, std::size_t{1} * modes.full_width() * modes.cells.y),
        layer_(stream_, std::size_t{1} * modes.cells.x * modes.cells.y) {}

  std::int64_t size() const { return region_.size(); }
  double z_of(std::int64_t place) const { return region_.cell(place).z + 0.5; }
  std::int64_t end_of(std::int64_t first) const {
    return first + std::int64_t{region_.count.x} * region_.count.y;
  }

  template <class Store>
  void sum(const Series& plane, int axis, std::int64_t first, Store store) {
    spectrum_.clear(stream_);
#pragma omp parallel for if (plane.size() > 1 << 12)
    for (int index = 0; index < modes_.plane_size(); ++index) {
      const Vec3<int> n = modes_.in_plane(index);
      Complex<double> mode = mode_of(modes_, plane, index, axis);
      if (n.x == 0)
        mode = mode + conjugate(mode_of(modes_, plane, modes_.index_in_plane(-n), axis));
      spectrum_.data()[(n.y < 0 ? n.y + modes_.cells.y : n.y) * modes_.full_width() + n.x] =
          mode * 0.5;
    }
    fft_->inverse(spectrum_.data(), layer_.data());
#pragma omp parallel for if (plane.size() > 1 << 12)
    for (int j = 0; j < region_.count.y; ++j) {
      const double* row =
          layer_.data() + std::int64_t{region_.first.y + j * region_.stride.y} * modes_.cells.x;
      for (int i = 0; i < region_.count.x; ++i)
        store(first + std::int64_t{j} * region_.count.x + i,
              row[region_.first.x + i * region_.stride.x]);
    }
  }

 private:
  const Modes& modes_;
  const fluid::Region& region_;
  Device host_ = Device::cpu();
  Stream stream_;
  std::unique_ptr<RealFft<double>> fft_;
  Buffer<Complex<double>> spectrum_;
  Buffer<double> layer_;
};

/// A list of points, at each of which the series is summed directly. Consecutive points at the same
/// z form a layer.
class PointLayers {
 public:
  PointLayers(const Modes& modes, const std::vector<Vec3d>& points)
      : modes_(modes), points_(points) {}

  std::int64_t size() const { return std::ssize(points_); }
  double z_of(std::int64_t place) const { return points_[place].z; }
  std::int64_t end_of(std::int64_t first) const {
    return std::find_if(points_.begin() + first, points_.end(),
                        [&](Vec3d point) { return point.z != z_of(first); }) -
           points_.begin();
  }

  template <class Store>
  void sum(const Series& plane, int axis, std::int64_t first, Store store) const {
    Series terms(plane.size());
    for (int index = 0; index < std::ssize(plane); ++index)
      terms[index] = mode_of(modes_, plane, index, axis);
    const std::int64_t end = end_of(first);
#pragma omp parallel for if (end - first > 1)
    for (std::int64_t place = first; place < end; ++place) {
      const Series along_x = phases(modes_, 0, points_[place].x);
      const Complex<double>* term = terms.data();
      double total = 0;
      for (const Complex<double> along_y : phases(modes_, 1, points_[place].y)) {
        Complex<double> row{};
        for (const Complex<double> phase : along_x) row = row + *term++ * phase;
        total += (row * along_y).real;
      }
      store(place, total);
    }
  }

 private:
  const Modes& modes_;
  const std::vector<Vec3d>& points_;
};

template <class Places>
using LayersOf =
    std::conditional_t<std::is_same_v<Places, fluid::Region>, RegionLayers, PointLayers>;

using Group = Readout::Group;

template <class Places>
std::vector<flow::CellValues> sum_flow(Readout& flow, const Places& places) {
  const Modes& modes = flow.modes();
  LayersOf<Places> layers(modes, places);
  std::vector<flow::CellValues> values(layers.size());
  for (std::int64_t first = 0; first < layers.size(); first = layers.end_of(first)) {
    const Series level = phases(modes, 2, layers.z_of(first));
    const auto fill = [&](const Series& plane, int axis, auto member) {
      if (plane.empty()) return;
      layers.sum(plane, axis, first,
                 [&](std::int64_t place, double value) { member(values[place]) = value; });
    };
    using Cell = flow::CellValues;
    for (int part = 0; part < 3; ++part) {
      const Series plane = flow.sum_along_z(Group::state, part, level);
      const Series slope =
          flow.sum_along_z(Group::state, part, z_derivative_phases(modes, layers.z_of(first)));
      fill(plane, no_axis, [=](Cell& cell) -> double& { return cell.velocity[part]; });
      for (int axis = 0; axis < 3; ++axis) {
        fill(axis < 2 ? plane : slope, axis < 2 ? axis : no_axis,
             [=](Cell& cell) -> double& { return cell.gradient[axis][part]; });
      }
      fill(flow.sum_along_z(Group::means, part, level), no_axis,
           [=](Cell& cell) -> double& { return cell.mean_velocity[part]; });
    }
    fill(flow.sum_along_z(Group::pressure, 0, level), no_axis, std::mem_fn(&Cell::pressure));
    fill(flow.sum_along_z(Group::means, 3, level), no_axis, std::mem_fn(&Cell::mean_pressure));
  }
  return values;
}

template <class Places>
std::vector<double> sum_scalar(Readout& flow, int scalar, const Places& places) {
  LayersOf<Places> layers(flow.modes(), places);
  std::vector<double> values(layers.size());
  for (std::int64_t first = 0; first < layers.size(); first = layers.end_of(first)) {
    const Series plane =
        flow.sum_along_z(Group::state, 3 + scalar, phases(flow.modes(), 2, layers.z_of(first)));
    if (plane.empty()) continue;
    layers.sum(plane, no_axis, first,
               [&](std::int64_t place, double value) { values[place] = value; });
  }
  return values;
}

std::vector<Vec3d> centres(const std::vector<Vec3<int>>& cells) {
  std::vector<Vec3d> points(cells.size());
  std::transform(cells.begin(), cells.end(), points.begin(), fluid::Grid::centre);
  return points;
}

}  // namespace

std::vector<flow::CellValues> Readout::read(const fluid::Region& region) {
  return sum_flow(*this, region);
}
std::vector<flow::CellValues> Readout::read(const std::vector<Vec3d>& points) {
  return sum_flow(*this, points);
}
std::vector<flow::CellValues> Readout::read(const std::vector<Vec3<int>>& cells) {
  return read(centres(cells));
}

std::vector<double> Readout::read_scalar(int scalar, const fluid::Region& region) {
  return sum_scalar(*this, scalar, region);
}
std::vector<double> Readout::read_scalar(int scalar, const std::vector<Vec3d>& points) {
  return sum_scalar(*this, scalar, points);
}
std::vector<double> Readout::read_scalar(int scalar, const std::vector<Vec3<int>>& cells) {
  return read_scalar(scalar, centres(cells));
}

}  // namespace roil::spectral
