#include "roil/md/stepping/force_list.hpp"

#include <algorithm>
#include <numbers>
#include <utility>
#include <variant>

#include <fmt/core.h>

#include "roil/md/forces/alchemy/alchemical_force.hpp"
#include "roil/md/forces/bias/host_bias.hpp"
#include "roil/md/forces/bonded/bonded_force.hpp"
#include "roil/md/forces/manybody/manybody_force.hpp"
#include "roil/md/forces/pair/atom_pairs.hpp"
#include "roil/md/forces/pair/cluster_pairs.hpp"
#include "roil/md/forces/pme/pme.hpp"
#include "roil/md/forces/restraints/restraints.hpp"
#include "roil/md/forces/solvent/born_force.hpp"
#include "roil/md/system/random_streams.hpp"
#include "roil/model/molecules/alchemy/alchemy.hpp"

namespace roil::md {
namespace {

/// The system's pair terms. AtomPairs has no switch, so a switched Lennard-Jones table becomes
/// curves, which it tabulates.
std::vector<PairTerm> modified_terms(const System& system) {
  std::vector<PairTerm> terms = system.pair_terms();
  if (!system.forces.pairs.empty() || !is_switched(system.forces.lj_modifier)) return terms;
  const auto switched = SwitchedLennardJones<double>::from(system.forces);
  for (PairTerm& term : terms) {
    const auto coefficients = LjCoefficients<double>::from(std::get<LennardJones>(term.potential));
    term.potential = [=](double r) {
      const PairResult<double> u = switched(Distance<double>::from_squared(r * r), coefficients);
      return CurvePoint{u.energy, u.force_over_r * r};
    };
  }
  return terms;
}

template <class Real>
typename AtomPairs<Real>::Options pair_options(const System& system, double splitting,
                                               double core) {
  typename AtomPairs<Real>::Options options{
      .coulomb_cutoff = system.charged ? system.forces.cutoff : 0,
      .coulomb = {Real(splitting), FieldCoulomb<Real>::from(system.forces)},
      .core = core,
      .scale = {1}};
  const Dynamics* dynamics = system.dynamics();
  if (!dynamics) return options;
  options.scale = Ramp::between(dynamics->pair_scale[0], dynamics->pair_scale[1], dynamics->steps);
  if (const DpdThermostat* dpd = system.dpd()) {
    options.dpd = *dpd;
    options.timestep = dynamics->timestep;
    options.noise_stream = random_stream(system.stage_index, RandomUse::friction);
  }
  return options;
}

/// `forces` start with PME, if there is any.
template <class Real>
AlchemicalLayout<Real> alchemical_layout(const System& system, const Layout& layout,
                                         const ForceList<Real>& forces) {
  double neighbors = system.atoms();
  if (!system.vacuum()) {
    const double radius = 1.25 * system.range;
    neighbors =
        std::min(neighbors, 4 * std::numbers::pi / 3 * std::pow(radius, 3) * layout.basis.density);
  }
  const auto* pme =
      layout.pme ? static_cast<const Pme<Real>*>(forces.entries[0].force.get()) : nullptr;
  return {layout.basis.box, layout.pme, pme ? pme->potential_grid() : nullptr, neighbors,
          layout.slots};
}

}  // namespace

template <class Real>
ForceList<Real> make_forces(Stream& stream, const System& system, const Layout& layout,
                            const PairList<Real>& list, double core) {
  ForceList<Real> forces;
  const auto add = [&](Branch branch, std::unique_ptr<Force> force) {
    forces.entries.push_back({std::move(force), branch});
  };
  const double splitting = layout.splitting();
  const int types = system.species.type_count;

  // PME is a chain of short kernels that sets the step's latency, so it gets the stream that has
  // priority.
  if (layout.pme) {
    add(main_branch, std::make_unique<Pme<Real>>(stream, system.species.charge, *layout.pme,
                                                 system.forces.reproducible));
  }
  if (const auto& solvent = system.forces.implicit_solvent)
    add(main_branch, make_generalized_born<Real>(stream, *solvent, layout.slots));

  auto bonded =
      std::make_unique<BondedForce<Real>>(stream, BondedTables<Real>(system, splitting, core));
  forces.constant_coulomb_energy = bonded->constant_energy();
  add(listed_branch, std::move(bonded));
  if (system.forces.alchemy) {
    auto alchemy =
        make_alchemical_force(stream, system, alchemical_layout(system, layout, forces), core);
    forces.alchemy = alchemy.get();
    add(listed_branch, std::move(alchemy));
  }
  if (system.stage)
    add(listed_branch, std::make_unique<Restraints<Real>>(system.topology, *system.stage));
  if (auto variables =
          system.stage ? make_variable_force<Real>(system.topology, *system.stage) : nullptr) {
    forces.variables = variables.get();
    add(listed_branch, std::move(variables));
    forces.entries.back().archive_group = VariableForce::archive_group;
  }

  if (system.by_atom) {
    add(pair_branch,
        std::make_unique<AtomPairs<Real>>(stream, list, types, modified_terms(system),
                                          pair_options<Real>(system, splitting, core)));
  } else {
    add(pair_branch, std::make_unique<ClusterPairs<Real>>(stream, list, system.species,
                                                          system.forces, splitting, core));
  }
  if (const auto& manybody = system.topology.manybody) {
    const ManybodySetup<Real> setup{stream, list, types, layout.slots};
    add(pair_branch,
        std::visit([&](const auto& model) { return make_manybody(model, setup); }, *manybody));
  }

  // With all else enqueued before them, the device has work while a custom force uses the host.
  int index = 0;
  for (const ForceFactory& make : system.forces.custom_forces) {
    add(listed_branch, make());
    forces.entries.back().archive_group = fmt::format("{}{}/", custom_forces_group, index++);
  }
  if (!system.stage) return forces;
  for (const ForceFactory& make : system.stage->forces) {
    add(listed_branch, make());
    forces.entries.back().archive_group = fmt::format("{}forces/{}/", stage_group, index++);
  }
  if (const auto& biasing = system.stage->biasing; biasing && biasing->host_bias) {
    add(listed_branch, make_host_bias_force(biasing->host_bias));
    forces.entries.back().archive_group = fmt::format("{}host_bias/", custom_forces_group);
  }
  return forces;
}

template ForceList<float> make_forces(Stream&, const System&, const Layout&, const PairList<float>&,
                                      double);
template ForceList<double> make_forces(Stream&, const System&, const Layout&,
                                       const PairList<double>&, double);

NamedValues custom_parameters(const ForceSettings& settings) {
  NamedValues values;
  if (const auto& alchemy = settings.alchemy) {
    for (const auto& [name, value] : lambda_parameters(*alchemy, alchemy->first_state))
      values[name] = value;
  }
  for (const ForceFactory& make : settings.custom_forces) {
    for (const auto& [name, value] : make()->parameters()) {
      if (parameter::is_of_integrator(name))
        throw InputError(fmt::format("a force can't have a parameter named '{}'", name));
      const auto [entry, is_new] = values.try_emplace(name, value);
      if (is_new || entry->second == value) continue;
      throw InputError(fmt::format("two forces share the parameter '{}', but start it at {} and {}",
                                   name, entry->second, value));
    }
  }
  return values;
}

}  // namespace roil::md
