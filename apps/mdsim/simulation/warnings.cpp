#include "roil/mdsim/simulation/warnings.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include <fmt/core.h>

#include "roil/mdsim/simulation/clashes.hpp"
#include "roil/mdsim/system/settings.hpp"
#include "roil/model/molecules/bonded/queries.hpp"
#include "roil/model/molecules/describe.hpp"
#include "roil/model/molecules/elements.hpp"
#include "roil/model/molecules/water.hpp"

namespace roil::mdsim {
namespace {

using deck::Value;

/// The longest time step that a system is known to bear, and what sets it.
struct StepLimit {
  double timestep = std::numeric_limits<double>::infinity();
  std::string cause;
};

/// Verlet's method needs five steps to a period.
StepLimit fastest_bond(const Topology& topology) {
  StepLimit limit;
  const HarmonicBond* fastest = nullptr;
  const std::vector<HarmonicBond> bonds = harmonic_bonds(topology.bonded);
  for (const HarmonicBond& bond : bonds) {
    const double mobility =
        1 / topology.atoms[bond.atoms[0]].mass + 1 / topology.atoms[bond.atoms[1]].mass;
    const double timestep = 2 * std::numbers::pi / std::sqrt(bond.k * mobility) / 5;
    if (!(timestep < limit.timestep)) continue;
    limit.timestep = timestep;
    fastest = &bond;
  }
  if (!fastest) return limit;
  const auto is_hydrogen = [&](int atom) {
    return topology.atoms[atom].element == element::hydrogen;
  };
  const auto [i, j] = fastest->atoms;
  limit.cause = fmt::format(
      "the bond from {} to {}{}", describe_atom(topology, i), describe_atom(topology, j),
      is_hydrogen(i) || is_hydrogen(j) ? ", which 'constraints: h-bonds' would hold fixed" : "");
  return limit;
}

/// Constraints leave hydrogens their swinging. These limits, in ps, are common practice.
StepLimit swinging_hydrogens(const Topology& topology) {
  const std::vector<bool> in_water = water_atoms(topology);
  StepLimit limit;
  for (std::size_t i = 0; i < topology.atoms.size(); ++i) {
    const Atom& atom = topology.atoms[i];
    if (atom.element != element::hydrogen) continue;
    if (!in_water[i] && atom.mass < 1.5) {
      return {0.0025, "light hydrogens, which 'hydrogen_mass: 3.024 amu' would slow down"};
    }
    limit = {0.005, "the swinging of hydrogens"};
  }
  return limit;
}

class Inspector {
 public:
  explicit Inspector(const Setup& setup)
      : setup_(setup), deck_(setup.deck), system_(setup.system), topology_(system_.topology) {}

  std::vector<std::string> inspect() {
    idle_force_keys();
    short_cutoff();
    net_charge();
    geometry();
    if (!setup_.stages.empty()) {
      timesteps();
      starts_from_rest();
      shrinking_box();
      idle_restraints();
    }
    return std::move(warnings_);
  }

 private:
  void warn(const Value& about, std::string_view message) {
    warnings_.push_back(about.located(message));
  }

  void idle_force_keys() {
    for (const Value& key : deck_["forces"].children) {
      const bool is_bonded =
          key.name == "bond" || key.name == "bending" || key.name == "special_bonds";
      if (key.is_default || is_bonded || key.name == "mixing" || key.name == "pair") continue;
      if (key.name == "electrostatics" && key.find("permittivity")) continue;
      if (!system_.frame.box) {
        warn(key, "has no effect: the system has no box, so all pairs interact in full");
      } else if (key.name == "electrostatics" && !system_.has_charges()) {
        warn(key, "has no effect: the system has no charges");
      } else if (key.name == "cutoff" && longest_cutoff(setup_.forces) == 0) {
        warn(key, "has no effect: a many-body potential has its own");
      }
    }
  }

  void short_cutoff() {
    const md::ForceSettings& forces = setup_.forces;
    if (!system_.frame.box) return;
    const Value& key = cutoff_key(deck_, forces);
    if (system_.has_force_field() && forces.cutoff < 0.7) {
      warn(key, fmt::format("{} is short; force fields expect 0.8 to 1.2 nm", key.text));
    }
    if (adds_tail_to_repulsion(system_, forces)) {
      warn(key,
           "leaves only repulsion, but the attractive tail is added to energy and pressure; "
           "'dispersion_correction: false' leaves it out");
    }
  }

