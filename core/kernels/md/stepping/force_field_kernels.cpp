#include <algorithm>
#include <type_traits>
#include <utility>

#include "roil/md/forces/alchemy/alchemical_force.hpp"
#include "roil/md/stepping/force_field.hpp"

namespace roil::md {
namespace {

struct AddCustomVirials {
  const EnergyAndVirial* terms;

  ROIL_HD void operator()(int term, Symmetric<double>& virial) const {
    virial += terms[term].virial;
  }
};

}  // namespace

template <class Real>
ForceField<Real>::ForceField(Stream& stream, const System& system, ForceList<Real> forces,
                             const StateView& state, const Archive& saved)
    : stream_(stream),
      system_(system),
      state_(state),
      pair_side_(stream.device()),
      listed_side_(stream.device()),
      fork_(stream.device()),
      forces_(std::move(forces)),
      sites_(stream, system.topology, system.groups.standalone_sites) {
  for (const auto& entry : forces_.entries) {
    Force& force = *entry.force;
    const auto first_parameter = static_cast<int>(declared_parameters_.size()),
               first_term = static_cast<int>(custom_terms_.size());
    for (Force::Parameter& parameter : force.parameters())
      declared_parameters_.push_back(std::move(parameter));
    for (std::string& name : force.energy_terms())
      (entry.is_custom() ? custom_terms_ : built_in_terms_).push_back(std::move(name));
    slices_.push_back(
        {first_parameter, first_term, static_cast<int>(custom_terms_.size()) - first_term});
    needs_host_ |= force.needs_host();

    force.initialize(stream, system.topology);
    const Archive own_state = saved.group(entry.archive_group);
    if (!entry.is_custom() || !own_state.entries().empty()) force.restore(own_state, stream);
  }
  if (forces_.variables) variables_side_.emplace(stream.device(), Stream::Priority::high);
  parameters_ = {stream, declared_parameters_.size()};
  custom_sums_ = {stream, custom_terms_.size()};
  upload_parameters();
}

template <class Real>
Stream& ForceField<Real>::stream_of(Branch branch) {
  if (branch == main_branch) return stream_;
  return branch == pair_branch ? pair_side_.stream : listed_side_.stream;
}

template <class Real>
ForceStep ForceField<Real>::step_of(std::size_t force, Stream& stream,
                                    const ForceTask<Real>& task) const {
  const Slice slice = slices_[force];
  ForceView view;
  static_cast<StateView&>(view) = state_;
  view.parameters_ = parameters_.data() + slice.first_parameter;
  view.clock_ = &task.control->clock;
  view.offset_ = task.offset;
  if constexpr (std::is_same_v<Real, float>) {
    view.float_sums_ = task.atoms.force;
  } else {
    view.double_sums_ = task.atoms.force;
  }
  EnergyAndVirial* sums =
      task.tally == Tally::nothing ? nullptr : custom_sums_.data() + slice.first_term;
  return {stream, view, task, slice.term_count, sums};
}

template <class Real>
void ForceField<Real>::add_forces(const ForceTask<Real>& task, PairList<Real>& list, bool prune) {
  std::vector<SideStream*> sides{&listed_side_, &pair_side_};
  const bool has_variables_side = variables_side_ && task.tally == Tally::nothing;
  if (has_variables_side) sides.push_back(&*variables_side_);
  fork_.record(stream_);
  for (SideStream* side : sides) side->stream.wait(fork_);

  const auto join_side_streams = [&] {
    for (SideStream* side : sides) {
      side->done.record(side->stream);
      stream_.wait(side->done);
    }
  };

  Stream& custom_stream = stream_of(listed_branch);
  if (task.tally != Tally::nothing) custom_sums_.clear(custom_stream);
  for (std::size_t index = 0; index < forces_.entries.size(); ++index) {
    const auto& entry = forces_.entries[index];
    Stream& stream = has_variables_side && entry.force.get() == forces_.variables
                         ? variables_side_->stream
                         : stream_of(entry.branch);
    if (entry.branch == pair_branch && std::exchange(prune, false))
      list.prune(stream, task.atoms, task.control);
    try {
      entry.force->add_forces(step_of(index, stream, task));
    } catch (...) {
      // Only a force that needs the host may fail. What was enqueued ends before the clean-up.
      if (needs_host_) join_side_streams();
      throw;
    }
  }
  if (task.tally != Tally::nothing) {
    parallel_sum(custom_stream, "add up custom virials", static_cast<int>(custom_sums_.size()),
                 &task.control->potential[listed_branch].virial,
                 AddCustomVirials{custom_sums_.data()});
  }

  join_side_streams();
  sites_.spread_forces(stream_, task);
}

template <class Real>
void ForceField<Real>::after_step(const ForceTask<Real>& task) {
  sites_.place(stream_, task);
  ForceTask<Real> without_sums = task;
  without_sums.tally = Tally::nothing;
  for (std::size_t index = 0; index < forces_.entries.size(); ++index)
    forces_.entries[index].force->after_step(step_of(index, stream_, without_sums));
}

template <class Real>
void ForceField<Real>::after_sort(const ForceTask<Real>& task) {
  for (std::size_t index = 0; index < forces_.entries.size(); ++index)
    forces_.entries[index].force->after_sort(step_of(index, stream_, task));
}

template <class Real>
NamedValues ForceField<Real>::parameters() const {
  NamedValues values;
  for (const Force::Parameter& parameter : declared_parameters_)
    values[parameter.name] = system_.parameter_or(parameter.name, parameter.initial_value);
  return values;
}

template <class Real>
void ForceField<Real>::upload_parameters(const NamedValues& overrides) {
  NamedValues by_name = parameters();
  for (const auto& entry : overrides) by_name[entry.first] = entry.second;
  std::vector<double> values;
  values.reserve(declared_parameters_.size());
  for (const Force::Parameter& parameter : declared_parameters_)
    values.push_back(by_name.at(parameter.name));
  parameters_.upload(stream_, values);
  if (forces_.alchemy) forces_.alchemy->note_parameters(stream_, by_name);
}

template <class Real>
Observables ForceField<Real>::read_energies(const Control<Real>& control) {
  Observables result;
  for (const PotentialSums& branch : control.potential) {
    for (int k = 0; k < term::count; ++k) result.energy[k] += branch.energy[k];
  }
  result.energy[term::coulomb] += forces_.constant_coulomb_energy;
  if (custom_terms_.empty()) return result;
  const std::vector<EnergyAndVirial> sums = custom_sums_.download(stream_);
  for (std::size_t k = 0; k < sums.size(); ++k)
    result.custom_energy[custom_terms_[k]] += sums[k].energy;
  return result;
}

template <class Real>
NamedValues ForceField<Real>::read_named_energies(const Control<Real>& control) {
  const Observables found = read_energies(control);
  NamedValues energies = found.custom_energy;
  for (int k = 0; k < term::count; ++k) {
    const std::string name(term::names[k]);
    if (std::count(built_in_terms_.begin(), built_in_terms_.end(), name) > 0)
      energies[name] += found.energy[k];
  }
  return energies;
}

template <class Real>
std::vector<double> ForceField<Real>::restraint_values() {
  return forces_.variables ? forces_.variables->restraint_values(stream_) : std::vector<double>{};
}

template <class Real>
std::vector<BiasSample> ForceField<Real>::bias_samples() {
  return forces_.variables ? forces_.variables->bias_samples(stream_) : std::vector<BiasSample>{};
}

template <class Real>
NamedValues ForceField<Real>::report(const ForceTask<Real>& task) {
  NamedValues values;
  for (std::size_t index = 0; index < forces_.entries.size(); ++index)
    forces_.entries[index].force->report(step_of(index, stream_, task), values);
  return values;
}

template <class Real>
DispersionCorrection ForceField<Real>::added_dispersion() const {
  return forces_.alchemy ? forces_.alchemy->added_dispersion() : DispersionCorrection{};
}

template <class Real>
StateEnergies ForceField<Real>::measure_states(const ForceTask<Real>& task) {
  std::size_t index = 0;
  while (forces_.entries.at(index).force.get() != forces_.alchemy) ++index;
  return forces_.alchemy->measure(step_of(index, stream_, task));
}

template <class Real>
void ForceField<Real>::save(Archive& archive) {
  for (const auto& entry : forces_.entries) {
    Archive own_state;
    entry.force->save(own_state, stream_);
    archive.put_group(entry.archive_group, own_state);
  }
}

template class ForceField<float>;
template class ForceField<double>;

}  // namespace roil::md
