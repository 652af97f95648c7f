#include "roil/model/molecules/builders/lattice.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/core.h>

#include "roil/model/errors.hpp"
#include "roil/model/seeded_random.hpp"

namespace roil {
namespace {

/// Sites are whole numbers of twelfths of a cell's edges, so that none is lost to rounding.
using Site = Vec3<std::int64_t>;
constexpr int parts = 12;
constexpr int largest_index = 30;

std::vector<Site> centrings(Lattice lattice) {
  if (lattice == Lattice::sc) return {{0, 0, 0}};
  if (lattice == Lattice::bcc) return {{0, 0, 0}, {6, 6, 6}};
  if (lattice == Lattice::hcp) return {{0, 0, 0}, {6, 6, 0}};
  return {{0, 0, 0}, {6, 6, 0}, {6, 0, 6}, {0, 6, 6}};
}

std::vector<Site> basis(Lattice lattice) {
  std::vector<Site> sites = centrings(lattice);
  if (lattice != Lattice::hcp && lattice != Lattice::diamond) return sites;
  const Site offset = lattice == Lattice::hcp ? Site{0, 4, 6} : Site{3, 3, 3};
  for (const Site site : centrings(lattice)) sites.push_back(site + offset);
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
    half[axis] = index * parts / 2;
    centring[axis] = std::abs(half[axis]) % parts;
  }
  const std::vector<Site> allowed = centrings(lattice);
  return std::count(allowed.begin(), allowed.end(), centring) > 0 ? half : half * 2;
}

/// One period of an oriented crystal.
struct Period {
  explicit Period(const Crystal& crystal) {
    const Vec3d shape = cell_shape(crystal.lattice, crystal.c_over_a) * crystal.constant;
    std::array<Vec3d, 3> stretched{};
    for (int axis = 0; axis < 3; ++axis) {
      edges[axis] = period_along(crystal.lattice, crystal.orientation[axis]);
      const Vec3d cells = edges[axis].as<double>();
      stretched[axis] = {cells.x / parts * shape.x, cells.y / parts * shape.y,
                         cells.z / parts * shape.z};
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

  /// The atoms in it, in fractions of its edges.
  std::vector<Vec3d> fractions(Lattice lattice) const {
    Site low{}, high{};
    for (const Site edge : edges) {
      for (int axis = 0; axis < 3; ++axis) (edge[axis] < 0 ? low : high)[axis] += edge[axis];
    }
    const std::vector<Site> sites = basis(lattice);
    std::vector<Vec3d> found;
    for (auto z = low.z / parts - 1; z <= high.z / parts; ++z) {
      for (auto y = low.y / parts - 1; y <= high.y / parts; ++y) {
        for (auto x = low.x / parts - 1; x <= high.x / parts; ++x) {
          for (const Site site : sites) keep_if_inside(Site{x, y, z} * parts + site, found);
        }
      }
    }
    return found;
  }

  void keep_if_inside(Site site, std::vector<Vec3d>& found) const {
    Vec3d fraction{};
    for (int axis = 0; axis < 3; ++axis) {
      const std::int64_t share = dot(site, cross(edges[(axis + 1) % 3], edges[(axis + 2) % 3]));
      if (share < 0 || share >= volume) return;
      fraction[axis] = static_cast<double>(share) / static_cast<double>(volume);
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
  return static_cast<int>(Period(crystal).volume * atoms_per_cell(crystal.lattice) /
                          (parts * parts * parts));
}

Frame make_lattice(const Crystal& crystal) {
  const Period period(crystal);
  const std::vector<Vec3d> sites = period.fractions(crystal.lattice);
  const auto [nx, ny, nz] = crystal.cells;
  const Vec3d edge = period.lengths;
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

Frame make_lattice(Lattice lattice, std::array<int, 3> cells, double constant) {
  return make_lattice(Crystal{lattice, cells, constant});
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
  Seeded random(seed);
  for (std::size_t left = count; left > 1; --left) {
    std::swap(types[left - 1], types[random.below(left)]);
  }
  return types;
}

Topology atomic_topology(const std::vector<Atom>& kinds, const std::vector<int>& types) {
  Topology topology;
  topology.atoms.reserve(types.size());
  for (const int type : types) topology.atoms.emplace_back(kinds[type]).type = type;
  for (const Atom& kind : kinds) topology.type_names.push_back(kind.name);
  topology.residue_names = {kinds.size() == 1 ? kinds[0].name : "MOL"};
  topology.type_count = static_cast<int>(kinds.size());
  topology.lennard_jones.resize(kinds.size() * kinds.size());
  return topology;
}

Topology monatomic_topology(std::size_t count, const Atom& atom, LennardJones lennard_jones) {
  Topology topology;
  topology.atoms.assign(count, atom);
  topology.residue_names = {atom.name};
  topology.type_count = 1;
  topology.lennard_jones = {lennard_jones};
  return topology;
}

}  // namespace roil
