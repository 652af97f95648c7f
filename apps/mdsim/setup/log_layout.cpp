#include "roil/mdsim/setup/log_layout.hpp"

#include <algorithm>
#include <numbers>
#include <numeric>
#include <set>

#include "roil/model/molecules/bonded/queries.hpp"

namespace roil::mdsim {

std::vector<md::term::Index> terms_of(const Setup& setup) {
  using namespace md::term;
  const System& system = setup.system;
  const Topology& topology = system.topology;
  // Biomolecular force fields all get the same columns, whatever is constrained or absent.
  const bool usual = system.has_force_field();
  const bool has_pairs = std::any_of(setup.stages.begin(), setup.stages.end(),
                                     [](const md::Stage& stage) { return !stage.pairs.empty(); });
  std::array<bool, count> has{};
  for (int term = 0; term < count; ++term)
    has[term] = has_energy_term(topology.bonded, names[term]);
  if (usual) has[bond] = has[angle] = has[torsion] = true;
  has[lj14] = has[coulomb14] = usual || !topology.scaled_pairs.empty();
  has[lj] = !topology.manybody || !system.pairs.terms.empty() || has_pairs;
  has[coulomb] = usual || system.has_charges();
  has[manybody] = topology.manybody.has_value();
  std::vector<Index> terms;
  for (int term = 0; term < count; ++term) {
    if (has[term]) terms.push_back(static_cast<Index>(term));
  }
  return terms;
}

LogLayout::LogLayout(const Setup& setup)
    : setup_(setup), mass_(setup.system.weighed_mass()), terms_(terms_of(setup)) {
  terms_.push_back(md::term::restraint);
  has_strain_ = std::ranges::any_of(setup.deck["stages"].children, [](const deck::Value& stage) {
    return stage.find("strain") != nullptr;
  });
  add_restraints();
}

void LogLayout::add_restraints() {
  std::set<std::string> taken{"step", "time", "stage", "strain"};
  for (const Column& column : columns()) taken.insert(column.name);
  std::map<std::string, std::size_t> indices;
  const std::vector<deck::Value>& stages = setup_.deck["stages"].children;
  for (int stage = 0; stage < std::ssize(stages); ++stage) {
    const deck::Value* list = stages[stage].find("collective_restraints");
    for (int place = 0; list && place < std::ssize(list->children); ++place) {
      const deck::Value &keys = list->children[place], &name = keys["name"];
      if (taken.contains(name.text)) name.fail("the log has a column of this name already");
      const bool is_angle = keys["type"].text == "dihedral";
      const auto [index, is_new] = indices.try_emplace(name.text, restraints_.size());
      if (is_new) restraints_.push_back({name.text, is_angle, {}});
      Restraint& restraint = restraints_[index->second];
      if (restraint.is_angle != is_angle) name.fail("names both a distance and an angle");
      if (!restraint.places.emplace(stage, place).second)
        name.fail("the stage has a restraint of this name already");
    }
  }
}

std::vector<LogLayout::Cell> LogLayout::cells(const Sample& sample) const {
  const md::Observables& seen = sample.seen;
  const UnitSystem& units = setup_.deck.units;
  std::vector<Cell> row;
  const auto add = [&](std::string_view name, Quantity quantity, double value) {
    row.push_back(
        {{std::string(name), std::string(units.unit(quantity))}, value * units.scale(quantity)});
  };
  const bool is_periodic = setup_.system.is_periodic();
  const double potential =
      std::accumulate(seen.energy.begin(), seen.energy.end(), seen.dispersion_correction);
  add("temperature", Quantity::temperature, seen.temperature);
  add("potential_energy", Quantity::energy, potential);
  add("kinetic_energy", Quantity::energy, seen.kinetic_energy);
  add("total_energy", Quantity::energy, potential + seen.kinetic_energy);
  if (is_periodic) {
    add("pressure", Quantity::pressure, seen.pressure);
    add("volume", Quantity::volume, seen.volume);
    add("density", Quantity::density, mass_ / seen.volume);
  }
  for (const md::term::Index term : terms_) {
    add(md::term::names[term], Quantity::energy, seen.energy[term]);
  }
  if (is_periodic && (setup_.system.has_force_field() || setup_.forces.dispersion_correction)) {
    add("dispersion_correction", Quantity::energy, seen.dispersion_correction);
  }
  add("max_force", Quantity::force, seen.max_force);
  if (is_periodic) {
    constexpr std::array stresses = {"stress_xx", "stress_yy", "stress_zz",
                                     "stress_xy", "stress_xz", "stress_yz"};
    for (int i = 0; i < 6; ++i) add(stresses[i], Quantity::pressure, -seen.pressure_tensor[i]);
    constexpr std::array edges = {"box_x", "box_y", "box_z"};
    for (int axis = 0; axis < 3; ++axis) add(edges[axis], Quantity::length, sample.edges[axis]);
  }
  if (has_strain_) add("strain", Quantity::number, sample.strain);
  for (const auto& [name, is_angle, places] : restraints_) {
    const auto place = places.find(sample.stage);
    const double value = place == places.end() ? 0 : seen.restraint_values.at(place->second);
    if (is_angle) {
      row.push_back({{name, "deg"}, value * 180 / std::numbers::pi});
    } else {
      add(name, Quantity::length, value);
    }
  }
  return row;
}

std::vector<Column> LogLayout::columns() const {
  std::vector<Column> columns;
  for (const Cell& cell : cells({.seen = {.volume = 1}, .stage = -1})) {
    columns.push_back(cell.column);
  }
  return columns;
}

std::vector<double> LogLayout::row(const Sample& sample) const {
  std::vector<double> values;
  for (const Cell& cell : cells(sample)) values.push_back(cell.value);
  return values;
}

}  // namespace roil::mdsim
