#include "roil/fluidsim/detail/setup.hpp"

#include <algorithm>
#include <cctype>

#include <fmt/core.h>

#include "roil/driver/detail/clock.hpp"
#include "roil/driver/detail/common_keys.hpp"
#include "roil/fluidsim/detail/formulas.hpp"

namespace roil::fluidsim {
namespace {

double derive_timestep(const Setup& setup) {
  const deck::Value& pace = setup.pace();
  const double spacing = setup.domain.spacing;
  if (pace.name == "timestep") return pace.number;
  if (pace.name == "mach") return pace.number * sound_speed * spacing / setup.reference.velocity;
  if (pace.number <= 0.5) pace.fail("must be above 0.5, or no flow can be stable");
  return (pace.number - 0.5) / 3 * spacing * spacing / setup.deck["fluid"]["viscosity"].number;
}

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
    if (stage.find("until_steady")) setup.flow.watches_change = true;
    for (const char* name : {"cfl", "timestep"}) {
      if (!stage.find(name)) continue;
      setup.warnings.push_back(stage[name].located(
          fmt::format("has no effect: the lattice keeps one time step, which follows from '{}'",
                      setup.pace().path)));
    }
  }
}

void read_lattice(Setup& setup) {
  using lbm::Collision;
  const deck::Deck& deck = setup.deck;
  refuse_spectral_keys(deck);
  const deck::Value &solver = deck["solver"], *reference = deck.root.find("reference");
  if (!reference)
    deck.root.fail(
        "needs a 'reference' with a typical 'velocity', which sets the lattice's time step");
  if (deck["fluid"]["viscosity"].number == 0)
    deck["fluid"]["viscosity"].fail("must be positive on a lattice");
  setup.reference = read_reference(*reference, setup.domain);
  setup.timestep = derive_timestep(setup);
  read_lattice_stages(setup);
  setup.flow.collision =
      solver["collision"].pick<Collision>({{"bgk", Collision::bgk},
                                           {"trt", Collision::trt},
                                           {"cumulant", Collision::cumulant},
                                           {"regularized", Collision::regularized}});
  if (const deck::Value* constant = solver["subgrid"].find("constant"))
    setup.flow.subgrid = constant->number;
}

void read_fluid(Setup& setup) {
  const deck::Value& keys = setup.deck["fluid"];
  lbm::Settings& flow = setup.flow;
  flow.grid = setup.domain.grid;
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

}  // namespace

Setup::Setup(const deck::Deck& deck, const driver::Options& options)
    : deck(deck),
      domain(deck),
      storage(options.precision == "half"     ? lbm::Storage::half
              : options.precision == "double" ? lbm::Storage::double_
                                              : lbm::Storage::single),
      ranks(options.sharers),
      density(deck["fluid"]["density"].number) {
  if (!is_spectral(deck)) read_lattice(*this);
  read_fluid(*this);
  read_faces(*this);
  if (is_spectral(deck)) {
    read_spectral(*this, options);
  } else {
    read_bodies(*this);
  }
  read_start(*this);
  read_scalars(*this);
  read_earlier_flow(*this);
  read_tracers(*this);
}

const deck::Value& Setup::pace() const {
  for (const char* name : {"timestep", "relaxation_time"}) {
    if (const deck::Value* given = deck["solver"].find(name)) return *given;
  }
  return deck["solver"]["mach"];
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
