#pragma once

// Networks: the sets of atoms whose constraints are coupled beyond a water or a star, as in a
// protein with all bonds constrained. A Block integrates and constrains a whole network.

#include <span>
#include <vector>

#include "roil/device/buffer.hpp"
#include "roil/model/molecules/topology.hpp"
#include "roil/model/vec3.hpp"

namespace roil::md {

/// A network's part of the arrays of atoms and of constraints.
struct NetworkRange {
  int first_atom, atoms, first_constraint, constraints;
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
/// atom, and their `mass_coupling`.
struct ConstraintCoupling {
  int constraint;
  double weight;
};

/// What NetworkSolver keeps for each constraint.
template <class Real>
struct ConstraintWork {
  /// The constraint's vector times `scale`, which gives the matrix a diagonal of ones.
  Vec3<Real> direction;
  Real scale;
  /// The vectors of the conjugate gradient method.
  Real multiplier, residual, search, product;
};

template <class Real>
struct NetworksView {
  /// The most arrays of vectors that one kernel may use, and the most doubles that it may sum.
  static constexpr int max_vectors = 8, max_sums = 24;

  /// The networks before `large` get blocks of `large_threads`, and the others a warp each.
  int count, large, large_threads, total_atoms;
  const NetworkRange* ranges;
  const int* ids;
  const double* inverse_mass;
  const NetworkConstraint* constraints;
  /// In compressed sparse row form: the ends at each atom, and the couplings of each constraint.
  const int *end_starts, *coupling_starts;
  const ConstraintEnd* ends;
  const ConstraintCoupling* couplings;

  ConstraintWork<Real>* work;
  Real* matrix;  ///< One element for each coupling.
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
  std::vector<int> end_starts{0}, coupling_starts{0};
  std::vector<ConstraintEnd> ends;
  std::vector<ConstraintCoupling> couplings;

 private:
  void add_ends_and_couplings(NetworkRange range);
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
  Buffer<int> ids_, end_starts_, coupling_starts_;
  Buffer<double> inverse_mass_, sums_;
  Buffer<NetworkConstraint> constraints_;
  Buffer<ConstraintEnd> ends_;
  Buffer<ConstraintCoupling> couplings_;
  Buffer<ConstraintWork<Real>> work_;
  Buffer<Real> matrix_;
  Buffer<Vec3d> vectors_;
  NetworksView<Real> view_{};
};

}  // namespace roil::md
