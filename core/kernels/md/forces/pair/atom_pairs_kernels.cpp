#include <algorithm>

#include "roil/md/forces/pair/atom_pairs.hpp"
#include "roil/md/neighbors/per_atom_forces.hpp"

namespace roil::md {
namespace {

/// Enough for each precision. The shorter table stays in a GPU's L1 cache.
template <class Real>
constexpr int table_intervals = sizeof(Real) == sizeof(float) ? 1024 : 8192;

template <class Real>
ROIL_INLINE PairResult<Real> evaluate(CutLennardJones<Real> potential, Real r_squared,
                                      Real core_squared) {
  const Real squared = greater(r_squared, core_squared);
  // The plain potential needs no square root.
  const Distance<Real> r{squared, 0, reciprocal(squared)};
  const PairResult<Real> u = ShiftedLennardJones<Real>{}(r, potential.coefficients);
  const bool inside = r_squared < potential.cutoff_squared;
  return {inside ? u.force_over_r : 0, inside ? u.energy - potential.shift : 0};
}

/// The kernel for uncharged atoms with Lennard-Jones terms alone.
template <class Real, bool OneType>
struct PlainPairs {
  NeighborListView lists;
  const CutLennardJones<Real>* table;
  int type_count;
  Real core_squared;

  ROIL_INLINE AtomSums<Real> operator()(const ForceTask<Real>& task, int slot,
                                        Particle<Real> atom) const {
    const CutLennardJones<Real>* row = OneType ? table : table + task.atoms.type[slot] * type_count;
    AtomSums<Real> sums{};
    for_each_neighbor(
        task.atoms, lists, slot, atom.r, [&, first = *row](int other, Vec3<Real> d, Real) {
          const PairResult<Real> u = evaluate(OneType ? first : row[task.atoms.type[other]],
                                              norm_squared(d), core_squared);
          sums.add_pair(d, u.force_over_r);
          sums.lj += u.energy / 2;
        });
    return sums;
  }
};

/// The kernel for any terms, with charges and DPD.
template <class Real>
struct GeneralPairs {
  NeighborListView lists;
  const int* starts;
  const PairEntry<Real>* entries;
  const Cubic<Real>* cubics;
  int type_count;
  typename AtomPairs<Real>::Options options;

  ROIL_INLINE AtomSums<Real> operator()(const ForceTask<Real>& task, int slot,
                                        Particle<Real> atom) const {
    const int* row = starts + task.atoms.type[slot] * type_count;
    const Real scale = options.scale.at(task.step()), core_squared = square(options.core);
    const Real coulomb_squared = square(options.coulomb_cutoff),
               dpd_squared = square(options.dpd.cutoff);
    AtomSums<Real> sums{};
    for_each_neighbor(task.atoms, lists, slot, atom.r, [&](int other, Vec3<Real> d, Real charge) {
      const Real r_squared = norm_squared(d);
      // Soft atoms may coincide.
      const auto r = Distance<Real>::from_squared(greater(r_squared, Real(1e-20)));
      const int* range = row + task.atoms.type[other];
      for (int k = range[0]; k < range[1]; ++k) {
        const PairResult<Real> u = evaluate_entry(entries[k], r, core_squared);
        sums.add_pair(d, scale * u.force_over_r);
        sums.lj += scale * u.energy / 2;
      }
      if (const Real charges = atom.charge * charge; charges != 0 && r_squared < coulomb_squared) {
        const auto u =
            options.coulomb(Distance<Real>::from_squared(greater(r_squared, core_squared)));
        sums.add_pair(d, charges * u.force_over_r);
        sums.coulomb += charges * u.energy / 2;
      }
      if (r_squared < dpd_squared)
        sums.force += dpd_force(task, slot, other, d * r.inverse, r.value());
    });
    return sums;
  }

  ROIL_INLINE PairResult<Real> evaluate_entry(const PairEntry<Real>& term, Distance<Real> r,
                                              Real core_squared) const {
    if (term.first_cubic < 0) return evaluate(term.lennard_jones, r.squared, core_squared);
    if (r.squared >= term.lennard_jones.cutoff_squared) return {};
    const auto u =
        Knot<Real>(r.value(), term.per_length, table_intervals<Real>).in(cubics + term.first_cubic);
    return {-u.slope * r.inverse, u.value - term.lennard_jones.shift};
  }

