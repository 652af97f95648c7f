#include <memory>
#include <tuple>
#include <type_traits>
#include <vector>

#include "roil/device/rounding.hpp"
#include "roil/md/forces/bonded/bonded_force.hpp"
#include "roil/model/molecules/bonded/queries.hpp"

namespace roil::md {
namespace {

/// The thread indices that one kind of term takes in a launch.
template <class Term>
struct TermRange {
  const Term* terms;
  int begin, count;
};

/// The kernel's body, in which each thread evaluates one term.
template <class Real, class... Terms>
struct EvaluateBonded : TermRange<Terms>... {
  ForceTask<Real> task;
  BondedContext<Real> context;
  /// Where this kernel's bonds start in `length_limits`. At most one of `Terms` has such a limit.
  int first_limit;

  template <bool Summing>
  ROIL_INLINE void apply(int index, PotentialSums& sums) const {
    static_cast<void>((visit<Summing, Terms>(*this, index, sums) || ...));
  }

  /// Returns false if the thread belongs to a later range.
  template <bool Summing, class Term>
  ROIL_INLINE bool visit(const TermRange<Term>& range, int index, PotentialSums& sums) const {
    const int row = index - range.begin;
    if (row >= range.count) return false;
    if (row >= 0) evaluate<Summing>(range.terms[row], row, sums);
    return true;
  }

  template <bool Summing, class Term>
  ROIL_INLINE void evaluate(const Term term, int row, PotentialSums& sums) const {
    int slot[Term::arity];
    Vec3d position[Term::arity];
    ROIL_UNROLL
    for (int k = 0; k < Term::arity; ++k) {
      slot[k] = task.atoms.slot_of[term.atoms[k]];
      position[k] = Position(task.atoms.position[slot[k]]).r;
    }
    // Molecules are whole, but one that is bonded to its own image has a link across the box.
    Vec3<Real> r[Term::arity] = {}, f[Term::arity] = {};
    ROIL_UNROLL
    for (int k = 1; k < Term::arity; ++k) {
      Vec3d arm = position[k] - position[k - 1];
      if constexpr (!std::is_same_v<Term, DirectBond<Real>>)
        arm = task.control->cell.minimum_image(arm);
      r[k] = r[k - 1] + arm.template as<Real>();
    }
    if constexpr (HasLengthLimit<typename Term::Source>) {
      const Real extension_squared = norm_squared(r[1]) / term.potential.max_squared;
      if (extension_squared >= 1 && (!Term::Source::has_soft_limit || context.min_slack == 0)) {
        task.control->clock.broken_bond.offer(static_cast<float>(extension_squared),
                                              first_limit + row);
        return task.control->clock.halt(task.offset, Clock::bond_broke);
      }
    }
    PotentialSums of_term{};
    term.evaluate(r, f, of_term.energy, context);

    const ForceAccumulator<Real> forces = task.atoms.force.for_this_thread();
    Vec3<Real> on_first{};
    ROIL_UNROLL
    for (int k = 1; k < Term::arity; ++k) {
      forces.add(slot[k], f[k]);
      of_term.virial.add_outer(r[k], f[k]);
      on_first -= f[k];
    }
    forces.add(slot[0], on_first);
    if constexpr (Summing) accumulate(of_term, slot, sums);
    if (Summing && task.velocities) {
      f[0] = on_first;
      sums.energy_current += energy_current(of_term, slot, r, f);
    }
  }

  /// A term's atoms have equal shares of its energy U, so it lies at their centroid c, and the
  /// current is U dc/dt + sum_k (r_k - c) (f_k . v_k).
  template <int Arity>
  ROIL_INLINE Vec3d energy_current(const PotentialSums& of_term, const int (&slots)[Arity],
                                   const Vec3<Real>* r, const Vec3<Real>* f) const {
    double energy = 0;
    ROIL_UNROLL
    for (const double part : of_term.energy) energy += part;
    Vec3<Real> centroid{};
    ROIL_UNROLL
    for (int k = 0; k < Arity; ++k) centroid += r[k] / Real(Arity);
    Vec3d current{};
    ROIL_UNROLL
    for (int k = 0; k < Arity; ++k) {
      const Vec3d v = task.velocity(slots[k]), arm = (r[k] - centroid).template as<double>();
      current += v * (energy / Arity) + arm * dot(f[k].template as<double>(), v);
    }
    return current;
  }

