#include <algorithm>
#include <map>
#include <string>

#include "roil/md/forces/alchemy/alchemical_force.hpp"
#include "roil/md/forces/alchemy/alchemical_work.hpp"
#include "roil/md/forces/pme/spline.hpp"
#include "roil/md/state/force_task.hpp"

namespace roil::md {
namespace {

ROIL_INLINE Lambdas lambdas_from(const double* parameters) {
  return {parameters[0], parameters[1], parameters[2], parameters[3]};
}

template <class Real>
struct AlchemicalForceSink {
  static constexpr bool measures = false;
  ForceAccumulator<Real> forces;
  PotentialSums& sums;

  ROIL_INLINE void add_energy(term::Index term, double value) { sums.energy[term] += value; }
  ROIL_INLINE void add_slope(double Lambdas::* /*member*/, double /*value*/) {}
  ROIL_INLINE void add_force(int slot, Vec3<Real> force) { forces.add(slot, force); }
  ROIL_INLINE void add_virial(Vec3<Real> r, Vec3<Real> force) { sums.virial.add_outer(r, force); }
  ROIL_INLINE void add_pressure(double diagonal) { sums.virial.add_diagonal(diagonal); }
};

/// Consecutive indices make a team, so that the kernel can add up sums like any other.
template <class Real>
struct AddAlchemicalForces {
  AlchemicalWork<Real> work;
  const double* parameters;

  template <bool Summing>
  ROIL_INLINE void apply(int index, PotentialSums& sums) const {
    AlchemicalForceSink<Real> sink{work.atoms.force.for_this_thread(), sums};
    const Lambdas lambda = lambdas_from(parameters);
    work.evaluate(index / Team::size(), index % Team::size(), {lambda, lambda.coulomb}, sink);
  }
};

/// The part of a state's energy that depends on lambda, and its derivatives. It is a sink too.
struct StateSums {
  static constexpr bool measures = true;
  double energy = 0;
  Lambdas slope;
  double volume = 0;

  ROIL_INLINE void add_energy(term::Index /*term*/, double value) { energy += value; }
  ROIL_INLINE void add_slope(double Lambdas::*member, double value) { slope.*member += value; }
  template <class Real>
  ROIL_INLINE void add_force(int /*slot*/, Vec3<Real> /*force*/) {}
  template <class Real>
  ROIL_INLINE void add_virial(Vec3<Real> /*r*/, Vec3<Real> /*force*/) {}
  ROIL_INLINE void add_pressure(double /*diagonal*/) {}
};

/// Each state has `teams` teams, which share its items. The first state is the present one.
template <class Real>
struct MeasureStates {
  struct Scratch {};

  AlchemicalWork<Real> work;
  const double* parameters;
  const Lambdas* states;
  int teams;
  StateSums* of_teams;

  ROIL_HD void operator()(int team, Scratch& /*scratch*/) const {
    const int index = team / teams;
    const EvaluatedState state{index == 0 ? lambdas_from(parameters) : states[index - 1],
                               parameters[0]};
    StateSums sums;
    for (int item = team % teams; item < work.item_count(); item += teams)
      work.evaluate(item, Team::lane(), state, sums);
    add_up_over_team(sums);
    if (Team::lane() == 0) of_teams[team] = sums;
  }
};

/// Finds the potential of PME's mesh at each atom whose charge changes, times that change. Their
/// sum is the derivative of the mesh's energy by lambda.
template <class Real>
struct MeasureMeshSlopes {
  AtomsView<Real> atoms;
  const Cell<Real>* cell;
  const ChargeChange<Real>* changes;
  const Real* potential;
  Vec3<int> size;
  int order;
  /// One for each atom and each plane of its spline along x.
  double* slopes;

