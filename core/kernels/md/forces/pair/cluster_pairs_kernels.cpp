#include <algorithm>

#include "roil/device/loops/parallel_sum.hpp"
#include "roil/md/forces/pair/cluster_pairs.hpp"

namespace roil::md {
namespace {

/// The cheapest form that serves the settings.
template <class Real>
AnyShortRange<Real> choose_potential(const Species& species, const ForceSettings& settings,
                                     double splitting, double core) {
  const Real cutoff_squared = square(std::min<double>(settings.cutoff, far_away / 10));
  const Real core_squared = square(core);
  const auto general = SwitchedLennardJones<Real>::from(settings);
  const auto field = FieldCoulomb<Real>::from(settings);
  const ShortRange<Real, ExactEwald, SwitchedLennardJones, ExtraTerms> exact{
      cutoff_squared,
      core_squared,
      general,
      {static_cast<Real>(splitting), field},
      ExtraTerms<Real>::from(settings)};
  if constexpr (std::is_same_v<Real, float>) {
    const bool is_plain = core == 0 && !is_switched(settings.lj_modifier);
    if (settings.lj_pme_remainder > 0 ||
        std::ranges::any_of(species.c4, [](double c4) { return c4 != 0; })) {
      if (!is_plain || settings.reaction_field) return exact;
      const auto coulomb = fit_ewald(splitting, settings.cutoff);
      const auto extras = fit_extra_terms(settings);
      if (!coulomb || !extras) return exact;
      return ShortRange<Real, FittedEwald, ShiftedLennardJones, FittedExtraTerms>{
          cutoff_squared, core_squared, general.force_switched.plain, *coulomb, *extras};
    }
    const auto with = [&]<template <class> class Coulomb, template <class> class LjForm>(
                          const Coulomb<Real>& coulomb, const LjForm<Real>& lennard_jones) {
      return ShortRange<Real, Coulomb, LjForm>{cutoff_squared, core_squared, lennard_jones,
                                               coulomb};
    };
    if (splitting == 0 && is_plain) return with(field, general.force_switched.plain);
    if (splitting == 0) return with(field, general);
    if (const auto fit = fit_ewald(splitting, settings.cutoff)) {
      if (is_plain) return with(*fit, general.force_switched.plain);
      if (core == 0 && settings.lj_modifier == LjModifier::force_switch) {
        return with(*fit, general.force_switched);
      }
      return with(*fit, general);
    }
  }
  return exact;
}

int parts_per_row(const Stream& stream, int clusters) {
  constexpr int warps_per_processor = 96;  // Tuned on an H100.
  if (!stream.on_gpu()) return 1;
  return std::clamp(warps_per_processor * stream.device().processors() / clusters, 1, 8);
}

template <class Real>
struct AddUpRows {
  const PairSums<Real>* rows;

  ROIL_HD void operator()(int row, PotentialSums& sums) const {
    sums.energy[term::lj] += rows[row].lj;
    sums.energy[term::coulomb] += rows[row].coulomb;
    sums.virial += rows[row].virial;
  }
};

}  // namespace

template <class Real>
ClusterPairs<Real>::ClusterPairs(Stream& stream, const PairList<Real>& list, const Species& species,
                                 const ForceSettings& settings, double splitting, double core)
    : list_(list),
      potential_(choose_potential<Real>(species, settings, splitting, core)),
      type_count_(species.type_count),
      parts_(parts_per_row(stream, list.view().clusters)),
      sums_(stream, list.view().clusters * parts_) {
  std::vector<LjCoefficients<Real>> table(species.lennard_jones.size());
  std::transform(species.lennard_jones.begin(), species.lennard_jones.end(), table.begin(),
                 LjCoefficients<Real>::from);
  lj_table_ = {stream, table};

  std::vector<ExtraCoefficients<Real>> extras;
  for (const double first : species.mesh_weight) {
    for (const double second : species.mesh_weight) {
      const double mesh_c6 = settings.lj_pme_remainder > 0 ? first * second : 0;
      extras.push_back({Real(mesh_c6), Real(species.c4[extras.size()])});
    }
  }
  extra_table_ = {stream, extras};
}

template <class Real>
void ClusterPairs<Real>::add_forces(const ForceStep& step) {
  Stream& stream = step.stream;
  const ForceTask<Real>& task = step.task<Real>();
  const PairTask<Real> rows{task.atoms,  list_.view(), lj_table_.data(), extra_table_.data(),
                            type_count_, parts_,       sums_.data()};
  detail::Launch launch(stream, task.tally == Tally::nothing ? "pairs" : "pairs with sums");
  if (!stream.on_gpu()) {
    traverse_on_cpu(rows, potential_, task.tally);
  } else if constexpr (ROIL_HAS_CUDA) {
    traverse_on_gpu(stream.native(), rows, potential_, task.tally);
  }
  launch.finish();
  if (task.tally == Tally::nothing) return;
  parallel_sum(stream, "add up pairs", static_cast<int>(sums_.size()),
               &task.control->potential[pair_branch], AddUpRows<Real>{sums_.data()});
}

template class ClusterPairs<float>;
template class ClusterPairs<double>;

}  // namespace roil::md