  /// Adds a term's energy and virial to the sums, and in equal parts to its atoms' shares.
  template <int Arity>
  ROIL_INLINE void accumulate(const PotentialSums& of_term, const int (&slots)[Arity],
                              PotentialSums& sums) const {
    EnergyAndVirial share{0, of_term.virial};
    sums.virial += of_term.virial;
    ROIL_UNROLL
    for (int k = 0; k < term::count; ++k) {
      sums.energy[k] += of_term.energy[k];
      share.energy += of_term.energy[k];
    }
    if (!task.per_atom) return;
    ROIL_UNROLL
    for (const int slot : slots) task.per_atom[slot].add(share, 1.0 / Arity);
  }
};

/// Each kind starts a new warp, so that no warp runs the code of two. `threads` is the running
/// total of the launch.
template <class Term>
TermRange<Term> append_range(const Buffer<Term>& terms, int& threads) {
  const int count = static_cast<int>(terms.size());
  const int begin = count > 0 ? round_up(threads, 32) : threads;
  threads = begin + count;
  return {terms.data(), begin, count};
}

template <class Real, class... Terms>
class BondedKernelOf final : public BondedKernel<Real> {
 public:
  BondedKernelOf(Stream& stream, const TermLists<Terms...>& lists,
                 const BondedContext<Real>& context, int first_limit)
      : terms_(Buffer<Terms>(stream, lists.template of<Terms>())...),
        context_(context),
        first_limit_(first_limit) {}

  void launch(Stream& stream, const ForceTask<Real>& task) const override {
    int threads = 0;
    const EvaluateBonded<Real, Terms...> body{
        append_range(std::get<Buffer<Terms>>(terms_), threads)..., task, context_, first_limit_};
    for_each_tallying(stream, "bonded", threads, task, listed_branch, body);
  }

 private:
  std::tuple<Buffer<Terms>...> terms_;
  BondedContext<Real> context_;
  int first_limit_;
};

template <class Real, class... Terms>
std::unique_ptr<BondedKernel<Real>> make_bonded_kernel(Stream& stream,
                                                       const TermLists<Terms...>& lists,
                                                       const BondedContext<Real>& context,
                                                       int first_limit) {
  return std::make_unique<BondedKernelOf<Real, Terms...>>(stream, lists, context, first_limit);
}

}  // namespace

template <class Real>
BondedForce<Real>::BondedForce(Stream& stream, const BondedTables<Real>& tables)
    : cmap_patches_(stream, tables.cmap_patches),
      torsion_cosines_(stream, tables.torsion_cosines),
      constant_energy_(tables.constant_energy),
      has_restraints_(has_energy_term(tables.bonded, term::names[term::restraint])) {
  BondedContext<Real> context = tables.context;
  context.cmap_patches = cmap_patches_.data();
  context.torsion_cosines = torsion_cosines_.data();
  const BondedTerms& bonded = tables.bonded;
  kernels_.push_back(
      make_bonded_kernel(stream, tables.fused, context, first_length_limit<FeneBond>(bonded)));
  bonded.for_each_list([&]<class Term>([[maybe_unused]] const std::vector<Term>& terms) {
    if constexpr (!IsFused<Term>::value) {
      if (terms.empty()) return;
      TermLists<KernelTerm<Real, Term>> list;
      for (Term source : terms) {
        if constexpr (std::is_same_v<Term, DihedralRestraint>) {
          source.k *= tables.dihedral_restraint_factor;
          if (source.k == 0) continue;
        }
        list.add(KernelTerm<Real, Term>::from(source));
      }
      kernels_.push_back(
          make_bonded_kernel(stream, list, context, first_length_limit<Term>(bonded)));
    }
  });
}

template <class Real>
std::size_t BondedForce<Real>::bytes(const Topology& topology) {
  std::size_t total = topology.scaled_pairs.size() * sizeof(ExcludedPair<Real>);
  topology.bonded.for_each_list([&]<class Term>(const std::vector<Term>& terms) {
    if constexpr (std::is_same_v<Term, CmapTorsion>) {
      total += terms.size() * sizeof(CmapTerm<Real>);
    } else {
      total += terms.size() * sizeof(KernelTerm<Real, Term>);
    }
  });
  return total;
}

template <class Real>
void BondedForce<Real>::add_forces(const ForceStep& step) {
  for (const auto& kernel : kernels_) kernel->launch(step.stream, step.task<Real>());
}

template class BondedForce<float>;
template class BondedForce<double>;

}  // namespace roil::md
