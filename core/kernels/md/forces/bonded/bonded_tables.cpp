#include "roil/md/forces/bonded/bonded_tables.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "roil/md/constraints/virtual_sites.hpp"
#include "roil/md/forces/bonded/cmap.hpp"

namespace roil::md {
namespace {

/// Something that is known of pairs of atoms, each of which has few.
template <class Value>
class PairTable {
 public:
  explicit PairTable(int atoms) : newest_(atoms, -1) {}

  void add(int a, int b, Value value) {
    int& newest = newest_[std::min(a, b)];
    rows_.push_back({std::max(a, b), newest, value});
    newest = static_cast<int>(rows_.size()) - 1;
  }

  const Value* find(int a, int b) const {
    for (int row = newest_[std::min(a, b)]; row >= 0; row = rows_[row].older) {
      if (rows_[row].other == std::max(a, b)) return &rows_[row].value;
    }
    return nullptr;
  }

 private:
  struct Entry {
    int other, older;
    Value value;
  };
  std::vector<int> newest_;
  std::vector<Entry> rows_;
};

/// Those of constraints, and those from a site to the rigid triangle that places it.
PairTable<double> fixed_distances(const Topology& topology) {
  PairTable<double> table(static_cast<int>(topology.atoms.size()));
  for (const ConstraintGroup& group : topology.constraints) {
    for (int k = 1; k < group.size; ++k)
      table.add(group.atoms[0], group.atoms[k], group.lengths[k - 1]);
    if (group.water) table.add(group.atoms[1], group.atoms[2], group.lengths[2]);
  }
  for (const VirtualSite& site : topology.virtual_sites) {
    const auto [a, b, c] = site.parents;
    const double *ab = table.find(a, b), *ac = table.find(a, c), *bc = table.find(b, c);
    if (!ab || !ac || !bc) continue;
    const double along = (square(*ab) + square(*ac) - square(*bc)) / (2 * *ab);
    const Vec3d u{*ab, 0, 0}, v{along, std::sqrt(square(*ac) - square(along)), 0};
    const Vec3d r = site_offset(site, u, v);
    table.add(site.atom, a, norm(r));
    table.add(site.atom, b, norm(r - u));
    table.add(site.atom, c, norm(r - v));
  }
  return table;
}

template <class Real>
class Converter {
 public:
  Converter(TermTables<Real>& tables, const System& system)
      : tables_(tables), system_(system), topology_(system.topology), places_(system.atoms()) {}

  /// Comes first, so that the bonded terms can take the exclusions along.
  void find_exclusions(double splitting) {
    for (const ScaledPair& scaled : topology_.scaled_pairs) {
      Exclusion<Real>& pair = new_exclusion(scaled.atoms);
      pair.scaled_lj = LjCoefficients<Real>::from(scaled.lennard_jones);
      pair.scaled_charges = scaled.charge_product * topology_.coulomb_constant;
    }

    const auto& field = system_.forces.reaction_field;
    if (splitting == 0 && !(field && field->on_excluded_pairs)) return;
    const ExactEwald<double> coulomb{splitting, FieldCoulomb<double>::from(system_.forces)};
    const std::vector<double>& charge = system_.species.charge;
    for (const double q : charge) tables_.constant_energy -= coulomb.field.offset * q * q / 2;
    const PairTable<double> fixed = fixed_distances(topology_);
    for (const AtomPair& atoms : topology_.exclusions) {
      const double charges = charge[atoms[0]] * charge[atoms[1]];
      if (charges == 0) continue;
      if (const double* length = fixed.find(atoms[0], atoms[1])) {
        const double squared = std::max<double>(square(*length), tables_.context.closest_squared);
        tables_.constant_energy +=
            charges * coulomb.excluded(Distance<double>::from_squared(squared)).energy;
      } else {
        const std::size_t* place = places_.find(atoms[0], atoms[1]);
        (place ? pairs_[*place].ends : new_exclusion(atoms)).mesh_charges = charges;
      }
    }
  }

