#include "roil/device/rounding.hpp"
#include "roil/md/forces/bonded/bonded_force.hpp"

namespace roil::md {
namespace {

/// One kind's part of a launch. Each starts a new warp, so that no warp runs the code of two.
template <class Term>
struct Stretch {
  const Term* terms;
  int begin, count;
};

template <class Real, class... Terms>
struct EvaluateListed : Stretch<Terms>... {
  ForceTask<Real> task;
  TermContext<Real> context;

  template <bool Summing>
  ROIL_INLINE void apply(int index, PotentialSums& sums) const {
    static_cast<void>((visit<Summing, Terms>(*this, index, sums) || ...));
  }

  template <bool Summing, class Term>
  ROIL_INLINE bool visit(const Stretch<Term>& stretch, int index, PotentialSums& sums) const {
    const int place = index - stretch.begin;
    if (place >= stretch.count) return false;
    if (place >= 0) evaluate<Summing>(stretch.terms[place], place, sums);
    return true;
  }

  template <bool Summing, class Term>
  ROIL_INLINE void evaluate(const Term term, int place, PotentialSums& sums) const {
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
      if constexpr (!std::is_same_v<Term, DirectSpring<Real>>) arm = task.control->cell.link(arm);
      r[k] = r[k - 1] + arm.template as<Real>();
    }
    if constexpr (std::is_same_v<Term, FeneSpring<Real>>) {
      if (term.tautness(r) >= 1 && context.least_slack == 0) {
        task.control->clock.broken_bond.offer(static_cast<float>(term.tautness(r)), place);
        return task.control->clock.halt(task.offset, Clock::bond_broke);
      }
    }
    PotentialSums own{};
    term.evaluate(r, f, own.energy, context);

    const ForceSums<Real> forces = task.atoms.force.own();
    Vec3<Real> on_first{};
    ROIL_UNROLL
    for (int k = 1; k < Term::arity; ++k) {
      forces.add(slot[k], f[k]);
      own.virial.add_outer(r[k], f[k]);
      on_first -= f[k];
    }
    forces.add(slot[0], on_first);
    if constexpr (Summing) book(own, slot, sums);
  }

  template <int Arity>
  ROIL_INLINE void book(const PotentialSums& own, const int (&slots)[Arity],
                        PotentialSums& sums) const {
    Share share{0, own.virial};
    sums.virial += own.virial;
    ROIL_UNROLL
    for (int k = 0; k < term::count; ++k) {
      sums.energy[k] += own.energy[k];
      share.energy += own.energy[k];
    }
    if (!task.shares) return;
    ROIL_UNROLL
    for (const int slot : slots) task.shares[slot].add(share, 1.0 / Arity);
  }
};

template <class Real, class... Terms>
void launch(Stream& stream, const ForceTask<Real>& task, TermContext<Real> context,
            const Buffer<Terms>&... buffers) {
  int total = 0;
  const auto stretch = [&]<class Term>(const Buffer<Term>& buffer) {
    const int count = static_cast<int>(buffer.size()),
              begin = count > 0 ? round_up(total, 32) : total;
    total = begin + count;
    return Stretch<Term>{buffer.data(), begin, count};
  };
  const EvaluateListed<Real, Terms...> body{stretch(buffers)..., task, context};
  for_each_tallying(stream, "bonded", total, task, listed_branch, body);
}

}  // namespace

template <class Real>
ListedForces<Real>::ListedForces(Stream& stream, const TermTables<Real>& tables)
    : terms_(std::apply(
          [&](const auto&... terms) { return std::make_tuple(Buffer(stream, terms)...); },
          tables.terms)),
      patches_(stream, tables.patches),
      waves_(stream, tables.waves),
      context_(tables.context),
      constant_energy_(tables.constant_energy) {
  context_.patches = patches_.data();
  context_.waves = waves_.data();
}

template <class Real>
void ListedForces<Real>::add_forces(Stream& stream, const ForceTask<Real>& task) const {
  std::apply([&](const auto&... buffers) { launch(stream, task, context_, buffers...); }, terms_);
}

template class ListedForces<float>;
template class ListedForces<double>;

}  // namespace roil::md
