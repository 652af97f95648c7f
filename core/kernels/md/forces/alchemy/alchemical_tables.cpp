#include "roil/md/forces/alchemy/alchemical_tables.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>

#include "roil/md/forces/bonded/rigid_pairs.hpp"
#include "roil/md/forces/pair/dispersion.hpp"
#include "roil/model/molecules/adjacency.hpp"

namespace roil::md {
namespace {

template <class Real>
class AlchemicalTableBuilder {
 public:
  AlchemicalTableBuilder(AlchemicalTables<Real>& tables, const System& system, double splitting)
      : tables_(tables),
        formulas_(tables.formulas),
        system_(system),
        topology_(system.topology),
        alchemy_(*system.forces.alchemy),
        splitting_(splitting) {
    const auto& field = system.forces.reaction_field;
    if (field && field->on_excluded_pairs)
      excluded_field_ = FieldCoulomb<Real>::from(system.forces);
  }

  void set_potentials(double core) {
    const ForceSettings& settings = system_.forces;
    const SoftCore& soft = alchemy_.soft_core;
    const bool is_gapsys = soft.type == SoftCore::Type::gapsys;
    const double sigma6 = std::pow(soft.sigma, 6), length = system_.scales.length;
    // The shortest distance at which r^-14 is well within the range of a `Real`.
    const double least_lj_distance = length * (sizeof(Real) == sizeof(float) ? 1e-2 : 1e-6);
    formulas_.soft_core = {.is_gapsys = is_gapsys,
                           .power = soft.power,
                           .vdw_scale = Real(is_gapsys ? soft.vdw_scale : soft.alpha),
                           .coulomb_scale = Real(is_gapsys      ? soft.coulomb_scale
                                                 : soft.coulomb ? soft.alpha
                                                                : 0),
                           .default_sigma6 = Real(sigma6),
                           .least_sigma6 = Real(!is_gapsys && soft.coulomb ? sigma6 : 0),
                           .inverse_coulomb_constant = Real(1 / topology_.coulomb_constant),
                           .lj_floor = Real(square(std::max(core, least_lj_distance))),
                           .coulomb_floor = Real(square(std::max(core, 1e-5 * length)))};

    constexpr Real endless = std::numeric_limits<Real>::infinity();
    const auto cutoff = static_cast<Real>(settings.cutoff);
    formulas_.cutoff_squared = square(cutoff);
    formulas_.listed = {
        .lennard_jones = SwitchedLennardJones<Real>::from(settings),
        .coulomb = FieldCoulomb<Real>::from(settings),
        .lj_cutoff_squared = square(cutoff),
        .coulomb_cutoff_squared = splitting_ > 0 ? endless : square(cutoff),
        .lj_linear_limit = is_switched(settings.lj_modifier) ? Real(settings.switch_from) : cutoff,
        .coulomb_linear_limit = cutoff};
    formulas_.uncut = {{}, {}, endless, endless, endless, cutoff};
    formulas_.exclusion = {Real(splitting_), excluded_field_};
    formulas_.min_distance_squared = square(least_excluded_distance(system_));
  }

  void add_atoms() {
    const int types = topology_.type_count;
    formulas_.type_count = types + 1;
    tables_.lj_table.resize(square<std::size_t>(types + 1));
    for (int k = 0; k < std::ssize(topology_.lennard_jones); ++k) {
      tables_.lj_table[k / types * (types + 1) + k % types] =
          LjCoefficients<Real>::from(topology_.lennard_jones[k]);
    }
    for (const Atom& atom : topology_.atoms) {
      const Real charge = scaled(atom.charge);
      tables_.end_states.push_back({{charge, charge}, {atom.type, atom.type}});
      tables_.roles.push_back({false, AlchemicalAtom::no_molecule});
    }
    const Adjacency excluded(topology_.atoms.size(), topology_.exclusions);
    for (const AlchemicalAtom& atom : alchemy_.atoms) {
      for (const int end : {0, 1}) {
        tables_.end_states[atom.atom].charge[end] = scaled(atom.charge[end]);
        tables_.end_states[atom.atom].type[end] =
            atom.type[end] == AlchemicalAtom::no_type ? types : atom.type[end];
      }
      tables_.roles[atom.atom] = {true, atom.whole_molecule};
      tables_.atoms.push_back(atom.atom);
      std::vector<int>& partners = tables_.excluded_partners;
      partners.insert(partners.end(), excluded[atom.atom].begin(), excluded[atom.atom].end());
      std::sort(partners.begin() + tables_.exclusion_starts.back(), partners.end());
      tables_.exclusion_starts.push_back(static_cast<int>(partners.size()));
    }
  }

  void add_listed_terms() {
    const auto end_state = [&](double charge_product, LennardJones lj) {
      return EndStatePair<Real>{LjCoefficients<Real>::from(lj),
                                Real(charge_product * topology_.coulomb_constant)};
    };
    for (const AtomPair& pair : topology_.exclusions) {
      if (!tables_.roles[pair[0]].is_alchemical && !tables_.roles[pair[1]].is_alchemical) continue;
      const AlchemicalExclusion<Real> exclusion = exclusion_of(pair);
      if (exclusion.mesh_charges[0] != 0 || exclusion.mesh_charges[1] != 0)
        tables_.exclusions.push_back(exclusion);
    }
    for (const ScaledPair& pair : alchemy_.whole_pairs) {
      AlchemicalExclusion<Real>& added = tables_.exclusions.emplace_back(exclusion_of(pair.atoms));
      added.is_whole = true;
      added.whole = end_state(pair.charge_product, pair.lennard_jones);
    }
    for (const PerturbedPair& pair : alchemy_.scaled_pairs) {
      tables_.scaled_pairs.push_back({{pair.atoms[0], pair.atoms[1]},
                                      {end_state(pair.charge_product[0], pair.lennard_jones[0]),
                                       end_state(pair.charge_product[1], pair.lennard_jones[1])}});
    }
    tables_.terms = alchemy_.terms;
    std::ranges::stable_sort(tables_.terms, {}, &PerturbedTerm::kind);
  }

