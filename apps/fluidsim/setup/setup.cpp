#include "roil/fluidsim/setup/setup.hpp"

#include <algorithm>
#include <cctype>

#include <fmt/core.h>

#include "roil/driver/archive_scalars.hpp"
#include "roil/driver/deck/common_keys.hpp"
#include "roil/driver/time/clock.hpp"
#include "roil/fluidsim/setup/expressions.hpp"
#include "roil/fluidsim/setup/step_limits.hpp"

namespace roil::fluidsim {
namespace {

Setup::Reference read_reference(const deck::Value& keys, const Domain& domain) {
  const Vec3<int> cells = domain.grid.cells;
  const int shortest = std::min({cells.x, cells.y, domain.grid.flat ? cells.x : cells.z});
  Setup::Reference reference{
      .velocity = keys["velocity"].number, .length = shortest * domain.spacing, .drag = {1, 0, 0}};
  reference.lift[domain.dimensions() - 1] = 1;
  if (const deck::Value* length = keys.find("length")) reference.length = length->number;
  if (const deck::Value* drag = keys.find("drag_direction")) {
    reference.drag = domain.direction(*drag);
  }
  if (const deck::Value* lift = keys.find("lift_direction")) {
    reference.lift = domain.direction(*lift);
  }
  return reference;
}

void refuse_spectral_keys(const deck::Deck& deck) {
  const auto refuse = [](const deck::Value* record, const char* name) {
    if (const deck::Value* key = record ? record->find(name) : nullptr)
      key->fail("needs 'solver.type: spectral'");
  };
  refuse(&deck.root, "forcing");
  refuse(&deck["fluid"], "rotation");
  refuse(&deck["output"], "spectra");
  refuse(deck.root.find("initial"), "spectrum");
  refuse(deck.root.find("temperature"), "gradient");
  if (const deck::Value* scalars = deck.root.find("scalars")) {
    for (const deck::Value& scalar : scalars->children) refuse(&scalar, "gradient");
  }
}

void read_lattice_stages(Setup& setup) {
  for (const deck::Value& stage : driver::stages_of(setup.deck)) {
    setup.plans.push_back(driver::timed_plan(stage, setup.timestep));
    setup.plans.back().derives_timestep = setup.pace().name != "timestep";
    if (stage.find("timestep") && stage.find("steps") && !setup.is_resumed) {
      stage["timestep"].fail(
          "the lattice keeps one time step, so these steps would take another time; move this "
          "key to 'solver.timestep'");
    }
    for (const char* name : {"cfl", "timestep"}) {
      if (!stage.find(name)) continue;
      setup.warnings.push_back(stage[name].located(
          fmt::format("has no effect: the lattice keeps one time step, which follows from '{}'",
                      setup.pace().path)));
    }
  }
}

void read_lattice(Setup& setup) {
  const deck::Deck& deck = setup.deck;
  refuse_spectral_keys(deck);
  const deck::Value &solver = deck["solver"], *reference = deck.root.find("reference");
  if (!reference)
    deck.root.fail(
        "needs a 'reference' with a typical 'velocity', which sets the lattice's time step");
  if (deck["fluid"]["viscosity"].number == 0)
    deck["fluid"]["viscosity"].fail("must be positive on a lattice");
  setup.reference = read_reference(*reference, setup.domain);
  setup.timestep = setup.nominal_timestep();
  setup.flow.collision = lbm::find_collision(solver["collision"].text);
  if (const deck::Value* constant = solver["subgrid"].find("constant"))
    setup.flow.smagorinsky_constant = constant->number;
}

void read_fluid(Setup& setup) {
  const deck::Value& keys = setup.deck["fluid"];
  lbm::Settings& flow = setup.flow;
  flow.acceleration = {};
  flow.viscosity = keys["viscosity"].number / setup.viscosity_unit();
  if (const deck::Value* acceleration = keys.find("acceleration")) {
    flow.acceleration = setup.domain.vector(*acceleration) / setup.acceleration_unit();
  }
}

void read_start(Setup& setup) {
  lbm::Settings& flow = setup.flow;
  const deck::Value* initial = setup.deck.root.find("initial");
  if (const deck::Value* velocity = initial ? initial->find("velocity") : nullptr) {
    flow.initial_velocity = read_motion(setup, *velocity, setup.domain.spread()).velocity;
  }
  if (const deck::Value* ramp = setup.deck["solver"].find("smooth_start")) {
    flow.ramp_steps = ramp->number / setup.timestep;
    return;
  }
  if (setup.deck.root.find("start_from")) return;
  // Two periods of the lowest tone between an inlet and an outlet, which then isn't excited.
  for (int face = 0; face < 6; ++face) {
    if (flow.faces[face].type != lbm::Face::Type::inlet) continue;
    flow.ramp_steps = std::max(flow.ramp_steps, 8 * flow.grid.cells[face / 2] / sound_speed);
  }
}

/// A point next to a wall keeps a weight for each of a hundred cells.
void limit_samples(const deck::Deck& deck) {
  constexpr std::int64_t most_points = 2'000'000;
  const deck::Value* samples = deck["output"].find("samples");
  if (!samples) return;
  std::int64_t total = 0;
  for (const deck::Value& keys : samples->children) {
    const deck::Value* line = keys.find("line");
    total += line ? (*line)["count"].integer : std::ssize(keys["points"].children);
    if (total <= most_points) continue;
    keys.fail(fmt::format(
        "makes {} points in all, and the limit is {} million; lower the counts, or write a view",
        total, most_points / 1'000'000));
  }
}

/// All that is in units of the time step, but for the tracers and an earlier run's flow.
void read_conditions(Setup& setup) {
  setup.top_speed = 0;
  setup.drives.clear();
  read_fluid(setup);
  read_faces(setup);
  read_body_motions(setup);
  read_start(setup);
  read_scalars(setup);
  if (!setup.spectral) take_out_weight(setup);
}

void set_up_lattice(Setup& setup, const driver::Options& options) {
  read_lattice(setup);
  if (const Archive* saved = options.resumed) {
    setup.is_legacy = !saved->contains(saved_timestep);
    if (!setup.is_legacy) setup.timestep = driver::read_real(*saved, saved_timestep);
  }
  setup.flow.conserves_mass = !setup.is_legacy;
  read_bodies(setup);
  read_conditions(setup);
  if (!setup.is_resumed && setup.has_default_step() && shorten_timestep(setup))
    read_conditions(setup);
  if (!setup.is_legacy) setup.flow.reference_speed = setup.reference_speed();
  read_lattice_stages(setup);
}

}  // namespace

Setup::Setup(const deck::Deck& deck, const driver::Options& options)
    : deck(deck),
      domain(deck),
      storage(options.precision == "half"     ? lbm::Storage::half
              : options.precision == "double" ? lbm::Storage::double_
                                              : lbm::Storage::single),
      ranks(options.simulation_ranks),
      density(deck["fluid"]["density"].number),
      is_resumed(options.resumed != nullptr) {
  limit_samples(deck);
  limit_tracers(deck);
  flow.grid = domain.grid;
  for (const deck::Value& stage : deck["stages"].children)
    flow.tracks_change |= stage.find("until_steady") != nullptr;
  if (is_spectral(deck)) {
    read_spectral(*this, options);
    read_conditions(*this);
    read_spectral_forces(*this);
  } else {
    set_up_lattice(*this, options);
  }
  read_earlier_flow(*this);
  read_tracers(*this);
}

double Setup::run_length() const {
  double length = 0;
  for (const deck::Value& stage : deck["stages"].children) {
    if (const deck::Value* duration = stage.find("duration")) {
      length += duration->number / timestep;
      continue;
    }
    const deck::Value* fixed = stage.find("timestep");
    const double step = !is_spectral(deck) ? 1 : fixed ? fixed->number : 0;
    length += static_cast<double>(stage["steps"].integer) * step;
  }
  return length;
}

const deck::Value& Setup::pace() const {
  for (const char* name : {"timestep", "relaxation_time", "mach"}) {
    if (const deck::Value* given = deck["solver"].find(name)) return *given;
  }
  return deck["solver"];
}

double Setup::nominal_timestep() const {
  const deck::Value& key = pace();
  const double spacing = domain.spacing;
  if (key.name == "timestep") return key.number;
  if (key.name != "relaxation_time") {
    const double mach = has_default_step() ? default_mach : key.number;
    return mach * sound_speed * spacing / reference.velocity;
  }
  if (key.number <= 0.5) key.fail("must be above 0.5, or no flow can be stable");
  return (key.number - 0.5) / 3 * spacing * spacing / deck["fluid"]["viscosity"].number;
}

std::int64_t Setup::steps_in(const deck::Value& interval) const {
  if (interval.interval_type == deck::IntervalType::steps) return interval.integer;
  return std::max<std::int64_t>(1, driver::nearest_steps(interval.number, timestep));
}

void check_name(const deck::Value& value, const std::string& name) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) || c == '_' || c == '-' || c == '+' || c == ' ' || c == '.' || c > 127;
  };
  if (name.empty() || name[0] == '.' || !std::all_of(name.begin(), name.end(), is_plain)) {
    value.fail(fmt::format("'{}' can't be a name; use letters, digits, '_' and '-'", name));
  }
}

}  // namespace roil::fluidsim