  ROIL_INLINE Vec3<Real> dpd_force(const ForceTask<Real>& task, int slot, int other,
                                   Vec3<Real> direction, Real distance) const {
    const AtomsView<Real>& atoms = task.atoms;
    const IntegratorParameters& parameters = task.control->parameters;
    const Vec3d relative_velocity = atoms.velocity[slot].v - atoms.velocity[other].v;
    const Random random{parameters.seed, options.noise_stream};
    const auto word = random.pair_words(task.step(), atoms.id[slot], atoms.id[other])[0];
    return direction * options.dpd.force(distance, dot(direction, relative_velocity.as<Real>()),
                                         word, parameters.thermal_energy.at(task.step()),
                                         options.timestep);
  }
};

/// Towards a singularity, the table goes on as a straight line from where the energy passes 1e12.
template <class Real>
void tabulate(const PairTerm& term, std::vector<Cubic<Real>>& cubics) {
  constexpr int intervals = table_intervals<Real>;
  const double spacing = term.cutoff / intervals;
  std::vector<ValueAndSlope<double>> nodes(intervals + 1);
  bool straight = false;
  for (int k = intervals; k >= 0; --k) {
    const CurvePoint point = straight ? CurvePoint{} : evaluate_term(term, k * spacing);
    nodes[k] = {point.energy, -point.force * spacing};
    straight |= k < intervals && !(std::abs(nodes[k].value) + std::abs(nodes[k].slope) < 1e12);
    if (straight) nodes[k] = {nodes[k + 1].value - nodes[k + 1].slope, nodes[k + 1].slope};
  }
  append_cubics(nodes, cubics);
}

}  // namespace

CurvePoint evaluate_term(const PairTerm& term, double r) {
  const auto* pair = std::get_if<LennardJones>(&term.potential);
  if (!pair) return std::get<1>(term.potential)(r);
  const PairResult<double> u = ShiftedLennardJones<double>{}(Distance<double>::from_squared(r * r),
                                                             LjCoefficients<double>::from(*pair));
  return {u.energy, u.force_over_r * r};
}

template <class Real>
AtomPairs<Real>::AtomPairs(Stream& stream, const PairList<Real>& list, int type_count,
                           const std::vector<PairTerm>& terms, const Options& options)
    : list_(list), type_count_(type_count), options_(options) {
  std::vector<std::vector<PairEntry<Real>>> by_types(type_count * type_count);
  std::vector<Cubic<Real>> cubics;
  for (const PairTerm& term : terms) {
    const Real shift = term.shifted ? evaluate_term(term, term.cutoff).energy : 0;
    PairEntry<Real> entry{
        {{}, Real(square(term.cutoff)), shift}, -1, Real(table_intervals<Real> / term.cutoff)};
    if (const auto* pair = std::get_if<LennardJones>(&term.potential)) {
      entry.lennard_jones.coefficients = LjCoefficients<Real>::from(*pair);
    } else {
      entry.first_cubic = static_cast<int>(cubics.size());
      tabulate(term, cubics);
    }
    const auto [a, b] = term.types;
    by_types[a * type_count + b].push_back(entry);
    if (a != b) by_types[b * type_count + a].push_back(entry);
  }

  bool is_plain = cubics.empty() && options.coulomb_cutoff == 0 && options.dpd.friction == 0 &&
                  options.scale.start == 1 && options.scale.per_step == 0;
  std::vector<CutLennardJones<Real>> plain;
  std::vector<PairEntry<Real>> entries;
  std::vector<int> starts = {0};
  for (const auto& listed : by_types) {
    is_plain &= listed.size() <= 1;
    plain.push_back(listed.empty() ? CutLennardJones<Real>{} : listed.front().lennard_jones);
    entries.insert(entries.end(), listed.begin(), listed.end());
    starts.push_back(static_cast<int>(entries.size()));
  }
  if (is_plain) plain_ = {stream, plain};
  starts_ = {stream, starts};
  entries_ = {stream, entries};
  cubics_ = {stream, cubics};
}

template <class Real>
void AtomPairs<Real>::add_forces(const ForceStep& step) {
  Stream& stream = step.stream;
  const ForceTask<Real>& task = step.task<Real>();
  const NeighborListView lists = list_.by_atom();
  const Real core_squared = square(options_.core);
  if (plain_.size() == 0) {
    for_each_atom(stream, "pairs", task,
                  GeneralPairs<Real>{lists, starts_.data(), entries_.data(), cubics_.data(),
                                     type_count_, options_});
  } else if (entries_.size() == 0) {
    return;
  } else if (type_count_ == 1) {
    for_each_atom(stream, "pairs", task,
                  PlainPairs<Real, true>{lists, plain_.data(), 1, core_squared});
  } else {
    for_each_atom(stream, "pairs", task,
                  PlainPairs<Real, false>{lists, plain_.data(), type_count_, core_squared});
  }
}

template class AtomPairs<float>;
template class AtomPairs<double>;

}  // namespace roil::md
