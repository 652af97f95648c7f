// What the flow carries: temperature and passive scalars.

#include <algorithm>

#include <fmt/core.h>

#include "roil/fluidsim/features/list.hpp"
#include "roil/fluidsim/output/variables.hpp"
#include "roil/fluidsim/setup/expressions.hpp"
#include "roil/model/spelling.hpp"

namespace roil::fluidsim {
namespace {

void add_scalar(Setup& setup, const deck::Value& keys, double base) {
  const std::vector<Vec3d> places = setup.domain.spread();
  lbm::Scalar scalar{.diffusivity = keys["diffusivity"].number / setup.viscosity_unit(),
                     .initial = read_field(setup, keys["initial"], places, 1, base)};
  if (const deck::Value* source = keys.find("source")) {
    scalar.source = read_field(setup, *source, places, setup.timestep);
  }
  if (!setup.is_legacy) scalar.ambient = scalar.initial;
  scalar.on_bodies.resize(setup.bodies.size());
  if (setup.spectral) {
    const deck::Value* gradient = keys.find("gradient");
    setup.spectral->gradients.push_back(
        gradient ? setup.domain.vector(*gradient) * setup.domain.spacing : Vec3d{});
  }
  setup.scalars.push_back({keys.name, base});
  setup.flow.scalars.push_back(std::move(scalar));
}

void add_temperature(Setup& setup, const deck::Value& keys) {
  const Vec3d first = fluid::Grid::centre({});
  double base = read_field(setup, keys["initial"], {first}, 1)(first, 0);
  if (const deck::Value* buoyancy = keys.find("buoyancy")) {
    base = (*buoyancy)["reference"].number;
    const double lift = -(*buoyancy)["expansion"].number / setup.acceleration_unit();
    setup.flow.buoyancy = {setup.domain.vector((*buoyancy)["gravity"]) * lift, 0};
  }
  add_scalar(setup, keys, base);
}

/// What a face or a body holds, by the scalar's index.
std::vector<std::pair<std::size_t, double>> read_held(const Setup& setup, const deck::Value& keys) {
  std::vector<std::pair<std::size_t, double>> held;
  if (const deck::Value* temperature = keys.find("temperature")) {
    if (!setup.has_temperature()) temperature->fail("needs a 'temperature' at the deck's top");
    held.emplace_back(0, temperature->number - setup.scalars[0].base);
  }
  const deck::Value* values = keys.find("scalars");
  if (!values) return held;
  const std::size_t first = setup.has_temperature() ? 1 : 0;
  std::vector<std::string> names;
  for (std::size_t i = first; i < setup.scalars.size(); ++i) names.push_back(setup.scalars[i].name);
  for (const deck::Value& value : values->children) {
    const auto found = std::find(names.begin(), names.end(), value.name);
    if (found == names.end()) {
      value.fail("is not among the 'scalars' at the deck's top" + suggestion(value.name, names));
    }
    held.emplace_back(first + (found - names.begin()), value.number);
  }
  return held;
}

/// The spread of the temperatures that are held or, if they are all one, of all at the start.
double temperature_spread(const Setup& setup) {
  const lbm::Scalar& temperature = setup.flow.scalars[0];
  std::vector<double> values;
  const auto add = [&](const auto& holders) {
    for (const std::optional<double>& held : holders) {
      if (held) values.push_back(*held);
    }
  };
  const auto spread = [&] {
    const auto [least, most] = std::minmax_element(values.begin(), values.end());
    return values.empty() ? 0 : *most - *least;
  };
  add(temperature.on_faces);
  add(temperature.on_bodies);
  if (spread() > 0) return spread();
  for (const Vec3d place : setup.domain.spread()) values.push_back(temperature.initial(place, 0));
  return spread();
}

}  // namespace

void read_scalars(Setup& setup) {
  setup.scalars.clear();
  setup.flow.scalars.clear();
  if (setup.has_temperature()) add_temperature(setup, setup.deck["temperature"]);
  if (const deck::Value* passive = setup.deck.root.find("scalars")) {
    for (const deck::Value& keys : passive->children) {
      check_name(keys, keys.name);
      if (is_reserved(keys.name)) keys.fail("is the name of another quantity; choose a new one");
      add_scalar(setup, keys, 0);
    }
  }
  std::vector<lbm::Scalar>& scalars = setup.flow.scalars;
  for (std::size_t face = 0; face < face_names.size(); ++face) {
    for (const auto& [index, value] :
         read_held(setup, setup.deck["boundaries"][face_names[face]])) {
      scalars[index].on_faces[face] = value;
    }
  }
  for (std::size_t body = 0; body < setup.bodies.size(); ++body) {
    for (const auto& [index, value] : read_held(setup, *setup.bodies[body].keys)) {
      scalars[index].on_bodies[body] = value;
    }
  }
  if (!setup.has_temperature() || setup.spectral) return;
  const deck::Value* given = setup.deck["reference"].find("temperature_difference");
  setup.reference.temperature_difference = given ? given->number : temperature_spread(setup);
}

}  // namespace roil::fluidsim
