#pragma once

#include <vector>

#include "roil/md/forces/manybody/manybody_force.hpp"
#include "roil/md/neighbors/per_atom_forces.hpp"

namespace roil::md {

/// The way from an atom to one of its neighbours.
template <class Real>
struct Arm {
  int slot, type;
  Vec3<Real> direction;
  Real length, inverse_length;

  /// The gradient, by the neighbour's position, of the cosine of the angle with another arm.
  ROIL_INLINE Vec3<Real> turn_towards(const Arm& other, Real cosine) const {
    return (other.direction - direction * cosine) * inverse_length;
  }
};

/// An atom with its neighbours inside the cutoff, for potentials that loop over them many times.
template <class Real>
class Neighborhood {
 public:
  /// Notes in a mask which of the first 64 listed atoms are near. Any later ones are all tried.
  ROIL_INLINE Neighborhood(const AtomsView<Real>& atoms, const NeighborListView& lists, int slot,
                           Vec3<Real> r, Real cutoff)
      : atoms_(atoms),
        forces_(atoms.force.own()),
        lists_(lists),
        slot_(slot),
        r_(r),
        cutoff_(cutoff) {
    for_each_neighbor(atoms, lists, slot, r, [&](int, Vec3<Real> d, Real) {
      if (count_ < masked && norm_squared(d) < square(cutoff)) near_ |= 1ULL << count_;
      ++count_;
    });
  }

  /// Calls `visit(place, arm)` for each neighbour from the place `first` on.
  template <class Visit>
  ROIL_INLINE void each(int first, Visit visit) const {
    for (int place = next(first); place < count_; place = next(place + 1)) {
      const Partner partner = lists_.at(slot_, place);
      const Vec3<Real> d = atoms_.shifted(partner).r - r_;
      const Real inverse = inverse_sqrt(norm_squared(d)), length = norm_squared(d) * inverse;
      const int slot = atoms_.images.slot(partner);
      if (!(length >= cutoff_))
        visit(place, Arm<Real>{slot, atoms_.type[slot], d * inverse, length, inverse});
    }
  }

  /// Puts a force on a neighbour, and the opposite one on the atom.
  ROIL_INLINE void push(const Arm<Real>& arm, Vec3<Real> force) {
    forces_.add(arm.slot, force);
    sums.force -= force;
    sums.virial.add_outer(arm.direction * arm.length, force);
  }

  AtomSums<Real> sums{};

 private:
  static constexpr int masked = 64;

  ROIL_INLINE int next(int place) const {
    if (place >= masked) return place;
    const unsigned long long rest = near_ >> place;
    return rest == 0 ? masked : place + lowest_bit(rest);
  }

  const AtomsView<Real>& atoms_;
  ForceSums<Real> forces_;
  const NeighborListView& lists_;
  int slot_;
  Vec3<Real> r_;
  Real cutoff_;
  int count_ = 0;
  unsigned long long near_ = 0;
};

/// Runs a potential that has an entry for each triple of types, and a static
/// `evaluate(neighborhood, entry_for)` in which `entry_for(j, k)` gives those of the atom's type.
template <class Real, class Potential>
class ThreeBodyForce final : public ManybodyForce<Real> {
 public:
  ThreeBodyForce(Stream& stream, const std::vector<Potential>& entries, int types)
      : entries_(stream, entries), types_(types) {
    for (const Potential& entry : entries) cutoff_ = greater(cutoff_, entry.cutoff);
  }

  struct Body {
    NeighborListView lists;
    const Potential* entries;
    int types;
    Real cutoff;

    ROIL_INLINE AtomSums<Real> operator()(const ForceTask<Real>& task, int slot,
                                          Particle<Real> atom) const {
      const Potential* own = entries + task.atoms.type[slot] * types * types;
      Neighborhood<Real> around(task.atoms, lists, slot, atom.r, cutoff);
      Potential::evaluate(around,
                          [&](int j, int k) -> const Potential& { return own[j * types + k]; });
      return around.sums;
    }
  };

  void add_forces(Stream& stream, const ForceTask<Real>& task, NeighborListView lists) override {
    for_each_atom(stream, "three-body", task, Body{lists, entries_.data(), types_, cutoff_});
  }

 private:
  Buffer<Potential> entries_;
  int types_;
  Real cutoff_ = 0;
};

}  // namespace roil::md
