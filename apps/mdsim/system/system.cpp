#include "roil/mdsim/system/system.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include <fmt/core.h>

#include "roil/mdsim/features/system/engine_defaults.hpp"
#include "roil/mdsim/features/system/start_from.hpp"
#include "roil/mdsim/system/file_rules.hpp"
#include "roil/mdsim/system/idle_keys.hpp"
#include "roil/mdsim/system/positions.hpp"
#include "roil/mdsim/system/sources.hpp"
#include "roil/model/molecules/builders/replicate.hpp"
#include "roil/model/molecules/molecules.hpp"
#include "roil/model/molecules/prepare/constraints.hpp"
#include "roil/model/molecules/prepare/hydrogen_mass.hpp"
#include "roil/model/molecules/virtual_sites.hpp"

namespace roil::mdsim {
namespace {

using deck::Value;

double sum_over_atoms(const Topology& topology, double Atom::*property) {
  return std::accumulate(topology.atoms.begin(), topology.atoms.end(), 0.0,
                         [&](double sum, const Atom& atom) { return sum + atom.*property; });
}

const Value* find_given(const Value& record, std::string_view name) {
  const Value* value = record.find(name);
  return value && !value->is_default ? value : nullptr;
}

/// Whether forces end at a cutoff even where no axis is periodic.
bool is_truncated(const deck::Deck& deck, const System& system) {
  const Value& forces = deck["forces"];
  const Value* method = find_given(forces["electrostatics"], "method");
  if (method ? method->text == "reaction-field"
             : system.stated.method == StatedForces::Method::reaction_field) {
    return true;
  }
  const auto& stages = deck["stages"].children;
  return system.topology.manybody || !system.pairs.terms.empty() ||
         (find_given(forces, "cutoff") && !system.has_charges()) ||
         std::any_of(stages.begin(), stages.end(),
                     [](const Value& stage) { return stage.find("pair"); });
}

/// Decides which axes are periodic, and whether the engine gets a box.
void settle_box(const deck::Deck& deck, System& system) {
  std::optional<Box>& box = system.frame.box;
  const bool is_stated_vacuum = system.stated.method == StatedForces::Method::no_cutoff &&
                                !find_given(deck["forces"]["electrostatics"], "method");
  if (!box || is_stated_vacuum) system.periodic = {};
  if (const Value* periodic = deck["system"].find("periodic")) {
    for (int axis = 0; axis < 3; ++axis) system.periodic[axis] = periodic->item(axis).flag;
    if (!box && system.is_periodic()) periodic->fail("needs a box, and the coordinates have none");
  }
  if (system.is_periodic()) return;
  if (!is_truncated(deck, system)) box.reset();
  system.has_own_box = box.has_value();
}

void enclose(const deck::Deck& deck, System& system) {
  if (system.frame.box || !is_truncated(deck, system)) return;
  const Vec3d edges = extent_of_bulk(system.frame.positions) + Vec3d{1, 1, 1};
  system.frame.box = Box{{edges.x, 0, 0}, {0, edges.y, 0}, {0, 0, edges.z}};
}

void settle_positions(const deck::Deck& deck, System& system) {
  if (!system.topology.connections.empty()) {
    make_whole(system.topology, system.frame, system.periodic);
  }
  place_virtual_sites(system.topology, system.frame);
  if (system.format) refuse_fractional_coordinates(deck, system);
  require_sound_bonds(deck, system);
  refuse_far_arms(deck, system);
}

void tile(const Value& tiling, System& system) {
  const auto before = static_cast<int>(system.topology.atoms.size());
  const std::array<int, 3> copies = read_counts(tiling, before);
  tiling.blame([&] { replicate(system.topology, system.frame, copies, system.periodic); });
  for (PositionRestraint& restraint : system.restraints) {
    const std::vector<int> first = restraint.atoms;
    for (int offset = before; offset < std::ssize(system.topology.atoms); offset += before) {
      for (const int atom : first) restraint.atoms.push_back(atom + offset);
    }
  }
}

void add_groups(const Value& groups, System& system) {
  for (const Value& group : groups.children) {
    std::vector<int> atoms = read_selection(group["select"], system.topology);
    for (int axis = 0; axis < 3; ++axis) {
      const Value* range = group.find(std::string(1, "xyz"[axis]));
      if (!range) continue;
      std::erase_if(atoms, [&](int atom) {
        const double place = system.frame.positions[atom][axis];
        return place < range->item(0).number || place > range->item(1).number;
      });
    }
    if (atoms.empty()) group.fail("no atom lies in this range");
    if (!system.topology.groups.emplace(group.name, std::move(atoms)).second) {
      group.fail("the index file has a group of this name");
    }
  }
}

}  // namespace

double System::mass() const { return sum_over_atoms(topology, &Atom::mass); }
double System::charge() const { return sum_over_atoms(topology, &Atom::charge); }

double System::weighed_mass() const {
  if (format != FileFormat::openmm) return mass();
  double sum = 0;
  for (const Atom& atom : topology.atoms) sum += atom.is_fixed ? 0 : atom.mass;
  return sum;
}

bool System::has_charges() const {
  return std::any_of(topology.atoms.begin(), topology.atoms.end(),
                     [](const Atom& atom) { return atom.charge != 0; });
}

bool System::has_lennard_jones_table() const {
  return std::any_of(topology.lennard_jones.begin(), topology.lennard_jones.end(),
                     [](LennardJones pair) { return pair.c6 != 0 || pair.c12 != 0; });
}

bool System::has_force_field() const {
  return format && format != FileFormat::lammps && format != FileFormat::xyz;
}

double System::longest_cutoff() const {
  double longest = std::numeric_limits<double>::infinity();
  if (topology.connections.empty() && topology.exclusions.empty() && !has_charges()) return longest;
  for (int axis = 0; axis < 3; ++axis) {
    if (!periodic[axis]) continue;
    longest = std::min(longest, Vec3d{frame.box->a.x, frame.box->b.y, frame.box->c.z}[axis] / 2);
  }
  return longest;
}

const Value& source_of_positions(const deck::Deck& deck) {
  if (const Value* start = deck.root.find("start_from")) return *start;
  const Value& keys = deck["system"];
  for (const char* name : {"coordinates", "lattice", "chains"}) {
    if (const Value* source = keys.find(name)) return *source;
  }
  return keys["topology"];
}

System read_system(deck::Deck& deck, bool keeps_first_reading) {
  refuse_idle_keys(deck);
  if (!keeps_first_reading) take_engine_defaults(deck);
  const Value& keys = deck["system"];
  System system = keys.find("lattice")  ? build_lattice(deck)
                  : keys.find("chains") ? build_chains(deck)
                                        : read_files(deck, keeps_first_reading);
  if (keeps_first_reading) {
    system.topology.residue_numbers.clear();
    system.topology.residue_insertions.clear();
    system.stated.couplings.clear();
    system.stated.direct_arms.clear();
  } else {
    require_default_parameters(deck, system);
    take_force_field_defaults(deck, system);
    apply_permittivity(deck, system);
    require_stated_box(deck, system);
  }
  settle_box(deck, system);
  keep_long_bonds_direct(system);
  // A checkpoint may hold one copy of the system, or all of them.
  const std::optional<Frame> earlier = read_earlier_frame(deck);
  const bool is_one_copy = earlier && earlier->positions.size() == system.topology.atoms.size();
  if (is_one_copy) adopt(deck, *earlier, system);
  settle_positions(deck, system);
  tile(keys["replicate"], system);
  if (earlier && !is_one_copy) {
    adopt(deck, *earlier, system);
    settle_positions(deck, system);
  }
  enclose(deck, system);
  if (const Value* groups = keys.find("groups")) add_groups(*groups, system);
  withdraw_idle_defaults(deck, system);
  return system;
}

void prepare_for_dynamics(const deck::Deck& deck, System& system) {
  const Value& keys = deck["system"];
  Topology& topology = system.topology;
  require_stated_couplings(deck, system);
  if (const Value* mass = keys.find("hydrogen_mass")) {
    mass->blame([&] { repartition_hydrogen_mass(topology, mass->number); });
  }
  if (const Value* choice = keys.find("constraints")) {
    const auto which = choice->pick<Constraints>({{"none", Constraints::none},
                                                  {"water", Constraints::water},
                                                  {"h-bonds", Constraints::h_bonds},
                                                  {"from-file", Constraints::stated}});
    choice->blame([&] { constrain(topology, which); });
    if (system.format == FileFormat::openmm && which != Constraints::stated) {
      system.notes.push_back(
          fmt::format("{}: {} overrides the file's own", choice->path, choice->text));
    }
  } else if (!topology.fixed_distances.empty()) {
    keys["topology"].blame([&] { constrain(topology, Constraints::stated); });
  }
}

}  // namespace roil::mdsim
