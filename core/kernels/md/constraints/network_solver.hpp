#pragma once

// SHAKE's and RATTLE's equations for a network, by the conjugate gradient method (Weinbach and
// Elber, J. Comput. Phys. 209, 193 (2005)). The matrix B M^-1 B^T is taken at the positions before
// the move, so it is symmetric and serves all rounds of a step. The linear solves are in `Real`,
// and the lengths that they correct are measured in double.

#include <algorithm>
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

  /// The shared memory for networks of up to so many constraints.
  static int scratch_bytes(int constraints) {
    return std::min(bytes_per_constraint * constraints, int{Block::max_scratch_bytes});
  }

  ROIL_INLINE NetworkSolver(const NetworksView<Real>& view, NetworkRange range)
      : view_(view),
        range_(range),
        constraints_(view.constraints + range.first_constraint),
        directions_(view.directions + range.first_constraint),
        matrix_(view.matrix + range.first_element),
        work_(static_cast<Real*>(Block::scratch())) {
    if (!work_ || bytes_per_constraint * range.constraints > Block::max_scratch_bytes)
      work_ = view.work + NetworksView<Real>::solver_arrays * range.first_constraint;
  }

  /// Takes the directions of all later corrections from the positions `r`.
  ROIL_INLINE void linearize(const Vec3d* r) const {
    const double* inverse_mass = view_.inverse_mass + range_.first_atom;
    Block::sync();
    each_constraint([&](int k) {
      const NetworkConstraint constraint = constraints_[k];
      const Vec3<Real> bond = difference(constraint, r).template as<Real>();
      const Real weight = inverse_mass[constraint.from] + inverse_mass[constraint.to];
      const Real scale = inverse_sqrt(weight * norm_squared(bond));
      directions_[k] = {bond * scale, scale};
    });
    Block::sync();
    each_constraint([&](int k) {
      const Vec3<Real> own = directions_[k].vector;
      each_element(k, view_.couplings + range_.first_element, [&](int index, auto coupling) {
        const Real cosine = dot(own, directions_[coupling.constraint].vector);
        matrix_[index] = {coupling.constraint, Real(coupling.weight) * cosine};
      });
    });
  }

  /// Removes from velocities, or accelerations, the components that would change a length.
  ROIL_INLINE void project(Vec3d* values) const {
    Block::sync();
    each_constraint([&](int k) {
      residual(k) =
          dot(directions_[k].vector, difference(constraints_[k], values).template as<Real>());
    });
    solve_and_apply(std::is_same_v<Real, float> ? 1e-5 : 1e-12, values);
  }

  /// Corrects `move` so that all lengths hold at r + move. Returns whether it could.
  ROIL_INLINE bool constrain(const Vec3d* r, Vec3d* move) const {
    constexpr int max_rounds = 100;
    for (int round = 0; round < max_rounds; ++round) {
      if (!improve(r, move)) return true;
    }
    return false;
  }

  /// One round of `constrain`. Returns false, and changes nothing, if all lengths hold.
  ROIL_INLINE bool improve(const Vec3d* r, Vec3d* move) const {
    Block::sync();
    bool is_wrong = false;
    each_constraint([&](int k) {
      const NetworkConstraint constraint = constraints_[k];
      const Vec3d bond = difference(constraint, r) + difference(constraint, move);
      const double excess = (norm_squared(bond) - constraint.squared_length) / 2;
      is_wrong |= !(std::abs(excess) < tolerance * constraint.squared_length);
      residual(k) = Real(excess) * directions_[k].scale;
    });
    if (!Block::any(is_wrong)) return false;
    // The bonds turn in a step, so a closer solution of the linear equations would gain little.
    solve_and_apply(0.02, move);
    return true;
  }

 private:
  static constexpr int bytes_per_constraint = NetworksView<Real>::solver_arrays * sizeof(Real);

  /// Finds the multipliers that lower the norm of the residuals by the factor `reduction`, and
  /// applies their impulses to `values`.
  ROIL_INLINE void solve_and_apply(Real reduction, Vec3d* values) const {
    constexpr int max_iterations = 1000;
    Real squares = 0;
    each_constraint([&](int k) {
      multiplier(k) = 0;
      search(k) = residual(k);
      squares += square(residual(k));
    });
    squares = Block::sum(squares);
    const Real goal = square(reduction) * squares;
    for (int iteration = 0; iteration < max_iterations && squares > goal; ++iteration) {
      if (!take_gradient_step(squares)) break;
    }

    const int* starts = view_.end_starts + range_.first_atom;
    const ConstraintEnd* ends = view_.ends;
    Block::for_each(range_.atoms, [&](int atom) {
      Vec3d value = values[atom];
      for (int index = starts[atom], last = starts[atom + 1]; index < last; ++index) {
        const ConstraintEnd end = ends[index];
        const Vec3<Real> impulse = directions_[end.constraint].vector * multiplier(end.constraint);
        value += impulse.template as<double>() * end.weight;
      }
      values[atom] = value;
    });
  }

  /// One iteration, which updates the sum of the squared residuals. Returns false if the matrix is
  /// singular along the direction of search.
  ROIL_INLINE bool take_gradient_step(Real& squares) const {
    Real curvature = 0;
    each_constraint([&](int k) {
      Real sum = search(k);
      each_element(k, matrix_, [&](int /*index*/, ConstraintCoupling<Real> element) {
        sum += element.weight * search(element.constraint);
      });
      curvature += search(k) * sum;
      product(k) = sum;
    });
    curvature = Block::sum(curvature);
    if (!(curvature > 0)) return false;

    const Real step = squares / curvature, before = squares;
    squares = 0;
    each_constraint([&](int k) {
      const Real left = residual(k) - step * product(k);
      multiplier(k) += step * search(k);
      residual(k) = left;
      squares += square(left);
    });
    squares = Block::sum(squares);
    const Real kept = squares / before;
    each_constraint([&](int k) { search(k) = residual(k) + kept * search(k); });
    Block::sync();
    return true;
  }

  ROIL_INLINE Real& search(int k) const { return work_[k]; }
  ROIL_INLINE Real& residual(int k) const { return work_[range_.constraints + k]; }
  ROIL_INLINE Real& product(int k) const { return work_[2 * range_.constraints + k]; }
  ROIL_INLINE Real& multiplier(int k) const { return work_[3 * range_.constraints + k]; }

  ROIL_INLINE static Vec3d difference(NetworkConstraint constraint, const Vec3d* values) {
    return values[constraint.to] - values[constraint.from];
  }

  template <class Work>
  ROIL_INLINE void each_constraint(Work work) const {
    Block::for_each(range_.constraints, work);
  }

  /// Calls `work(index, element)` along a row. Several elements are loaded at once, since a thread
  /// would otherwise spend its time waiting for each.
  template <class Element, class Work>
  ROIL_INLINE void each_element(int row, const Element* elements, Work work) const {
    constexpr int batch = 6;
    for (int first = 0; first < range_.width; first += batch) {
      const auto index = [&](int k) { return (first + k) * range_.constraints + row; };
      Element loaded[batch];
      ROIL_UNROLL
      for (int k = 0; k < batch; ++k)
        loaded[k] = first + k < range_.width ? elements[index(k)] : Element{};
      ROIL_UNROLL
      for (int k = 0; k < batch; ++k) {
        if (first + k < range_.width) work(index(k), loaded[k]);
      }
    }
  }

  const NetworksView<Real>& view_;
  NetworkRange range_;
  const NetworkConstraint* constraints_;
  ConstraintDirection<Real>* directions_;
  ConstraintCoupling<Real>* matrix_;
  Real* work_;
};

}  // namespace roil::md
