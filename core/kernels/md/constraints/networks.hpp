#pragma once

// Networks: the sets of atoms whose constraints are coupled beyond a water or a star, as in a
// protein with all bonds constrained. A Block integrates and constrains a whole network.

#include <span>
#include <vector>

#include "roil/device/buffer.hpp"
#include "roil/model/molecules/topology.hpp"
#include "roil/model/vec3.hpp"

namespace roil::md {

/// A network's part of the arrays.
struct NetworkRange {
  int first_atom, atoms, first_constraint, constraints;
  /// Its matrix has `width` elements off the diagonal in each row. They are stored column by
  /// column, so that neighbouring threads read neighbouring ones.
  int first_element, width;
};

/// The structs below count atoms and constraints from their network's first.
struct NetworkConstraint {
  int from, to;
  double squared_length;
};

/// One end of a constraint at an atom. The weight is the atom's inverse mass, negated at `to`.
struct ConstraintEnd {
  int constraint;
  double weight;
};

/// An element of the matrix of constraints, off its diagonal: another constraint that shares an
/// atom, and their `mass_coupling`. A weight of zero pads a row.
template <class Real>
struct alignas(2 * sizeof(Real)) ConstraintCoupling {
  int constraint;
  Real weight;
};

template <class Real>
struct alignas(4 * sizeof(Real)) ConstraintDirection {
  /// The constraint's vector times `scale`, which gives the matrix a diagonal of ones.
  Vec3<Real> vector;
  Real scale;
};

template <class Real>
struct NetworksView {
  /// The most arrays of vectors that one kernel may use, and the most doubles that it may sum.
  static constexpr int max_vectors = 8, max_sums = 24;

  /// The numbers that the conjugate gradient method keeps for each constraint.
  static constexpr int solver_arrays = 4;

  /// The networks before `large` get a large Block each, and the others a warp.
  int count, large, total_atoms;
  /// The most constraints in a large network, and in another.
  int most_in_large, most_in_small;
  const NetworkRange* ranges;
  const int* ids;
  const double* inverse_mass;
  const NetworkConstraint* constraints;
  /// In compressed sparse row form, the ends at each atom.
  const int* end_starts;
  const ConstraintEnd* ends;
  const ConstraintCoupling<double>* couplings;

  ConstraintDirection<Real>* directions;
  ConstraintCoupling<Real>* matrix;
  /// For the solver's arrays, where they don't fit in shared memory.
  Real* work;
  Vec3d* vectors;
  double* sums;
};

/// The networks on the host, the largest first.
struct NetworkTable {
  NetworkTable() = default;
  /// It leaves out the networks that have an atom for which `is_frozen` is set, and sets that for
  /// their other atoms.
  NetworkTable(const Topology& topology, std::vector<bool>& is_frozen);

  std::span<const int> atoms_of(NetworkRange range) const {
    return {ids.data() + range.first_atom, static_cast<std::size_t>(range.atoms)};
  }

  std::vector<NetworkRange> ranges;
  std::vector<int> ids;
  std::vector<double> inverse_mass;
  std::vector<NetworkConstraint> constraints;
  std::vector<int> end_starts{0};
  std::vector<ConstraintEnd> ends;
  std::vector<ConstraintCoupling<double>> couplings;

 private:
  void add_ends_and_couplings(NetworkRange& range);
};

/// The networks on a device, with the memory that solving them takes.
template <class Real>
class Networks {
 public:
  Networks(Stream& stream, const NetworkTable& table);

  static std::size_t bytes(const NetworkTable& table);

  const NetworksView<Real>& view() const { return view_; }

 private:
  Buffer<NetworkRange> ranges_;
  Buffer<int> ids_, end_starts_;
  Buffer<double> inverse_mass_, sums_;
  Buffer<NetworkConstraint> constraints_;
  Buffer<ConstraintEnd> ends_;
  Buffer<ConstraintCoupling<double>> couplings_;
  Buffer<ConstraintDirection<Real>> directions_;
  Buffer<ConstraintCoupling<Real>> matrix_;
  Buffer<Real> work_;
  Buffer<Vec3d> vectors_;
  NetworksView<Real> view_{};
};

}  // namespace roil::md
