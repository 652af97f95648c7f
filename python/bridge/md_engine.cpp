#include "roil/bridge/md_engine.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "roil/md/forces/bonded/rigid_pairs.hpp"
#include "roil/md/forces/force.hpp"
#include "roil/mdsim/features/features.hpp"
#include "roil/mdsim/features/forces/custom_force.hpp"
#include "roil/mdsim/program.hpp"
#include "roil/mdsim/simulation/solver.hpp"

namespace roil::bridge {
namespace {

Array array_of(const std::vector<Vec3d>& vectors, double scale) {
  std::vector<double> values;
  values.reserve(3 * vectors.size());
  for (const Vec3d v : vectors)
    values.insert(values.end(), {v.x * scale, v.y * scale, v.z * scale});
  return Array::of(std::move(values), {vectors.size(), 3});
}

std::vector<Vec3d> vectors_of(std::span<const double> values, double scale) {
  std::vector<Vec3d> vectors(values.size() / 3);
  for (std::size_t k = 0; k < vectors.size(); ++k)
    vectors[k] = {values[3 * k] / scale, values[3 * k + 1] / scale, values[3 * k + 2] / scale};
  return vectors;
}

md::RigidPairCorrection rigid_pair_correction(md::Context& context) {
  const md::System& system = context.system();
  if (system.topology.constraints.empty()) return {};
  const auto pme = context.plan().pme;
  return rigid_pair_correction(system, pme ? pme->splitting : 0,
                               context.capture(false)().positions);
}

/// The deck names the callbacks under `forces.python`, so a checkpoint can't go on without them.
mdsim::CustomForceKind callback_kind(const Callbacks& callbacks) {
  return {deck::record("python", "forces written in Python",
                       {deck::list_of(deck::text("terms", "their names"))}),
          [&callbacks](const deck::Value& /*keys*/) { return make_callback_force(callbacks); }};
}

/// Gives the callbacks the deck's units, and checks their atoms.
void complete_callbacks(const mdsim::Setup& setup, Callbacks& callbacks) {
  callbacks.length_scale = setup.deck.units.scale(Quantity::length);
  callbacks.energy_scale = setup.deck.units.scale(Quantity::energy);
  callbacks.force_scale = setup.deck.units.scale(Quantity::force);
  const auto count = std::ssize(setup.system.topology.atoms);
  for (const Callback& term : callbacks.terms) {
    for (const int atom : term.atoms) {
      if (atom >= 0 && atom < count) continue;
      throw InputError(fmt::format("the force '{}' names the index {}, and there are {} atoms",
                                   term.name, atom, count));
    }
  }
}

}  // namespace

struct MdEngine::Parts {
  Callbacks callbacks;
  mdsim::Features features = mdsim::standard_features();
  std::vector<double> masses;
  /// The built-in terms of the energy that the system has in all stages.
  std::vector<md::term::Index> terms;
};

MdEngine::MdEngine(const Request& request, std::vector<Callback> callbacks)
    : Engine(request), parts_(std::make_unique<Parts>(Parts{{std::move(callbacks), lender()}})) {
  std::vector<mdsim::CustomForceKind> kinds;
  if (!parts_->callbacks.terms.empty()) kinds.push_back(callback_kind(parts_->callbacks));
  const auto complete = [this](mdsim::Setup& setup, const Archive* /*resumed*/) {
    if (const deck::Value* exchange = setup.deck.root.find("exchange"))
      exchange->fail("a Simulation is one replica; give this deck to roil.run");
    complete_callbacks(setup, parts_->callbacks);
    for (const Atom& atom : setup.system.topology.atoms)
      parts_->masses.push_back(atom.mass * setup.deck.units.scale(Quantity::mass));
    parts_->terms = setup.energy_terms();
  };
  parts_->features.push_back({.complete = complete});
  parts_->features.push_back(mdsim::custom_forces_feature(kinds));
  load(mdsim::make_program(parts_->features, mdsim::Replicas::one), request);
  context_ = &dynamic_cast<mdsim::MolecularSolver&>(run().solver()).context();
}

MdEngine::~MdEngine() {
  try {
    const Turn turn(*this);
    // Memory that is lent is freed on another stream, so no work on it may be left.
    wait_for_borrowers();
    context_->stream().synchronize();
  } catch (const std::exception&) {
    // A device that has failed has no work to wait for.
  }
  unload();
}

void MdEngine::advance(std::int64_t steps) {
  run().begin();
  try {
    run().advance(steps);
  } catch (...) {
    const std::int64_t uncounted = context_->step() - run().clock().stage_steps;
    if (uncounted > 0) run().count_steps(uncounted);
    throw;
  }
}

void MdEngine::wait_for_borrowers() { lender()->wait_for_borrowers(context_->stream()); }

void MdEngine::finish_for_borrowers() {
  if (has_lent_state_) context_->stream().synchronize();
}

std::size_t MdEngine::atom_count() const { return parts_->masses.size(); }

Array MdEngine::masses() const { return Array::of(parts_->masses, {atom_count()}); }

Array MdEngine::positions() {
  return array_of(context_->capture(false)().positions, scale(Quantity::length));
}

Array MdEngine::velocities() {
  return array_of(context_->frame().velocities, scale(Quantity::velocity));
}

Array MdEngine::forces() {
  std::vector<Vec3d> forces = context_->forces();
  const std::vector<Vec3d> left_out = rigid_pair_correction(*context_).forces;
  for (std::size_t atom = 0; atom < left_out.size(); ++atom) forces[atom] += left_out[atom];
  return array_of(forces, scale(Quantity::force));
}

std::optional<Array> MdEngine::box() {
  const std::optional<Box> box = context_->box();
  if (!box) return std::nullopt;
  return array_of({box->a, box->b, box->c}, scale(Quantity::length));
}

void MdEngine::set_positions(std::span<const double> values) {
  context_->set_positions(vectors_of(values, scale(Quantity::length)));
}

void MdEngine::set_velocities(std::span<const double> values) {
  context_->set_velocities(vectors_of(values, scale(Quantity::velocity)));
}

void MdEngine::set_box(std::span<const double> values) {
  const std::vector<Vec3d> edges = vectors_of(values, scale(Quantity::length));
  const Box box{edges.at(0), edges.at(1), edges.at(2)};
  // A box that can't be reduced is left for the context to refuse.
  const bool is_triangular = box.a.y == 0 && box.a.z == 0 && box.b.z == 0 && box.least_height() > 0;
  context_->set_box(is_triangular ? box.reduced(context_->system().forces.periodic) : box);
}

std::map<std::string, double> MdEngine::energies() {
  // Unlike `energies`, this refuses values that are not finite.
  const md::Observables seen = context_->observe();
  std::map<std::string, double> terms = seen.custom_energy;
  for (const md::term::Index term : parts_->terms) terms[std::string(md::term::names[term])] += 0;
  for (int term = 0; term < md::term::count; ++term) {
    if (seen.energy[term] != 0) terms[std::string(md::term::names[term])] += seen.energy[term];
  }
  if (const double energy = rigid_pair_correction(*context_).energy; energy != 0)
    terms["coulomb"] += energy;
  if (seen.dispersion_correction != 0) terms["dispersion_correction"] = seen.dispersion_correction;
  for (auto& [name, energy] : terms) energy *= scale(Quantity::energy);
  return terms;
}

std::array<double, 6> MdEngine::virial_pressure() {
  const md::Observables seen = context_->observe();
  if (seen.volume == 0) throw InputError("a system in vacuum has no pressure");
  std::array<double, 6> pressure = seen.virial_pressure;
  for (int axis = 0; axis < 3; ++axis) pressure[axis] += seen.dispersion_correction / seen.volume;
  for (double& component : pressure) component *= scale(Quantity::pressure);
  return pressure;
}

std::vector<std::string> MdEngine::keys_for_minimization() {
  const auto rules_it_out = [](const deck::Condition& condition) {
    return condition.negated && condition.sibling == "minimize";
  };
  std::vector<std::string> names;
  const std::vector<deck::Value>& stages = run().deck()["stages"].children;
  if (stages.empty()) return names;
  for (const deck::Value& value : stages[run().clock().stage].children) {
    if (std::ranges::none_of(value.key->conditions, rules_it_out)) names.push_back(value.name);
  }
  return names;
}

std::map<std::string, double> MdEngine::parameters() { return context_->parameters(); }

void MdEngine::set_parameter(const std::string& name, double value) {
  context_->set_parameter(name, value);
}

std::array<Array, 3> MdEngine::view() {
  const md::StateView state = context_->view();
  has_lent_state_ = true;
  const auto vectors = [&](const double* data) {
    return Array::share(lender(), data, Array::Type::float64, 3, md::StateView::stride);
  };
  return {vectors(state.positions), vectors(state.velocities),
          Array::share(lender(), state.slot_of, Array::Type::int32)};
}

}  // namespace roil::bridge
