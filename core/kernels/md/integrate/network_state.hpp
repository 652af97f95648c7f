#pragma once

#include <cassert>

#include "roil/md/constraints/network_solver.hpp"
#include "roil/md/integrate/group_state.hpp"

namespace roil::md {

/// What GroupState is for a small group, for a network. Its arrays are in memory, and the threads
/// of a Block share out its atoms. They all call its functions together.
template <class Real>
class NetworkState {
 public:
  static constexpr bool is_single = false;

  ROIL_INLINE NetworkState(const StepTask<Real>& task, int network)
      : task(task),
        range_(task.networks.ranges[network]),
        solver_(task.networks, range_),
        origin(task.atoms.position[slot(0)].r),
        inverse_mass(task.networks.inverse_mass + range_.first_atom),
        r(vectors()),
        v(vectors()),
        a(vectors()) {
    each([&](int k) {
      const SingleAtom atom = single_atom(k);
      r[k] = atom.origin - origin;
      v[k] = atom.v[0];
      a[k] = atom.a[0];
      mass_ += 1 / inverse_mass[k];
    });
    mass_ = Block::sum(mass_);
    solver_.linearize(r);
  }

  template <class Work>
  ROIL_INLINE void each(Work work) const {
    Block::for_each(range_.atoms, work);
  }

  ROIL_INLINE Vec3d* vectors() const {
    assert(arrays_taken_ < NetworksView<Real>::max_vectors);
    const std::size_t start = std::size_t(arrays_taken_++) * task.networks.total_atoms;
    Vec3d* array = task.networks.vectors + start + range_.first_atom;
    each([&](int k) { array[k] = {}; });
    return array;
  }

  ROIL_INLINE static bool frozen() { return false; }
  ROIL_INLINE static double share() { return Block::is_first() ? 1 : 0; }
  ROIL_INLINE int degrees_of_freedom() const { return 3 * range_.atoms - range_.constraints; }
  ROIL_INLINE int id(int k) const { return task.networks.ids[range_.first_atom + k]; }
  ROIL_INLINE int slot(int k) const { return task.atoms.slot_of[id(k)]; }
  ROIL_INLINE double total_mass() const { return mass_; }
  ROIL_INLINE void project(Vec3d* values) const { solver_.project(values); }

  ROIL_INLINE static double largest(double value) {
    return Block::reduce(value, [](double x, double y) { return std::fmax(x, y); });
  }

  ROIL_INLINE Vec3d mean(const Vec3d* values) const {
    Vec3d sum{};
    each([&](int k) { sum += values[k] / inverse_mass[k]; });
    return Vec3d{Block::sum(sum.x), Block::sum(sum.y), Block::sum(sum.z)} / mass_;
  }

  ROIL_INLINE void solve_constraints(Vec3d* move) const {
    if (!solver_.constrain(r, move)) each([&](int k) { move[k].x = NAN; });
  }

  template <bool MayShear = false>
  ROIL_INLINE void commit(const Vec3d* move, Vec3d shift, double longest) const {
    each([&](int k) {
      SingleAtom atom = single_atom(k);
      atom.v[0] = v[k];
      atom.template commit<MayShear>(move + k, shift, longest);
    });
  }

  const StepTask<Real>& task;

 private:
  using SingleAtom = GroupState<ShakeCluster<1>, Real>;

  ROIL_INLINE SingleAtom single_atom(int k) const { return {{}, task, UpdateGroup{{slot(k)}}}; }

  NetworkRange range_;
  NetworkSolver<Real> solver_;
  mutable int arrays_taken_ = 0;
  double mass_ = 0;

 public:
  Vec3d origin;
  const double* inverse_mass;
  Vec3d *r, *v, *a;
};

}  // namespace roil::md
