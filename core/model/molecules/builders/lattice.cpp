#include "roil/model/molecules/builders/lattice.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/core.h>

#include "roil/model/errors.hpp"
#include "roil/model/seeded_random.hpp"

namespace roil {
namespace {

/// A lattice site in twelfths of the unit cell's edges. Integers keep rounding from losing or
/// doubling a site on a face.
using Site = Vec3<std::int64_t>;
constexpr int twelfths = 12;
constexpr int largest_index = 30;

/// The lattice points of the conventional unit cell.
std::vector<Site> centring_vectors(Lattice lattice) {
  if (lattice == Lattice::sc) return {{0, 0, 0}};
  if (lattice == Lattice::bcc) return {{0, 0, 0}, {6, 6, 6}};
  if (lattice == Lattice::hcp) return {{0, 0, 0}, {6, 6, 0}};
  return {{0, 0, 0}, {6, 6, 0}, {6, 0, 6}, {0, 6, 6}};
}

std::vector<Site> basis(Lattice lattice) {
  std::vector<Site> sites = centring_vectors(lattice);
  if (lattice != Lattice::hcp && lattice != Lattice::diamond) return sites;
  const Site offset = lattice == Lattice::hcp ? Site{0, 4, 6} : Site{3, 3, 3};
  for (const Site site : centring_vectors(lattice)) sites.push_back(site + offset);
  return sites;
}

Vec3d cell_shape(Lattice lattice, double c_over_a) {
  return lattice == Lattice::hcp ? Vec3d{1, std::sqrt(3.0), c_over_a} : Vec3d{1, 1, 1};
}

/// The shortest translation along `direction` that maps the lattice onto itself.
Site period_along(Lattice lattice, std::array<int, 3> direction) {
  const int common = std::gcd(direction[0], std::gcd(direction[1], direction[2]));
  if (common == 0) throw InputError("[0, 0, 0] is no direction");
  Site half{}, centring{};
  for (int axis = 0; axis < 3; ++axis) {
    const int index = direction[axis] / common;
    if (std::abs(index) > largest_index) {
      throw InputError(
          fmt::format("an index of {} is too high; the most is {}", index, largest_index));
    }
    half[axis] = index * twelfths / 2;
    centring[axis] = std::abs(half[axis]) % twelfths;
  }
  const std::vector<Site> allowed = centring_vectors(lattice);
  return std::count(allowed.begin(), allowed.end(), centring) > 0 ? half : half * 2;
}

/// The smallest orthogonal cell whose edges lie along the crystal's `orientation`.
struct OrientedCell {
  explicit OrientedCell(const Crystal& crystal) {
    const Vec3d shape = cell_shape(crystal.lattice, crystal.c_over_a) * crystal.constant;
    std::array<Vec3d, 3> stretched{};
    for (int axis = 0; axis < 3; ++axis) {
      edges[axis] = period_along(crystal.lattice, crystal.orientation[axis]);
      const Vec3d cells = edges[axis].as<double>();
      stretched[axis] = {cells.x / twelfths * shape.x, cells.y / twelfths * shape.y,
                         cells.z / twelfths * shape.z};
      lengths[axis] = norm(stretched[axis]);
    }
    for (int axis = 0; axis < 3; ++axis) {
      const int next = (axis + 1) % 3;
      if (std::abs(dot(stretched[axis], stretched[next])) > 1e-9 * lengths[axis] * lengths[next]) {
        throw InputError(fmt::format("the directions along {} and {} are not perpendicular",
                                     "xyz"[axis], "xyz"[next]));
      }
    }
    volume = dot(cross(edges[0], edges[1]), edges[2]);
    if (volume < 0) throw InputError("the three directions are left-handed; reverse one of them");
  }

  /// The fractional coordinates of the cell's atoms.
  std::vector<Vec3d> fractions(Lattice lattice) const {
    Site low{}, high{};
    for (const Site edge : edges) {
      for (int axis = 0; axis < 3; ++axis) (edge[axis] < 0 ? low : high)[axis] += edge[axis];
    }
    const std::vector<Site> sites = basis(lattice);
    std::vector<Vec3d> found;
    for (auto z = low.z / twelfths - 1; z <= high.z / twelfths; ++z) {
      for (auto y = low.y / twelfths - 1; y <= high.y / twelfths; ++y) {
        for (auto x = low.x / twelfths - 1; x <= high.x / twelfths; ++x) {
          for (const Site site : sites) keep_if_inside(Site{x, y, z} * twelfths + site, found);
        }
      }
    }
    return found;
  }

  void keep_if_inside(Site site, std::vector<Vec3d>& found) const {
    Vec3d fraction{};
    for (int axis = 0; axis < 3; ++axis) {
      const std::int64_t numerator = dot(site, cross(edges[(axis + 1) % 3], edges[(axis + 2) % 3]));
      if (numerator < 0 || numerator >= volume) return;
      fraction[axis] = static_cast<double>(numerator) / static_cast<double>(volume);
    }
    found.push_back(fraction);
  }

  std::array<Site, 3> edges{};
  Vec3d lengths{};
  std::int64_t volume;
};

}  // namespace

int atoms_per_cell(Lattice lattice) { return static_cast<int>(basis(lattice).size()); }

double lattice_constant(Lattice lattice, double number_density, double c_over_a) {
  const Vec3d shape = cell_shape(lattice, c_over_a);
  return std::cbrt(atoms_per_cell(lattice) / (number_density * shape.y * shape.z));
}

int atoms_per_period(const Crystal& crystal) {
  return static_cast<int>(OrientedCell(crystal).volume * atoms_per_cell(crystal.lattice) /
                          (twelfths * twelfths * twelfths));
}

Frame make_lattice(const Crystal& crystal) {
  const OrientedCell cell(crystal);
  const std::vector<Vec3d> sites = cell.fractions(crystal.lattice);
  const auto [nx, ny, nz] = crystal.cells;
  const Vec3d edge = cell.lengths;
  Frame frame;
  frame.box = Box{{nx * edge.x, 0, 0}, {0, ny * edge.y, 0}, {0, 0, nz * edge.z}};
  frame.positions.reserve(sites.size() * nx * ny * nz);
  for (int z = 0; z < nz; ++z) {
    for (int y = 0; y < ny; ++y) {
      for (int x = 0; x < nx; ++x) {
        for (const Vec3d site : sites) {
          frame.positions.push_back(
              {(x + site.x) * edge.x, (y + site.y) * edge.y, (z + site.z) * edge.z});
        }
      }
    }
  }
  return frame;
}

std::vector<int> random_alloy(std::size_t count, const std::vector<double>& fractions,
                              std::uint64_t seed) {
  const double total = std::accumulate(fractions.begin(), fractions.end(), 0.0);
  if (!(total > 0)) throw InputError("at least one type needs a share above zero");
  std::vector<int> types;
  double reached = 0;
  for (std::size_t type = 0; type < fractions.size(); ++type) {
    reached += fractions[type];
    types.resize(std::llround(reached / total * static_cast<double>(count)),
                 static_cast<int>(type));
  }
  SeededRandom random(seed);
  for (std::size_t left = count; left > 1; --left) {
    std::swap(types[left - 1], types[random.below(left)]);
  }
  return types;
}

}  // namespace roil