  ROIL_HD void operator()(int index) const {
    static_assert(pme_orders.size() == 4);
    const int plane = index % order;
    const ChargeChange<Real> atom = changes[index / order];
    const Vec3<Real> at = grid_coordinates(atoms.particle[atoms.slot_of[atom.atom]].r, *cell, size);
    slopes[index] = atom.change * (order == 4   ? interpolate<4>(at, plane)
                                   : order == 5 ? interpolate<5>(at, plane)
                                   : order == 6 ? interpolate<6>(at, plane)
                                                : interpolate<8>(at, plane));
  }

  template <int Order>
  ROIL_INLINE double interpolate(Vec3<Real> at, int plane) const {
    Real weight[3][Order], unused[Order];
    Vec3<int> first{};
    ROIL_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const Real whole = std::floor(at[axis]);
      first[axis] = static_cast<int>(whole);
      evaluate_spline<Real>(at[axis] - whole, weight[axis], unused);
    }
    const int x = wrap_index(first.x + plane, size.x);
    double sum = 0;
    for (int j = 0; j < Order; ++j) {
      const Real* row = potential + (x * size.y + wrap_index(first.y + j, size.y)) * size.z;
      for (int k = 0; k < Order; ++k)
        sum += weight[1][j] * weight[2][k] * row[wrap_index(first.z + k, size.z)];
    }
    return weight[0][plane] * sum;
  }
};

/// Adds up one state's teams in a fixed order, and its share of the mesh's energy.
struct AddUpStates {
  struct Scratch {};

  const StateSums* of_teams;
  int teams;
  DeviceSpan<double> mesh_slopes;
  const double* parameters;
  const Lambdas* states;
  const Box* box;
  StateSums* of_states;

  ROIL_HD void operator()(int index, Scratch& /*scratch*/) const {
    StateSums sums;
    for (int team = Team::lane(); team < teams; team += Team::size()) {
      const StateSums part = of_teams[index * teams + team];
      sums.energy += part.energy;
      ROIL_UNROLL
      for (int k = 0; k < Lambdas::count; ++k) sums.slope[k] += part.slope[k];
    }
    const double distance = index == 0 ? 0 : states[index - 1].coulomb - parameters[0];
    for (int k = Team::lane(); k < mesh_slopes.size; k += Team::size()) {
      sums.energy += distance * mesh_slopes.data[k];
      sums.slope.coulomb += mesh_slopes.data[k];
    }
    add_up_over_team(sums);
    sums.volume = box->volume();
    if (Team::lane() == 0) of_states[index] = sums;
  }
};

/// The update takes an atom's charge from its pruned copy, so all copies get it.
template <class Real>
struct MixCharges {
  AtomsView<Real> atoms;
  const int* alchemical_atoms;
  const EndStateAtom<Real>* end_states;
  const double* parameters;

  ROIL_HD void operator()(int index) const {
    const int id = alchemical_atoms[index], slot = atoms.slot_of[id];
    const Real* ends = end_states[id].charge;
    const auto charge = static_cast<Real>(between_states<double>(ends[0], ends[1], parameters[0]));
    atoms.particle[slot].charge = atoms.pruned[slot].charge = atoms.built[slot].charge = charge;
  }
};

template <class T>
DeviceSpan<T> device_span(const Buffer<T>& buffer) {
  return {buffer.data(), static_cast<int>(buffer.size())};
}

template <class Real>
class AlchemicalForceOf final : public AlchemicalForce {
 public:
  AlchemicalForceOf(Stream& stream, const System& system, const AlchemicalLayout<Real>& layout,
                    const AlchemicalTables<Real>& tables)
      : alchemy_(*system.forces.alchemy),
        layout_(layout),
        formulas_(tables.formulas),
        // A row takes a warp two rounds. One that is much fuller than usual is only slower.
        parts_(std::max(1, static_cast<int>(layout.neighbors / 48))),
        capacity_(std::min(ceil_div(layout.slots, parts_), 256)),
        end_states_(stream, tables.end_states),
        roles_(stream, tables.roles),
        lj_table_(stream, tables.lj_table),
        atoms_(stream, tables.atoms),
        exclusion_starts_(stream, tables.exclusion_starts),
        excluded_partners_(stream, tables.excluded_partners),
        row_lengths_(stream, tables.atoms.size() * parts_),
        row_slots_(stream, row_lengths_.size() * capacity_),
        exclusions_(stream, tables.exclusions),
        scaled_pairs_(stream, tables.scaled_pairs),
        terms_(stream, tables.terms),
        changes_(stream, tables.charge_changes),
        waves_(stream, tables.waves),
        states_(stream, alchemy_.states),
        teams_per_state_(stream.on_gpu() ? 256 : 8),
        mesh_slopes_(stream, layout.pme ? changes_.size() * layout.pme->order : 0),
        team_sums_(stream, (states_.size() + 1) * teams_per_state_),
        state_sums_(stream, states_.size() + 1),
        fetched_(stream.device(), state_sums_.size()) {}

