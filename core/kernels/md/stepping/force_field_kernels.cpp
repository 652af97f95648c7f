#include "roil/md/integrate/step_task.hpp"
#include "roil/md/stepping/force_field.hpp"

namespace roil::md {
namespace {

/// The system's pair terms, with a switched Lennard-Jones table turned into curves.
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
      system.charged ? system.forces.cutoff : 0,
      {Real(splitting), FieldCoulomb<Real>::from(system.forces)},
      core,
      {1}};
  const Dynamics* dynamics = system.dynamics();
  if (!dynamics) return options;
  options.scale = Ramp::between(dynamics->pair_scale[0], dynamics->pair_scale[1], dynamics->steps);
  if (const Thermostat* dpd = system.thermostat(Thermostat::Type::dpd)) {
    options.bath = {dpd->dpd_friction,
                    dpd->dpd_cutoff,
                    dynamics->timestep,
                    system.thermal_energy(),
                    {system.seed, random_stream(system.stage_index, Draw::bath)}};
  }
  return options;
}

}  // namespace

template <class Real>
ForceField<Real>::ForceField(Stream& stream, const System& system, const Layout& layout,
                             const Anchors& anchors, double core)
    : stream_(stream),
      pair_side_(stream.device()),
      listed_side_(stream.device()),
      fork_(stream.device()),
      listed_(stream, BondedTables<Real>(system, layout.splitting(), core)),
      restraints_(stream, system.topology, system.stage.value_or(Stage{}), anchors),
      sites_(stream, system.groups.standalone_sites) {
  const int types = system.species.type_count;
  if (system.by_atom) {
    atom_pairs_.emplace(stream, types, modified_terms(system),
                        pair_options<Real>(system, layout.splitting(), core));
  } else {
    cluster_pairs_.emplace(stream, system.species, system.forces, layout.splitting(), core,
                           layout.slots / cluster_size);
  }
  if (const auto& model = system.topology.manybody) {
    manybody_ = std::visit(
        [&](const auto& chosen) {
          return make_manybody<Real>(stream, chosen, types, layout.slots);
        },
        *model);
  }
  if (layout.pme)
    mesh_.emplace(stream, system.species.charge, *layout.pme, system.forces.reproducible);
}

template <class Real>
void ForceField<Real>::add_forces(const ForceTask<Real>& task, PairList<Real>& list, bool prune) {
  fork_.record(stream_);
  for (SideStream* side : {&listed_side_, &pair_side_}) side->stream.wait(fork_);

  if (mesh_) mesh_->add_forces(task);
  listed_.add_forces(listed_side_.stream, task);
  restraints_.add_forces(listed_side_.stream, task);
  if (prune) list.prune(pair_side_.stream, task.atoms, task.control);
  if (cluster_pairs_) cluster_pairs_->add_forces(pair_side_.stream, task, list.view());
  if (atom_pairs_) atom_pairs_->add_forces(pair_side_.stream, task, list.by_atom());
  if (manybody_) manybody_->add_forces(pair_side_.stream, task, list.by_atom());

  for (SideStream* side : {&listed_side_, &pair_side_}) {
    side->done.record(side->stream);
    stream_.wait(side->done);
  }
  sites_.spread_forces(stream_, task);
}

template class ForceField<float>;
template class ForceField<double>;

}  // namespace roil::md
