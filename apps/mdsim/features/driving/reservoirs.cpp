// `thermostats` and `heat`: reservoirs that exchange heat with a group of atoms or with a region.

#include <algorithm>
#include <cmath>
#include <iterator>
#include <span>

#include <fmt/core.h>

#include "roil/mdsim/features/driving/named_entries.hpp"
#include "roil/mdsim/features/features.hpp"
#include "roil/mdsim/features/stages/thermostat.hpp"
#include "roil/mdsim/setup/values.hpp"
#include "roil/model/molecules/constraints/networks.hpp"
#include "roil/model/molecules/describe.hpp"

namespace roil::mdsim {
namespace {

using namespace deck;

constexpr std::array region_axes = {"x", "y", "z"};

std::vector<std::string_view> reservoir_lists() { return {"thermostats", "heat"}; }

/// `name`, `select` and `region`, followed by `others`.
std::vector<Key> with_reservoir_keys(std::vector<Key> others) {
  std::vector<Key> ranges;
  ranges.reserve(region_axes.size());
  for (const char* axis : region_axes) {
    ranges.push_back(
        list_of(quantity(axis, Quantity::length, "the range to lie in")).of_length(2).optional());
  }
  others.insert(
      others.begin(),
      {text("name", "the start of its columns in the log")
           .about("`NAME.temperature` is that of its atoms, and `NAME.energy` what it has "
                  "put in since the stage began."),
       selection_key("the atoms to act on"),
       record("region", "act only on those that are in it at the time", ranges)
           .about("It repeats with the box.")
           .optional()});
  return others;
}

std::vector<Key> reservoir_stage_keys() {
  const Key thermostats =
      list_of(record("thermostats", "thermostats for groups of atoms or for regions",
                     with_reservoir_keys(thermostat_keys(true))));
  const Key power = quantity("power", "kJ/mol/ps", "the energy to put in per time")
                        .about("A sink's is negative.");
  const Key heat =
      list_of(record("heat", "sources and sinks of a set power", with_reservoir_keys({power})));
  return {for_dynamics(thermostats.or_empty()), for_dynamics(heat.or_empty())};
}

/// The atoms that decide what a reservoir holds: those that respond to forces, and of atoms that
/// share a constraint only the first.
std::vector<bool> find_leading_atoms(const Topology& topology, const md::Stage& stage) {
  std::vector<bool> leads(topology.atoms.size(), true);
  for (const int atom : stage.frozen) leads[atom] = false;
  for (const md::MovingGroup& group : std::get<md::Dynamics>(stage.method).moving) {
    for (const int atom : group.atoms) leads[atom] = false;
  }
  for (const VirtualSite& site : topology.virtual_sites) leads[site.atom] = false;
  for_each_constrained_set(topology, [&](std::span<const int> atoms) {
    for (const int atom : atoms.subspan(1)) leads[atom] = false;
  });
  return leads;
}

md::Reservoir read_reservoir(const Value& keys, const Setup& setup, const md::Dynamics& dynamics,
                             const std::vector<bool>& leads) {
  md::Reservoir reservoir{read_selection(keys["select"], setup.system.topology)};
  keys["select"].blame([&] { require_whole_networks(setup.system.topology, reservoir.atoms); });
  std::erase_if(reservoir.atoms, [&](int atom) { return !leads[atom]; });
  if (reservoir.atoms.empty()) {
    keys["select"].fail(
        "selects only atoms that are frozen, moving, virtual, or constrained to others that it "
        "leaves out");
  }
  const Value* region = keys.find("region");
  for (int axis = 0; region && axis < 3; ++axis) {
    const Value* range = region->find(region_axes[axis]);
    if (!range) continue;
    if (range->item(0).number >= range->item(1).number) range->fail("must rise");
    reservoir.region[axis] = std::array{range->item(0).number, range->item(1).number};
  }
  if (const Value* power = keys.find("power")) {
    reservoir.power = power->number;
    return reservoir;
  }
  reservoir.thermostat = read_thermostat_keys(keys, setup, dynamics.timestep);
  return reservoir;
}

/// Whether two regions share a part. Their images count where the box keeps the input's lengths.
bool regions_overlap(const md::Reservoir& one, const md::Reservoir& other, const Setup& setup) {
  const bool keeps_box =
      std::ranges::none_of(setup.deck["stages"].children, [](const Value& stage) {
        const Value* minimize = stage.find("minimize");
        return stage.find("barostat") || stage.find("strain") || stage.find("deform") ||
               (minimize && minimize->find("box"));
      });
  const Box box = setup.system.frame.box.value_or(Box{});
  for (int axis = 0; axis < 3; ++axis) {
    if (!one.region[axis] || !other.region[axis]) continue;
    const std::array<double, 2> a = *one.region[axis], b = *other.region[axis];
    double apart = (a[0] + a[1] - b[0] - b[1]) / 2;
    if (keeps_box && setup.system.periodic[axis])
      apart = std::remainder(apart, Vec3d{box.a.x, box.b.y, box.c.z}[axis]);
    // Ranges that only touch may overlap by rounding.
    if (std::abs(apart) >= (1 - 1e-6) * (a[1] - a[0] + b[1] - b[0]) / 2) return false;
  }
  return true;
}

void refuse_shared_atoms(const Value& keys, const md::Reservoir& reservoir, const Value& other_keys,
                         const md::Reservoir& other, const Setup& setup) {
  if (!regions_overlap(reservoir, other, setup)) return;
  std::vector<int> shared;
  std::ranges::set_intersection(reservoir.atoms, other.atoms, std::back_inserter(shared));
  if (shared.empty()) return;
  keys.fail(fmt::format(
      "could act on the same atoms as '{}', such as {}; give them selections or regions that don't "
      "overlap",
      other_keys["name"].text, describe_atom(setup.system.topology, shared.front())));
}

void read_reservoirs(const Value& stage, const Setup& setup, md::Stage& settings) {
  const std::vector<const Value*> entries = entries_of(stage, reservoir_lists());
  if (entries.empty()) return;
  auto& dynamics = std::get<md::Dynamics>(settings.method);
  if (dynamics.thermostat && stage.find("thermostats"))
    stage["thermostats"].fail("give either this or 'thermostat', not both");
  if (dynamics.thermostat && dynamics.thermostat->type == "brownian")
    stage["heat"].fail("has no effect under Brownian dynamics, which forgets the velocities");
  if (entries.size() > md::Reservoir::max_count) {
    entries[md::Reservoir::max_count]->fail(
        fmt::format("a stage has at most {} entries in 'thermostats' and 'heat' together",
                    md::Reservoir::max_count));
  }
  const std::vector<bool> leads = find_leading_atoms(setup.system.topology, settings);
  for (const Value* keys : entries) {
    md::Reservoir reservoir = read_reservoir(*keys, setup, dynamics, leads);
    for (std::size_t k = 0; k < dynamics.reservoirs.size(); ++k)
      refuse_shared_atoms(*keys, reservoir, *entries[k], dynamics.reservoirs[k], setup);
    dynamics.reservoirs.push_back(std::move(reservoir));
  }
}

void use_seed_for_reservoirs(Setup& setup, const Archive* /*resumed*/) {
  for (std::size_t index = 0; index < setup.stages.size(); ++index) {
    const auto* dynamics = std::get_if<md::Dynamics>(&setup.stages[index].method);
    if (!dynamics) continue;
    for (const md::Reservoir& reservoir : dynamics->reservoirs) {
      if (reservoir.thermostat && thermostat_uses_seed(*reservoir.thermostat, setup, index))
        setup.uses_seed = true;
    }
  }
}

void add_reservoir_columns(const Setup& setup, std::vector<LogColumn>& columns) {
  const auto read = [](double md::ReservoirValues::*member) {
    return [member](const md::Observables& seen, int index) {
      return seen.reservoirs.at(index).*member;
    };
  };
  add_entry_columns(
      setup, reservoir_lists(),
      {{"temperature", Quantity::temperature, read(&md::ReservoirValues::temperature)},
       {"energy", Quantity::energy, read(&md::ReservoirValues::energy)}},
      columns);
}

/// Such as "the atoms 'all' at z from 0 nm to 1 nm".
std::string describe_reservoir_atoms(const Node& keys) {
  std::string text = fmt::format("the atoms '{}'", keys["select"] ? keys["select"].text : "all");
  for (const Node& range : keys["region"].children)
    text += fmt::format(" at {} from {}", range.name, joined_text(range, " to "));
  return text;
}

void describe_reservoirs(const Node& stage, driver::Methods& methods, std::string& sentence) {
  for (const Node& keys : stage["thermostats"].children) {
    sentence += fmt::format(", with {} at {}", describe_reservoir_atoms(keys),
                            describe_thermostat_keys(keys, methods));
  }
  for (const Node& keys : stage["heat"].children) {
    sentence += fmt::format(
        ", with a power of {} into {} by enhanced heat exchange {}", keys["power"].text,
        describe_reservoir_atoms(keys),
        methods.cite(
            "P. Wirnsberger, D. Frenkel and C. Dellago, J. Chem. Phys. 143, 124104 (2015)"));
  }
}

}  // namespace

Feature reservoirs_feature() {
  return {.keys = {.stage = reservoir_stage_keys()},
          .read_stage = read_reservoirs,
          .complete = use_seed_for_reservoirs,
          .add_columns = add_reservoir_columns,
          .describe_stage = describe_reservoirs};
}

}  // namespace roil::mdsim
