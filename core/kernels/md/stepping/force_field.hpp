#pragma once

#include <optional>
#include <string>
#include <vector>

#include "roil/md/constraints/virtual_sites.hpp"
#include "roil/md/forces/alchemy/state_energies.hpp"
#include "roil/md/forces/pair/dispersion.hpp"
#include "roil/md/state/observables.hpp"
#include "roil/md/stepping/force_list.hpp"

namespace roil::md {

/// Runs a list of forces on three streams side by side, and keeps their parameters on the device.
template <class Real>
class ForceField {
 public:
  /// The forces take up their state from `saved`. `system` outlives this.
  ForceField(Stream& stream, const System& system, ForceList<Real> forces, const StateView& state,
             const Archive& saved);

  bool needs_host() const { return needs_host_; }

  /// With `prune`, the list is pruned ahead of the pair forces, beside the other branches.
  void add_forces(const ForceTask<Real>& task, PairList<Real>& list, bool prune);
  /// Follows each move of the atoms: places the virtual sites, and calls each force's `after_step`.
  void after_step(const ForceTask<Real>& task);

  /// Follows each sort of the atoms.
  void after_sort(const ForceTask<Real>& task);

  /// The values in use.
  NamedValues parameters() const;
  /// Uploads the system's parameters, but with `overrides` in place of some.
  void upload_parameters(const NamedValues& overrides = {});

  /// Both take the `control` of an evaluation that tallied everything, and may wait for the stream.
  Observables read_energies(const Control<Real>& control);
  /// The terms that the forces name.
  NamedValues read_named_energies(const Control<Real>& control);
  std::vector<double> restraint_values();
  std::vector<BiasSample> bias_samples();
  /// What the forces report of the present step. It waits for the stream.
  NamedValues report(const ForceTask<Real>& task);

  /// What alchemy adds to the topology's dispersion correction, at the lambdas in use.
  DispersionCorrection added_dispersion() const;
  /// See `AlchemicalForce::measure`.
  StateEnergies measure_states(const ForceTask<Real>& task);

  void save(Archive& archive);

 private:
  struct SideStream {
    explicit SideStream(Device& device, Stream::Priority priority = Stream::Priority::normal)
        : stream(device, priority), done(device) {}

    Stream stream;
    Event done;
  };

  /// A force's part of the arrays below. A built-in force has no terms there.
  struct Slice {
    int first_parameter, first_term, term_count;
  };

  Stream& stream_of(Branch branch);
  ForceStep step_of(std::size_t force, Stream& stream, const ForceTask<Real>& task) const;

  Stream& stream_;
  const System& system_;
  StateView state_;
  SideStream pair_side_, listed_side_;
  /// For the collective variables, in steps that add up nothing. Their few threads would otherwise
  /// wait behind the bonded terms, and then for the pair kernel to make room.
  std::optional<SideStream> variables_side_;
  Event fork_;
  ForceList<Real> forces_;
  std::vector<Slice> slices_;
  bool needs_host_ = false;
  std::vector<Force::Parameter> declared_parameters_;
  Buffer<double> parameters_;
  /// Built-in forces add to the control block's terms. A custom term has sums of its own.
  std::vector<std::string> built_in_terms_, custom_terms_;
  Buffer<EnergyAndVirial> custom_sums_;
  VirtualSites<Real> sites_;
};

}  // namespace roil::md
