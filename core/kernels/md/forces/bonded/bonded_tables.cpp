#include "roil/md/forces/bonded/bonded_tables.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <utility>

#include "roil/md/forces/bonded/rigid_pairs.hpp"

namespace roil::md {
namespace {

template <class Real>
class BondedTableBuilder {
 public:
  BondedTableBuilder(BondedTables<Real>& tables, const System& system)
      : tables_(tables), system_(system), topology_(system.topology), pair_index_(system.atoms()) {}

  /// Exclusions are collected first, so that angles and torsions can take them over.
  void build(double splitting) {
    collect_scaled_pairs();
    collect_mesh_exclusions(splitting);
    add_harmonic_bonds();
    add_terms<UreyBradley>();
    add_terms<FeneBond>();
    add_terms_with_exclusions<HarmonicAngle>();
    add_terms<CosineAngle>();
    add_terms<HarmonicImproper>();
    add_terms_with_exclusions<RyckaertBellemansTorsion>();
    add_periodic_torsions();
    add_cmaps();
    for (const ExcludedPair<Real>& pair : pairs_) {
      if (pair.atoms[0] != no_atom) tables_.fused.add(pair);
    }
  }

 private:
  void collect_scaled_pairs() {
    for (const ScaledPair& scaled : topology_.scaled_pairs) {
      ExclusionParameters<Real>& pair = new_exclusion(scaled.atoms);
      pair.scaled_lj = LjCoefficients<Real>::from(scaled.lennard_jones);
      pair.scaled_charges = scaled.charge_product * topology_.coulomb_constant;
    }
  }

  void collect_mesh_exclusions(double splitting) {
    const auto& field = system_.forces.reaction_field;
    if (splitting == 0 && !(field && field->on_excluded_pairs)) return;
    const ExactEwald<double> coulomb{splitting, FieldCoulomb<double>::from(system_.forces)};
    const std::vector<double>& charge = system_.species.charge;
    for (const double q : charge) tables_.constant_energy -= coulomb.field.offset * q * q / 2;
    const AtomPairMap<double> rigid = rigid_distances(topology_);
    for (const AtomPair& atoms : topology_.exclusions) {
      const double charges = system_.species.excluded_charges(atoms);
      if (charges == 0) continue;
      if (const double* length = rigid.find(atoms[0], atoms[1])) {
        const double squared =
            std::max<double>(square(*length), tables_.context.min_distance_squared);
        tables_.constant_energy +=
            charges * coulomb.excluded(Distance<double>::from_squared(squared)).energy;
      } else {
        const std::size_t* index = pair_index_.find(atoms[0], atoms[1]);
        (index ? pairs_[*index].exclusion : new_exclusion(atoms)).mesh_charges = charges;
      }
    }
  }

  template <class Term>
  void add_terms() {
    for (const Term& source : topology_.bonded.of<Term>()) {
      tables_.fused.add(KernelTerm<Real, Term>::from(source));
    }
  }

  template <class Term>
  void add_terms_with_exclusions() {
    for (const Term& source : topology_.bonded.of<Term>()) {
      add_with_exclusion(KernelTerm<Real, Term>::from(source));
    }
  }

  void add_harmonic_bonds() {
    for (const HarmonicBond& bond : topology_.bonded.of<HarmonicBond>()) {
      const auto converted = KernelTerm<Real, HarmonicBond>::from(bond);
      if (bond.is_direct) {
        tables_.fused.add(DirectBond<Real>{converted});
      } else {
        tables_.fused.add(converted);
      }
    }
  }

  /// Consecutive torsions on the same atoms become one series, and equal series are stored once.
  void add_periodic_torsions() {
    const std::vector<PeriodicTorsion>& torsions = topology_.bonded.of<PeriodicTorsion>();
    std::map<std::vector<std::array<double, 3>>, int> series_starts;
    std::vector<std::array<double, 3>> series;
    for (auto t = torsions.begin(); t != torsions.end(); ++t) {
      if (t->k != 0) series.push_back({t->k, t->periodicity, t->phase});
      if (series.empty() || (t + 1 != torsions.end() && t[1].atoms == t->atoms)) continue;
      const auto [entry, is_new] =
          series_starts.try_emplace(series, tables_.torsion_cosines.size());
      if (is_new) {
        for (const auto& [k, periodicity, phase] : series)
          tables_.torsion_cosines.push_back({Real(k), Real(periodicity), Real(phase)});
      }
      const int begin = entry->second, end = begin + static_cast<int>(series.size());
      add_with_exclusion(FourierTorsion<Real>::from(*t, {begin, end}));
      series.clear();
    }
  }

  void add_cmaps() {
    std::vector<int> first_patches;
    for (const CmapGrid& grid : topology_.cmap_grids) {
      first_patches.push_back(static_cast<int>(tables_.cmap_patches.size()));
      for (const BicubicPatch<double>& patch : cmap_patches(grid)) {
        BicubicPatch<Real>& narrow = tables_.cmap_patches.emplace_back();
        for (int k = 0; k < 4; ++k) std::ranges::copy(patch.by_power[k].c, narrow.by_power[k].c);
      }
    }
    for (const CmapTorsion& cmap : topology_.bonded.of<CmapTorsion>()) {
      CmapTerm<Real> converted{{}, first_patches[cmap.grid], topology_.cmap_grids[cmap.grid].size};
      std::ranges::copy(cmap.atoms, converted.atoms);
      tables_.fused.add(converted);
    }
  }

  ExclusionParameters<Real>& new_exclusion(AtomPair atoms) {
    pair_index_.add(atoms[0], atoms[1], pairs_.size());
    return pairs_.emplace_back(ExcludedPair<Real>{{{atoms[0], atoms[1]}}}).exclusion;
  }

  /// Moves the exclusion between the term's ends, if there is one, out of `pairs_` into the term.
  template <class Term>
  void add_with_exclusion(const Term& converted) {
    WithExclusion<Real, Term> both{converted, {}};
    if (const std::size_t* index = pair_index_.find(both.atoms[0], both.atoms[Term::arity - 1])) {
      both.exclusion = std::exchange(pairs_[*index], {{{no_atom, no_atom}}}).exclusion;
    }
    tables_.fused.add(both);
  }

  BondedTables<Real>& tables_;
  const System& system_;
  const Topology& topology_;
  std::vector<ExcludedPair<Real>> pairs_;
  AtomPairMap<std::size_t> pair_index_;
};

}  // namespace

template <class Real>
BondedTables<Real>::BondedTables(const System& system, double splitting, double core)
    : bonded(system.topology.bonded),
      dihedral_restraint_factor(system.stage ? system.stage->dihedral_restraint_factor : 1) {
  const double min_distance = least_excluded_distance(system);
  context = {{Real(splitting), FieldCoulomb<Real>::from(system.forces)},
             Real(square(min_distance)),
             Real(square(std::max(min_distance, core))),
             Real(core > 0 ? 0.01 : 0)};
  BondedTableBuilder<Real>(*this, system).build(splitting);
}

template struct BondedTables<float>;
template struct BondedTables<double>;

}  // namespace roil::md
