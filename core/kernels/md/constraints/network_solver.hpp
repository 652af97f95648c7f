#pragma once

// SHAKE's and RATTLE's equations for a network, by the conjugate gradient method (Weinbach and
// Elber, J. Comput. Phys. 209, 193 (2005)). The matrix B M^-1 B^T is taken at the positions before
// the move, so it is symmetric and serves all rounds of a step. The linear solves are in `Real`,
// and the lengths that they correct are measured in double.

#include <type_traits>

#include "roil/device/loops/block.hpp"
#include "roil/md/constraints/networks.hpp"
#include "roil/md/state/math.hpp"

namespace roil::md {

/// All threads of a Block call its functions together. Arrays hold one vector for each atom of
/// the network, and a thread changes only those that `Block::for_each` gives it.
template <class Real>
class NetworkSolver {
 public:
  /// The relative error that is left in each length.
  static constexpr double tolerance = std::is_same_v<Real, float> ? 1e-7 : 1e-11;

  ROIL_INLINE NetworkSolver(const NetworksView<Real>& view, NetworkRange range)
      : view_(view), range_(range) {}

  /// Takes the directions of all later corrections from the positions `r`.
  ROIL_HD void linearize(const Vec3d* r) const {
    const double* inverse_mass = view_.inverse_mass + range_.first_atom;
    Block::sync();
    each_constraint([&](int k, ConstraintWork<Real>& work) {
      const Vec3<Real> bond = difference(k, r).template as<Real>();
      const Real weight = inverse_mass[constraint(k).from] + inverse_mass[constraint(k).to];
      work.scale = inverse_sqrt(weight * norm_squared(bond));
      work.direction = bond * work.scale;
    });
    Block::sync();
    each_constraint([&](int k, const ConstraintWork<Real>& work) {
      each_coupling(k, [&](int element, const ConstraintWork<Real>& other) {
        view_.matrix[element] =
            Real(view_.couplings[element].weight) * dot(work.direction, other.direction);
      });
    });
  }

  /// Removes from velocities, or accelerations, the components that would change a length.
  ROIL_HD void project(Vec3d* values) const {
    Block::sync();
    each_constraint([&](int k, ConstraintWork<Real>& work) {
      work.residual = dot(work.direction, difference(k, values).template as<Real>());
    });
    solve_and_apply(std::is_same_v<Real, float> ? 1e-5 : 1e-12, values);
  }

  /// Corrects `move` so that all lengths hold at r + move. Returns whether it could.
  ROIL_HD bool constrain(const Vec3d* r, Vec3d* move) const {
    constexpr int max_rounds = 100;
    for (int round = 0; round < max_rounds; ++round) {
      if (!improve(r, move)) return true;
    }
    return false;
  }

  /// One round of `constrain`. Returns false, and changes nothing, if all lengths hold.
  ROIL_HD bool improve(const Vec3d* r, Vec3d* move) const {
    Block::sync();
    int wrong = 0;
    each_constraint([&](int k, ConstraintWork<Real>& work) {
      const double goal = constraint(k).squared_length;
      const double excess = (norm_squared(difference(k, r) + difference(k, move)) - goal) / 2;
      wrong += std::abs(excess) < tolerance * goal ? 0 : 1;
      work.residual = Real(excess) * work.scale;
    });
    if (Block::sum(wrong) == 0) return false;
    // The bonds turn in a step, so a closer solution of the linear equations would gain little.
    solve_and_apply(0.02, move);
    return true;
  }

 private:
  /// Finds the multipliers that lower the norm of the residuals by the factor `reduction`, and
  /// applies their impulses to `values`.
  ROIL_HD void solve_and_apply(Real reduction, Vec3d* values) const {
    constexpr int max_iterations = 1000;
    Real squares = 0;
    each_constraint([&](int /*k*/, ConstraintWork<Real>& work) {
      work.multiplier = 0;
      work.search = work.residual;
      squares += square(work.residual);
    });
    squares = Block::sum(squares);
    const Real goal = square(reduction) * squares;
    for (int iteration = 0; iteration < max_iterations && squares > goal; ++iteration) {
      if (!take_gradient_step(squares)) break;
    }

    const int* starts = view_.end_starts + range_.first_atom;
    Block::for_each(range_.atoms, [&](int atom) {
      Vec3d change{};
      for (int index = starts[atom]; index < starts[atom + 1]; ++index) {
        const ConstraintEnd end = view_.ends[index];
        const ConstraintWork<Real>& work = work_of(end.constraint);
        change += (work.direction * work.multiplier).template as<double>() * end.weight;
      }
      values[atom] += change;
    });
  }

  /// One iteration, which updates the sum of the squared residuals. Returns false if the matrix is
  /// singular along the direction of search.
  ROIL_INLINE bool take_gradient_step(Real& squares) const {
    Real curvature = 0;
    each_constraint([&](int k, ConstraintWork<Real>& work) {
      Real product = work.search;
      each_coupling(k, [&](int element, const ConstraintWork<Real>& other) {
        product += view_.matrix[element] * other.search;
      });
      work.product = product;
      curvature += work.search * product;
    });
    curvature = Block::sum(curvature);
    if (!(curvature > 0)) return false;

    const Real step = squares / curvature, before = squares;
    squares = 0;
    each_constraint([&](int /*k*/, ConstraintWork<Real>& work) {
      work.multiplier += step * work.search;
      work.residual -= step * work.product;
      squares += square(work.residual);
    });
    squares = Block::sum(squares);
    const Real kept = squares / before;
    each_constraint([&](int /*k*/, ConstraintWork<Real>& work) {
      work.search = work.residual + kept * work.search;
    });
    Block::sync();
    return true;
  }

  ROIL_INLINE const NetworkConstraint& constraint(int k) const {
    return view_.constraints[range_.first_constraint + k];
  }
  ROIL_INLINE ConstraintWork<Real>& work_of(int k) const {
    return view_.work[range_.first_constraint + k];
  }
  ROIL_INLINE Vec3d difference(int k, const Vec3d* values) const {
    return values[constraint(k).to] - values[constraint(k).from];
  }

  template <class Work>
  ROIL_INLINE void each_constraint(Work work) const {
    Block::for_each(range_.constraints, [&](int k) { work(k, work_of(k)); });
  }

  template <class Work>
  ROIL_INLINE void each_coupling(int k, Work work) const {
    const int* row = view_.coupling_starts + range_.first_constraint + k;
    for (int element = row[0], end = row[1]; element < end; ++element)
      work(element, work_of(view_.couplings[element].constraint));
  }

  const NetworksView<Real>& view_;
  NetworkRange range_;
};

}  // namespace roil::md