  std::vector<std::string> energy_terms() const override {
    std::vector<std::string> names(term::names.begin(), term::names.begin() + term::coulomb + 1);
    names.emplace_back(term::names[term::restraint]);
    return names;
  }

  std::vector<Parameter> parameters() const override {
    return lambda_parameters(alchemy_, alchemy_.first_state);
  }

  void add_forces(const ForceStep& step) override {
    const AlchemicalWork<Real> work = work_of(step);
    const int lanes = step.stream.on_gpu() ? 32 : 1;
    for_each_tallying(step.stream, "alchemy", work.item_count() * lanes, step.task<Real>(),
                      listed_branch, AddAlchemicalForces<Real>{work, step.parameter_array()});
  }

  void after_sort(const ForceStep& step) override {
    const ForceTask<Real>& task = step.task<Real>();
    mix_charges_ =
        MixCharges<Real>{task.atoms, atoms_.data(), end_states_.data(), step.parameter_array()};
    mix_charges(step.stream);
    for_each_team(step.stream, "search alchemical pairs", lists().rows(),
                  FindPartners<Real>{lists(), task.atoms, task.control});
  }

  void note_parameters(Stream& stream, const NamedValues& values) override {
    vdw_lambda_ = values.at("lambda.vdw");
    if (mix_charges_) mix_charges(stream);
  }

  DispersionCorrection added_dispersion() const override {
    const AlchemicalConstants& c = formulas_.constants;
    return {between_states(c.dispersion_energy[0], c.dispersion_energy[1], vdw_lambda_),
            between_states(c.dispersion_virial[0], c.dispersion_virial[1], vdw_lambda_)};
  }

  StateEnergies measure(const ForceStep& step) override {
    const auto count = static_cast<int>(state_sums_.size());
    const StateSums* sums = sum_states(step, count);
    const double* dispersion = formulas_.constants.dispersion_energy;
    StateEnergies found{.dhdl = sums[0].slope,
                        .dispersion_dhdl = (dispersion[1] - dispersion[0]) / sums[0].volume,
                        .volume = layout_.box ? sums[0].volume : 0};
    for (int k = 1; k < count; ++k) found.differences.push_back(sums[k].energy - sums[0].energy);
    return found;
  }

  void report(const ForceStep& step, std::map<std::string, double>& values) override {
    const Lambdas slope = sum_states(step, 1)->slope;
    for (int k = 0; k < Lambdas::count; ++k)
      values[std::string("dhdl.") + Lambdas::names[k]] = slope[k];
  }

 private:
  PartnerLists lists() const {
    return {static_cast<int>(atoms_.size()),
            parts_,
            capacity_,
            atoms_.data(),
            exclusion_starts_.data(),
            excluded_partners_.data(),
            roles_.data(),
            row_lengths_.data(),
            row_slots_.data()};
  }