  void net_charge() {
    const double charge = system_.charge();
    if (!setup_.plan.pme || std::abs(charge) < 0.05) return;
    warn(system_.format ? deck_["system"]["topology"] : deck_["system"]["types"],
         fmt::format("the net charge is {:+.2f} e, so a uniform background neutralises the box; "
                     "counter-ions avoid its artefacts",
                     charge));
  }

  void geometry() {
    const Value& source = source_of_positions(deck_);
    const Value* first = setup_.stages.empty() ? nullptr : &deck_["stages"].children[0];
    std::string advice;
    if (first && !first->find("minimize")) {
      advice = source.name == "chains" ? "; start with a stage that has a 'soft' pair potential"
                                       : "; start with a 'minimize' stage";
    }
    if (setup_.long_bonds.count > 0) warn(source, setup_.long_bonds.description + advice);
    if (first && (first->find("pair") || first->find("pair_scale") || first->find("max_move")))
      return;

    const Contacts clashes = find_clashes(system_, deck_.units);
    if (!clashes.closest) return;
    warn(source,
         fmt::format("pairs of atoms that clash: {}, down to {} between {} and {}{}", clashes.count,
                     deck_.units.show(clashes.closest->distance, Quantity::length, 3),
                     describe_atom(topology_, clashes.closest->atoms[0]),
                     describe_atom(topology_, clashes.closest->atoms[1]), advice));
  }

  StepLimit step_limit() const {
    const StepLimit collision{0.015 * system_.pairs.least_time, "Lennard-Jones collisions"};
    return std::min({collision, fastest_bond(topology_), swinging_hydrogens(topology_)},
                    [](const StepLimit& a, const StepLimit& b) { return a.timestep < b.timestep; });
  }

  void timesteps() {
    const StepLimit limit = step_limit();
    for (const Value& stage : deck_["stages"].children) {
      const Value* timestep = stage.find("timestep");
      if (!timestep || timestep->number <= limit.timestep) continue;
      warn(*timestep,
           fmt::format("{} is too long; the limit is about {}, from {}", timestep->text,
                       deck_.units.show(limit.timestep, Quantity::time, 2), limit.cause));
    }
  }

  void starts_from_rest() {
    const std::vector<Vec3d>& velocities = system_.frame.velocities;
    bool moves =
        std::any_of(velocities.begin(), velocities.end(), [](Vec3d v) { return v != Vec3d{}; });
    for (const Value& stage : deck_["stages"].children) {
      const bool is_dynamics = !stage.find("minimize");
      if (is_dynamics && !moves && !stage.find("velocities") && !stage.find("thermostat")) {
        warn(stage, "starts with the atoms at rest; 'velocities' gives them a temperature");
      }
      moves = is_dynamics;
    }
  }

  void shrinking_box() {
    const auto& stages = deck_["stages"].children;
    const auto has_barostat = [](const Value& stage) { return stage.find("barostat") != nullptr; };
    if (std::none_of(stages.begin(), stages.end(), has_barostat)) return;
    const double room = 1 - longest_cutoff(setup_.forces) / system_.longest_cutoff();
    if (room > 0.05) return;
    warn(cutoff_key(deck_, setup_.forces),
         fmt::format("the run will fail if the barostat shrinks the box's edges by {:.1f}%",
                     100 * room));
  }

  void idle_restraints() {
    const auto has_key = [](const Value& stage) { return stage.find("topology_restraints"); };
    if (system_.restraints.empty() || std::ranges::any_of(deck_["stages"].children, has_key))
      return;
    warn(deck_["system"]["topology"],
         "its position restraints act in no stage; 'topology_restraints: 1' turns them on in one");
  }

  const Setup& setup_;
  const deck::Deck& deck_;
  const System& system_;
  const Topology& topology_;
  std::vector<std::string> warnings_;
};

}  // namespace

std::vector<std::string> find_warnings(const Setup& setup) { return Inspector(setup).inspect(); }

}  // namespace roil::mdsim
