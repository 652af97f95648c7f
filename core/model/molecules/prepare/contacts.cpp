#include "roil/model/molecules/prepare/contacts.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <utility>
#include <vector>

#include "roil/model/molecules/adjacency.hpp"

namespace roil {
namespace {

/// Atoms in cells that are at least `width` across. The cells are hashed into a linked list for
/// each bucket, so empty space costs nothing, and one far atom doesn't coarsen the others' cells.
class Cells {
 public:
  Cells(const Box& box, Periodic periodic, double width, std::size_t atom_count)
      : box_(box),
        periodic_(periodic),
        first_(std::bit_ceil(2 * atom_count), none),
        entries_(atom_count) {
    const Vec3d face_areas{norm(cross(box.b, box.c)), norm(cross(box.c, box.a)),
                           norm(cross(box.a, box.b))};
    for (int axis = 0; axis < 3; ++axis) {
      const double fit = box.volume() / face_areas[axis] / width;
      per_edge_[axis] = periodic[axis] ? std::floor(std::clamp(fit, 1.0, farthest)) : fit;
    }
  }

  void insert(int atom, Vec3d position) {
    const Vec3<int> cell = cell_of(position);
    entries_[atom] = {cell, std::exchange(first_[bucket(cell)], atom)};
  }

  /// Calls `visit(atom)` once for each atom in the cell of `position` and in the cells around it.
  template <class Visit>
  void for_each_near(Vec3d position, Visit visit) const {
    const Vec3<int> middle = cell_of(position);
    int near[3][3], count[3];
    for (int axis = 0; axis < 3; ++axis) {
      const int cells = periodic_[axis] ? static_cast<int>(per_edge_[axis]) : 0;
      count[axis] = periodic_[axis] ? std::min(3, cells) : 3;
      for (int k = 0; k < 3; ++k) {
        const int place = middle[axis] + k - 1;
        near[axis][k] = periodic_[axis] ? (place + cells) % cells : place;
      }
    }
    for (int z = 0; z < count[2]; ++z) {
      for (int y = 0; y < count[1]; ++y) {
        for (int x = 0; x < count[0]; ++x) {
          const Vec3<int> cell{near[0][x], near[1][y], near[2][z]};
          for (int atom = first_[bucket(cell)]; atom != none; atom = entries_[atom].next) {
            if (entries_[atom].cell == cell) visit(atom);
          }
        }
      }
    }
  }

 private:
  struct Entry {
    Vec3<int> cell;
    int next;
  };
  static constexpr int none = -1;
  /// The largest number of a cell along an axis.
  static constexpr double farthest = 1e9;

  Vec3<int> cell_of(Vec3d position) const {
    const Vec3d s = box_.fractional(position);
    Vec3<int> cell{};
    for (int axis = 0; axis < 3; ++axis) {
      const double place =
          periodic_[axis]
              ? std::min((s[axis] - std::floor(s[axis])) * per_edge_[axis], per_edge_[axis] - 1)
              : std::clamp(s[axis] * per_edge_[axis], -farthest, farthest);
      cell[axis] = static_cast<int>(std::floor(place));
    }
    return cell;
  }

  /// Neighbours along x get neighbouring buckets, which share a cache line.
  std::size_t bucket(Vec3<int> cell) const {
    const auto [x, y, z] = cell.as<std::uint64_t>();
    const std::uint64_t row = (y * 0x9e3779b97f4a7c15 + z * 0xc2b2ae3d27d4eb4f) >> 32;
    return (row + x) & (first_.size() - 1);
  }

  Box box_;
  Periodic periodic_;
  Vec3d per_edge_{};
  std::vector<int> first_;
  std::vector<Entry> entries_;
};

}  // namespace

Contacts find_contacts(const Topology& topology, const Frame& frame, double within,
                       Periodic periodic, const std::function<bool(const Contact&)>& counts) {
  const std::vector<Vec3d>& positions = frame.positions;
  if (positions.empty()) return {};
  if (!frame.box) periodic = {};
  const Box box = periodic == Periodic{} ? Box{} : *frame.box;
  const Adjacency excluded(positions.size(), topology.exclusions);
  // In nm as in reduced units, narrower cells would nearly all be empty.
  constexpr double least_width = 0.25;
  Cells cells(box, periodic, std::max(within, least_width), positions.size());
  std::vector<bool> is_site(positions.size());
  for (const VirtualSite& site : topology.virtual_sites) is_site[site.atom] = true;
  Contacts contacts;
  for (int atom = 0; atom < static_cast<int>(positions.size()); ++atom) {
    if (is_site[atom]) continue;
    const auto skipped = excluded[atom];
    cells.for_each_near(positions[atom], [&](int earlier) {
      const double distance =
          norm(box.minimum_image(positions[atom] - positions[earlier], periodic));
      if (distance >= within || std::count(skipped.begin(), skipped.end(), earlier) > 0) return;
      const Contact contact{{earlier, atom}, distance};
      if (counts && !counts(contact)) return;
      ++contacts.count;
      if (!contacts.closest || distance < contacts.closest->distance) contacts.closest = contact;
    });
    cells.insert(atom, positions[atom]);
  }
  return contacts;
}

}  // namespace roil