  void add_bonded() {
    for (const Bond& t : topology_.bonds) {
      const Spring<Real, term::bond> spring{{}, Real(t.k), Real(t.length)};
      if (t.is_direct) {
        add(t.atoms, DirectSpring<Real>{spring});
      } else {
        add(t.atoms, spring);
      }
    }
    for (const Bond& t : topology_.urey_bradley)
      add(t.atoms, Spring<Real, term::urey_bradley>{{}, Real(t.k), Real(t.length)});
    for (const FeneBond& t : topology_.fene_bonds) {
      add(t.atoms,
          FeneSpring<Real>{
              {}, Real(t.k), Real(square(t.max_length)), Real(t.epsilon), Real(square(t.sigma))});
    }
    for (const Angle& t : topology_.angles)
      add(t.atoms, HarmonicHinge<Real>{{{}, Real(t.k), Real(t.angle)}, take_ends(t.atoms)});
    for (const Bending& t : topology_.bendings) add(t.atoms, Hinge<Real, true>{{}, Real(t.k)});
    for (const HarmonicImproper& t : topology_.impropers)
      add(t.atoms, Twist<Real, HarmonicShape<Real>>{{}, {Real(t.k), Real(t.angle), t.is_unsigned}});
    for (const RbTorsion& t : topology_.rb_torsions) {
      std::ranges::copy(
          t.coefficients,
          add(t.atoms, PolynomialTwist<Real>{{}, take_ends(t.atoms)}).shape.coefficients);
    }
  }

  /// Consecutive terms of the same atoms become one, and equal ones share their waves.
  void add_torsions() {
    const std::vector<Torsion>& torsions = topology_.torsions;
    std::map<std::vector<std::array<double, 3>>, int> known;
    std::vector<std::array<double, 3>> waves;
    for (auto t = torsions.begin(); t != torsions.end(); ++t) {
      if (t->k != 0) waves.push_back({t->k, t->periodicity, t->phase});
      if (waves.empty() || (t + 1 != torsions.end() && t[1].atoms == t->atoms)) continue;
      const auto [entry, is_new] = known.try_emplace(waves, tables_.waves.size());
      if (is_new) {
        for (const auto& [k, periodicity, phase] : waves)
          tables_.waves.push_back({Real(k), Real(periodicity), Real(phase)});
      }
      const int first = entry->second, end = first + static_cast<int>(waves.size());
      add(t->atoms, PeriodicTwist<Real>{{{}, {first, end}}, take_ends(t->atoms)});
      waves.clear();
    }
  }

  void add_cmaps() {
    std::vector<int> first_patches;
    for (const CmapGrid& grid : topology_.cmap_grids) {
      first_patches.push_back(static_cast<int>(tables_.patches.size()));
      for (const Patch<double>& patch : cmap_patches(grid)) {
        Patch<Real>& narrow = tables_.patches.emplace_back();
        for (int k = 0; k < 4; ++k) std::ranges::copy(patch.by_power[k].c, narrow.by_power[k].c);
      }
    }
    for (const Cmap& cmap : topology_.cmaps) {
      add(cmap.atoms,
          MappedTwists<Real>{{}, first_patches[cmap.grid], topology_.cmap_grids[cmap.grid].size});
    }
  }

  void add_remaining_exclusions() {
    for (const ExcludedPair<Real>& pair : pairs_) {
      if (pair.atoms[0] != no_atom) add(pair.atoms, pair);
    }
  }

 private:
  template <class Atoms, class Term>
  Term& add(const Atoms& atoms, Term term) {
    std::ranges::copy(atoms, term.atoms);
    return std::get<std::vector<Term>>(tables_.terms).emplace_back(term);
  }

  Exclusion<Real>& new_exclusion(AtomPair atoms) {
    places_.add(atoms[0], atoms[1], pairs_.size());
    return pairs_.emplace_back(ExcludedPair<Real>{{{atoms[0], atoms[1]}}}).ends;
  }

  template <class Atoms>
  Exclusion<Real> take_ends(const Atoms& atoms) {
    const std::size_t* place = places_.find(atoms.front(), atoms.back());
    if (!place) return {};
    return std::exchange(pairs_[*place], {{{no_atom, no_atom}}}).ends;
  }

  TermTables<Real>& tables_;
  const System& system_;
  const Topology& topology_;
  std::vector<ExcludedPair<Real>> pairs_;
  PairTable<std::size_t> places_;
};

}  // namespace

template <class Real>
TermTables<Real>::TermTables(const System& system, double splitting, double core) {
  const double closest = 1e-2 * system.scales.length;
  context = {{Real(splitting), FieldCoulomb<Real>::from(system.forces)},
             Real(square(closest)),
             Real(square(std::max(closest, core))),
             Real(core > 0 ? 0.01 : 0)};
  Converter<Real> converter(*this, system);
  converter.find_exclusions(splitting);
  converter.add_bonded();
  converter.add_torsions();
  converter.add_cmaps();
  converter.add_remaining_exclusions();
}

template struct TermTables<float>;
template struct TermTables<double>;

}  // namespace roil::md
