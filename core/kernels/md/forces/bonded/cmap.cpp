#include "roil/md/forces/bonded/cmap.hpp"

#include <cmath>

namespace roil::md {
namespace {

/// The periodic cubic spline through evenly spaced values.
std::vector<Cubic<double>> periodic_spline(const std::vector<double>& y) {
  const int size = static_cast<int>(y.size());
  const auto at = [&](int k) { return y[(k % size + size) % size]; };
  // The slopes solve s[k - 1] + 4 s[k] + s[k + 1] = 3 (y[k + 1] - y[k - 1]), whose inverse is a
  // geometric series. Thirty of its terms reach double precision.
  const double ratio = std::sqrt(3.0) - 2;
  std::vector<ValueAndSlope<double>> nodes;
  for (int k = 0; k <= size; ++k) {
    double slope = 0, weight = -3;
    for (int offset = 1; offset < 30; ++offset)
      slope += (weight *= ratio) * (at(k + offset) - at(k - offset));
    nodes.push_back({at(k), slope});
  }
  std::vector<Cubic<double>> cubics;
  append_cubics(nodes, cubics);
  return cubics;
}

}  // namespace

std::vector<BicubicPatch<double>> cmap_patches(const CmapGrid& grid) {
  const int size = grid.size;
  std::vector<double> line(size);
  std::vector<std::vector<Cubic<double>>> along_phi;
  for (int column = 0; column < size; ++column) {
    for (int row = 0; row < size; ++row) line[row] = grid.energy[row * size + column];
    along_phi.push_back(periodic_spline(line));
  }
  std::vector<BicubicPatch<double>> patches(grid.energy.size());
  for (int row = 0; row < size; ++row) {
    for (int power = 0; power < 4; ++power) {
      for (int column = 0; column < size; ++column) line[column] = along_phi[column][row].c[power];
      const std::vector<Cubic<double>> along_psi = periodic_spline(line);
      for (int column = 0; column < size; ++column) {
        patches[row * size + column].by_power[power] = along_psi[column];
      }
    }
  }
  return patches;
}

}  // namespace roil::md