  void set_coulomb_constants() {
    const std::vector<double>& counted = system_.species.charge;
    const double net = std::accumulate(counted.begin(), counted.end(), 0.0);
    const double per_square = -splitting_ * std::numbers::inv_sqrtpi - excluded_field_.offset / 2;
    for (const int end : {0, 1}) {
      double more_charge = 0, more_squares = 0;
      for (const AlchemicalAtom& atom : alchemy_.atoms) {
        more_charge += scaled(atom.charge[end]) - counted[atom.atom];
        more_squares += square(scaled(atom.charge[end])) - square(counted[atom.atom]);
      }
      formulas_.constants.self[end] = per_square * more_squares;
      if (splitting_ > 0) {
        formulas_.constants.background[end] =
            background_factor(splitting_) * more_charge * (2 * net + more_charge);
      }
    }
  }

  void set_dispersion_constants() {
    if (!system_.forces.dispersion_correction) return;
    const Species counted(topology_, false);
    const DispersionCorrection base = dispersion_correction(counted, system_.forces);
    for (const int end : {0, 1}) {
      Species species = counted;
      for (const AlchemicalAtom& atom : alchemy_.atoms) {
        --species.population[counted.type[atom.atom]];
        if (atom.type[end] != AlchemicalAtom::no_type) ++species.population[atom.type[end]];
      }
      const DispersionCorrection whole = dispersion_correction(species, system_.forces);
      formulas_.constants.dispersion_energy[end] = whole.energy - base.energy;
      formulas_.constants.dispersion_virial[end] = whole.virial - base.virial;
    }
  }

  /// Lays out a plain Ewald sum for the changes of charge. Its splitting is the smallest at which
  /// the nearest image suffices, so a few hundred waves do, however large the box is.
  void add_charge_changes(const Box& box) {
    using std::numbers::pi;
    double net = 0, squares = 0;
    for (const AlchemicalAtom& atom : alchemy_.atoms) {
      const double change = scaled(atom.charge[1] - atom.charge[0]);
      if (change != 0) tables_.charge_changes.push_back({atom.atom, Real(change)});
      net += change;
      squares += square(change);
    }
    if (tables_.charge_changes.empty()) return;

    // Both halves of the sum are cut where their terms have fallen to exp(-reach^2), which is a
    // little below that of PME's own terms at its cutoff.
    const double reach = std::max(splitting_ * system_.forces.cutoff, 2.5) + 0.2;
    const double splitting = 2 * reach / box.least_height(), longest = reach * splitting / pi;
    formulas_.change_splitting = splitting;
    formulas_.constants.change_self = (splitting_ - splitting) * std::numbers::inv_sqrtpi * squares;
    formulas_.constants.change_background =
        (background_factor(splitting) - background_factor(splitting_)) * square(net);

    const Vec3d a = cross(box.b, box.c) / box.volume(), b = cross(box.c, box.a) / box.volume(),
                c = cross(box.a, box.b) / box.volume();
    const auto most = (Vec3d{norm(box.a), norm(box.b), norm(box.c)} * longest).as<int>();
    for (int x = 0; x <= most.x; ++x) {
      for (int y = x > 0 ? -most.y : 0; y <= most.y; ++y) {
        for (int z = x > 0 || y > 0 ? -most.z : 1; z <= most.z; ++z) {
          if (norm(a * x + b * y + c * z) <= longest) tables_.waves.push_back({x, y, z});
        }
      }
    }
  }

 private:
  double scaled(double charge) const { return charge * std::sqrt(topology_.coulomb_constant); }

  /// The energy of the uniform background, times the volume, for a net charge of one.
  static double background_factor(double splitting) {
    return -std::numbers::pi / (2 * square(splitting));
  }

  AlchemicalExclusion<Real> exclusion_of(AtomPair pair) const {
    AlchemicalExclusion<Real> exclusion{{pair[0], pair[1]}};
    if (splitting_ == 0 && excluded_field_.offset == 0) return exclusion;
    for (const int end : {0, 1}) {
      exclusion.mesh_charges[end] =
          tables_.end_states[pair[0]].charge[end] * tables_.end_states[pair[1]].charge[end];
    }
    return exclusion;
  }

  AlchemicalTables<Real>& tables_;
  AlchemicalFormulas<Real>& formulas_;
  const System& system_;
  const Topology& topology_;
  const Alchemy& alchemy_;
  double splitting_;
  FieldCoulomb<Real> excluded_field_;
};

}  // namespace

template <class Real>
AlchemicalTables<Real>::AlchemicalTables(const System& system,
                                         const std::optional<PmeParameters>& pme,
                                         const std::optional<Box>& box, double core) {
  AlchemicalTableBuilder<Real> builder(*this, system, pme ? pme->splitting : 0);
  builder.set_potentials(core);
  builder.add_atoms();
  builder.add_listed_terms();
  builder.set_coulomb_constants();
  builder.set_dispersion_constants();
  if (pme) builder.add_charge_changes(*box);
}

template struct AlchemicalTables<float>;
template struct AlchemicalTables<double>;

}  // namespace roil::md
