// The fields that the flow carries: the temperature, with its buoyancy, and passive scalars.

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "roil/fluidsim/features/features.hpp"
#include "roil/fluidsim/output/variables.hpp"
#include "roil/fluidsim/setup/expressions.hpp"
#include "roil/model/spelling.hpp"

namespace roil::fluidsim {
namespace {

deck::Key gradient_key(std::string_view unit) {
  return deck::list_of(deck::quantity("gradient", unit, "that of a steady background"))
      .about(
          "For the spectral solver. The field is then the periodic deviation from it, as in a "
          "stratified fluid.")
      .optional();
}

deck::Key diffusivity_key() {
  return deck::quantity("diffusivity", Quantity::viscosity, "such as 21 mm^2/s").at_least(0);
}

deck::Key temperature_key() {
  return deck::record(
      "temperature", "a temperature field",
      {diffusivity_key().positive(),
       deck::quantity("heat_capacity", "J/kg/K", "per mass, such as 1005 J/kg/K for air")
           .about("It turns gradients of temperature into heat fluxes.")
           .positive()
           .by_default("", "1"),
       deck::quantity("initial", Quantity::temperature, "the temperature at the start")
           .or_expression_in("xyz"),
       deck::quantity("source", "K/s", "the gain per time").or_expression_in("xyz").optional(),
       gradient_key("K/m"),
       deck::record(
           "buoyancy", "the force on warm fluid",
           {acceleration_key("gravity", "the acceleration of gravity"),
            deck::quantity("expansion", "/K", "the coefficient of thermal expansion"),
            deck::quantity("reference", Quantity::temperature, "the temperature with no buoyancy")})
           .about("The fluid is accelerated by −`gravity` × `expansion` × (T − `reference`).")
           .optional()});
}

deck::Key scalars_key() {
  return deck::table_of(
      deck::record(
          "scalars", "what the flow carries",
          {diffusivity_key(),
           number_key("initial", "the value at the start").or_expression_in("xyz").by_default("0"),
           gradient_key("/m"),
           deck::quantity("source", Quantity::rate, "the gain per time")
               .or_expression_in("xyz")
               .optional()})
          .about("They have no unit, and don't act on the flow."));
}

void add_scalar(Setup& setup, const deck::Value& keys, double offset) {
  const std::vector<Vec3d> points = setup.domain.sample_points();
  flow::Scalar scalar{.diffusivity = keys["diffusivity"].number / setup.viscosity_unit(),
                      .initial = read_field(setup, keys["initial"], points, 1, offset)};
  if (const deck::Value* source = keys.find("source")) {
    scalar.source = read_field(setup, *source, points, setup.timestep);
  }
  if (!setup.is_legacy) scalar.ambient = scalar.initial;
  scalar.on_bodies.resize(setup.bodies.size());
  if (setup.spectral) {
    const deck::Value* gradient = keys.find("gradient");
    setup.spectral->gradients.push_back(
        gradient ? setup.domain.read_vector(*gradient) * setup.domain.spacing : Vec3d{});
  }
  setup.scalars.push_back({keys.name, offset});
  setup.flow.scalars.push_back(std::move(scalar));
}

/// The offset is the reference of buoyancy, or else the initial temperature of the first cell.
void add_temperature(Setup& setup, const deck::Value& keys) {
  const Vec3d first = fluid::Grid::centre({});
  double offset = read_field(setup, keys["initial"], {first}, 1)(first, 0);
  if (const deck::Value* buoyancy = keys.find("buoyancy")) {
    offset = (*buoyancy)["reference"].number;
    // Boussinesq's approximation: a = -g beta (T - T_ref).
    const double lift = -(*buoyancy)["expansion"].number / setup.acceleration_unit();
    setup.flow.buoyancy = {setup.domain.read_vector((*buoyancy)["gravity"]) * lift, 0};
  }
  add_scalar(setup, keys, offset);
}

/// The values that the face or body `keys` fixes, each with the index of its scalar.
std::vector<std::pair<std::size_t, double>> read_fixed_values(const Setup& setup,
                                                              const deck::Value& keys) {
  std::vector<std::pair<std::size_t, double>> fixed;
  if (const deck::Value* temperature = keys.find("temperature")) {
    if (!setup.has_temperature()) temperature->fail("needs a 'temperature' at the deck's top");
    fixed.emplace_back(0, temperature->number - setup.scalars[0].offset);
  }
  const deck::Value* values = keys.find("scalars");
  if (!values) return fixed;
  const std::size_t first = setup.has_temperature() ? 1 : 0;
  std::vector<std::string> names;
  for (std::size_t i = first; i < setup.scalars.size(); ++i) names.push_back(setup.scalars[i].name);
  for (const deck::Value& value : values->children) {
    const auto found = std::find(names.begin(), names.end(), value.name);
    if (found == names.end()) {
      value.fail("is not among the 'scalars' at the deck's top" + suggestion(value.name, names));
    }
    fixed.emplace_back(first + (found - names.begin()), value.number);
  }
  return fixed;
}

void read_dirichlet_conditions(Setup& setup) {
  std::vector<flow::Scalar>& scalars = setup.flow.scalars;
  for (int face = 0; face < 6; ++face) {
    for (const auto& [index, value] : read_fixed_values(setup, setup.face_keys(face))) {
      scalars[index].on_faces[face] = value;
    }
  }
  for (std::size_t body = 0; body < setup.bodies.size(); ++body) {
    for (const auto& [index, value] : read_fixed_values(setup, *setup.bodies[body].keys)) {
      scalars[index].on_bodies[body] = value;
    }
  }
}

void check_scalar_keys(const deck::Deck& deck) {
  require_spectral(deck, find_in(deck, "temperature", "gradient"));
  if (const deck::Value* scalars = deck.root.find("scalars")) {
    for (const deck::Value& keys : scalars->children) require_spectral(deck, keys.find("gradient"));
  }
}

void read_scalars(Setup& setup) {
  setup.scalars.clear();
  setup.flow.scalars.clear();
  if (setup.spectral) setup.spectral->gradients.clear();
  if (const deck::Value* temperature = setup.deck.root.find("temperature"))
    add_temperature(setup, *temperature);
  if (const deck::Value* passive = setup.deck.root.find("scalars")) {
    for (const deck::Value& keys : passive->children) {
      require_plain_name(keys, keys.name);
      if (is_reserved_name(keys.name))
        keys.fail("is the name of another quantity; choose a new one");
      add_scalar(setup, keys, 0);
    }
  }
  read_dirichlet_conditions(setup);
}

void add_lattice_scalar_columns(const Setup& setup, LatticeLog& log) {
  for (std::size_t i = 0; i < setup.scalars.size(); ++i) {
    const Setup::Scalar& scalar = setup.scalars[i];
    log.add("mean_" + scalar.name, scalar.name == "temperature" ? "K" : "", 1,
            [i, offset = scalar.offset](const lbm::Totals& totals) {
              return totals.budgets[i].mean + offset;
            });
  }
}

void add_spectral_scalar_columns(const Setup& setup, SpectralLog& log) {
  for (std::size_t i = 0; i < setup.scalars.size(); ++i) {
    const Setup::Scalar& scalar = setup.scalars[i];
    const bool is_temperature = scalar.name == "temperature";
    log.add("mean_" + scalar.name, is_temperature ? "K" : "", 1,
            [i, offset = scalar.offset](const spectral::Totals& totals) {
              return totals.scalars[i].mean + offset;
            });
    log.add("variance_" + scalar.name, is_temperature ? "K^2" : "", 1,
            [i](const spectral::Totals& totals) { return totals.scalars[i].variance; });
  }
}

void describe_scalars(const deck::Node& deck, driver::Methods& methods) {
  if (deck["solver.type"].text != "spectral" && (deck["temperature"] || deck["scalars"])) {
    methods.say(fmt::format("Scalars were carried by finite volumes with van Leer's limiter {}.",
                            methods.cite("B. van Leer, J. Comput. Phys. 14, 361 (1974)")));
  }
  if (deck["temperature.buoyancy"]) methods.say("Buoyancy followed Boussinesq's approximation.");
}

}  // namespace

Feature scalars_feature() {
  return {.keys = {.top = {temperature_key().optional(), scalars_key().optional()}},
          .check_keys = check_scalar_keys,
          .read_conditions = read_scalars,
          .add_lattice_columns = add_lattice_scalar_columns,
          .add_spectral_columns = add_spectral_scalar_columns,
          .describe_methods = describe_scalars};
}

}  // namespace roil::fluidsim
