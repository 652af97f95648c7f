#pragma once

// The pair list of the alchemical atoms. Each atom's partners are dealt into several short rows, by
// their slots, so that many teams share its work.

#include "roil/device/loops/teams.hpp"
#include "roil/md/forces/alchemy/alchemical_tables.hpp"
#include "roil/md/state/atoms.hpp"
#include "roil/md/state/control.hpp"

namespace roil::md {

/// A box's minimum image, in the forces' precision.
template <class Real>
class NearestImage {
 public:
  ROIL_INLINE NearestImage(const Box& box, Vec3<bool> periodic)
      : edge_{box.a.as<Real>(), box.b.as<Real>(), box.c.as<Real>()} {
    ROIL_UNROLL
    for (int axis = 0; axis < 3; ++axis)
      inverse_height_[axis] = periodic[axis] ? reciprocal(edge_[axis][axis]) : 0;
  }

  ROIL_INLINE Vec3<Real> operator()(Vec3<Real> d) const {
    ROIL_UNROLL
    for (int axis = 2; axis >= 0; --axis)
      d -= edge_[axis] * std::rint(d[axis] * inverse_height_[axis]);
    return d;
  }

 private:
  Vec3<Real> edge_[3], inverse_height_;
};

/// Row `part` of an atom holds slots that leave the remainder `part` when divided by `parts`. A
/// pair of two alchemical atoms is in the rows of the first.
struct PartnerLists {
  int atom_count, parts, capacity;
  const int *atoms, *exclusion_starts, *excluded_partners;
  const AlchemicalRole* roles;
  /// A length above the capacity means that the row's readers must try all its slots instead.
  int *lengths, *slots;

  ROIL_INLINE int rows() const { return atom_count * parts; }
  ROIL_INLINE int* row(int index) const { return slots + std::int64_t{index} * capacity; }

  /// Whether the atom `id` belongs in the rows of alchemical atom number `index`, if it is near.
  ROIL_INLINE bool is_partner(int index, int id) const {
    if (id == no_atom) return false;
    const int own = atoms[index];
    if (const AlchemicalRole role = roles[id]; role.is_alchemical) {
      const bool is_whole = role.whole_molecule != AlchemicalAtom::no_molecule &&
                            role.whole_molecule == roles[own].whole_molecule;
      if (id <= own || is_whole) return false;
    }
    // Nearly all atoms lie outside the range of the excluded ones.
    const int begin = exclusion_starts[index], end = exclusion_starts[index + 1];
    if (begin == end || id < excluded_partners[begin] || id > excluded_partners[end - 1])
      return true;
    for (int k = begin; k < end; ++k) {
      if (excluded_partners[k] == id) return false;
    }
    return true;
  }
};

/// Fills one row. It takes the positions and the radius of the main pair search, so the rows hold
/// as long as that search does, and a resumed run finds the same ones.
template <class Real>
struct FindPartners {
  struct Scratch {};

  PartnerLists lists;
  AtomsView<Real> atoms;
  const Control<Real>* control;

  ROIL_HD void operator()(int row, Scratch& /*scratch*/) const {
    constexpr int batch = 4;
    const int index = row / lists.parts, stride = lists.parts * Team::size();
    const Cell<Real>& cell = control->cell;
    const Box& box = cell.built_box;
    const NearestImage<Real> nearest(box, cell.periodic);
    const double radius = control->limits.outer_radius;
    // In a tilted box, the minimum image is sure only within half of the least height.
    const bool is_tilted = box.b.x != 0 || box.c.x != 0 || box.c.y != 0;
    const bool takes_all = cell.vacuum || (is_tilted && 2 * radius > box.least_height());
    const Vec3<Real> own = Particle<Real>(atoms.built[atoms.slot_of[lists.atoms[index]]]).r;

    int length = 0;
    for (int first = row % lists.parts; first < atoms.slots; first += batch * stride) {
      // The loop is bound by the latency of its loads, so it issues several at once.
      const int lane_first = first + Team::lane() * lists.parts;
      Vec3<Real> r[batch];
      ROIL_UNROLL
      for (int b = 0; b < batch; ++b)
        r[b] = Particle<Real>(atoms.built[lesser(lane_first + b * stride, atoms.slots - 1)]).r;
      ROIL_UNROLL
      for (int b = 0; b < batch; ++b) {
        const int slot = lane_first + b * stride;
        const bool wanted =
            slot < atoms.slots &&
            (takes_all || norm_squared(nearest(r[b] - own)) < square(Real(radius))) &&
            lists.is_partner(index, atoms.id[slot]);
        const int place = Team::append(wanted, length);
        if (wanted && place < lists.capacity) lists.row(row)[place] = slot;
      }
    }
    if (Team::lane() == 0) lists.lengths[row] = length;
  }
};

}  // namespace roil::md