  AlchemicalWork<Real> work_of(const ForceStep& step) const {
    const ForceTask<Real>& task = step.task<Real>();
    return {formulas_,
            task.atoms,
            &task.control->cell,
            lists(),
            end_states_.data(),
            lj_table_.data(),
            device_span(exclusions_),
            device_span(scaled_pairs_),
            device_span(terms_),
            device_span(changes_),
            device_span(waves_)};
  }

  void mix_charges(Stream& stream) const {
    parallel_for(stream, "mix charges", static_cast<int>(atoms_.size()), *mix_charges_);
  }

  /// The sums of the present state and then of the listed ones, `count` in all.
  const StateSums* sum_states(const ForceStep& step, int count) {
    Stream& stream = step.stream;
    const AlchemicalWork<Real> work = work_of(step);
    if (const auto& pme = layout_.pme) {
      parallel_for(stream, "measure mesh slopes", static_cast<int>(mesh_slopes_.size()),
                   MeasureMeshSlopes<Real>{work.atoms,
                                           work.cell,
                                           changes_.data(),
                                           layout_.potential_grid,
                                           {pme->grid[0], pme->grid[1], pme->grid[2]},
                                           pme->order,
                                           mesh_slopes_.data()});
    }
    for_each_team(stream, "measure states", count * teams_per_state_,
                  MeasureStates<Real>{work, step.parameter_array(), states_.data(),
                                      teams_per_state_, team_sums_.data()});
    for_each_team(
        stream, "add up states", count,
        AddUpStates{team_sums_.data(), teams_per_state_, device_span(mesh_slopes_),
                    step.parameter_array(), states_.data(), &work.cell->box, state_sums_.data()});
    stream.copy(fetched_.data(), state_sums_.data(), count * sizeof(StateSums));
    stream.synchronize();
    return fetched_.data();
  }

  const Alchemy& alchemy_;
  AlchemicalLayout<Real> layout_;
  AlchemicalFormulas<Real> formulas_;
  int parts_, capacity_;
  Buffer<EndStateAtom<Real>> end_states_;
  Buffer<AlchemicalRole> roles_;
  Buffer<LjCoefficients<Real>> lj_table_;
  Buffer<int> atoms_, exclusion_starts_, excluded_partners_, row_lengths_, row_slots_;
  Buffer<AlchemicalExclusion<Real>> exclusions_;
  Buffer<AlchemicalScaledPair<Real>> scaled_pairs_;
  Buffer<PerturbedTerm> terms_;
  Buffer<ChargeChange<Real>> changes_;
  Buffer<Vec3<int>> waves_;
  Buffer<Lambdas> states_;
  int teams_per_state_;
  Buffer<double> mesh_slopes_;
  Buffer<StateSums> team_sums_, state_sums_;
  PinnedBuffer<StateSums> fetched_;
  /// Empty until the atoms are in their slots.
  std::optional<MixCharges<Real>> mix_charges_;
  double vdw_lambda_ = 0;
};

}  // namespace

std::vector<Force::Parameter> lambda_parameters(const Alchemy& alchemy, int state) {
  std::vector<Force::Parameter> parameters;
  parameters.reserve(Lambdas::count);
  for (int k = 0; k < Lambdas::count; ++k)
    parameters.push_back({std::string("lambda.") + Lambdas::names[k], alchemy.states[state][k]});
  return parameters;
}

template <class Real>
std::unique_ptr<AlchemicalForce> make_alchemical_force(Stream& stream, const System& system,
                                                       const AlchemicalLayout<Real>& layout,
                                                       double core) {
  return std::make_unique<AlchemicalForceOf<Real>>(
      stream, system, layout, AlchemicalTables<Real>(system, layout.pme, layout.box, core));
}

template std::unique_ptr<AlchemicalForce> make_alchemical_force(Stream&, const System&,
                                                                const AlchemicalLayout<float>&,
                                                                double);
template std::unique_ptr<AlchemicalForce> make_alchemical_force(Stream&, const System&,
                                                                const AlchemicalLayout<double>&,
                                                                double);

}  // namespace roil::md
