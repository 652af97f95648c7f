#include "roil/fluidsim/setup/expressions.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "roil/model/expression.hpp"

namespace roil::fluidsim {
namespace {

bool depends_on_time(const deck::Value& value) {
  return value.is_expression && Expression(value.text, value.key->variables).uses('t');
}

/// The times, in the solver's unit, at which an expression is tried.
std::vector<double> trial_steps(const Setup& setup, bool time_dependent) {
  const double total = setup.run_length();
  // A prime number of intervals is unlikely to alias with an oscillation.
  constexpr int intervals = 53;
  std::vector<double> steps(time_dependent ? intervals + 1 : 1);
  for (std::size_t i = 0; i < steps.size(); ++i) steps[i] = total * i / intervals;
  return steps;
}

}  // namespace

flow::Field<double> read_field(const Setup& setup, const deck::Value& value,
                               const std::vector<Vec3d>& points, double factor, double offset) {
  if (!value.is_expression) {
    return [uniform = (value.number - offset) * factor](Vec3d, double) { return uniform; };
  }
  const Domain& domain = setup.domain;
  flow::Field<double> field = [expression = Expression(value.text, value.key->variables), domain,
                               timestep = setup.timestep, factor,
                               offset](Vec3d point, double step) {
    return (expression(domain.from_lattice(point), step * timestep) - offset) * factor;
  };
  for (const double step : trial_steps(setup, depends_on_time(value))) {
    for (const Vec3d point : points) {
      if (std::isfinite(field(point, step))) continue;
      value.fail(fmt::format("'{}' has no finite value at {} and t = {}", value.text,
                             domain.show(point),
                             domain.units.show(step * setup.timestep, Quantity::time)));
    }
  }
  return field;
}

lbm::Motion read_motion(Setup& setup, const deck::Value& list, const std::vector<Vec3d>& points) {
  setup.domain.require_value_per_axis(list);
  const std::vector<deck::Value>& components = list.children;
  const auto is_zero = [](const deck::Value& component) {
    return !component.is_expression && component.number == 0;
  };
  if (std::all_of(components.begin(), components.end(), is_zero)) return {};
  std::vector<flow::Field<double>> fields;
  fields.reserve(components.size());
  for (const deck::Value& component : components) {
    fields.push_back(read_field(setup, component, points, 1 / setup.velocity_unit()));
  }
  const auto velocity = [fields](Vec3d point, double step) {
    return Vec3d{fields[0](point, step), fields[1](point, step),
                 fields.size() == 3 ? fields[2](point, step) : 0};
  };
  lbm::Motion motion{velocity, std::any_of(components.begin(), components.end(), depends_on_time)};
  record_speed(setup, list, motion, points);
  if (motion.time_dependent)
    setup.time_varying.emplace_back(list, motion.velocity, points, setup.run_length());
  return motion;
}

Vec3d record_speed(Setup& setup, const deck::Value& key, const lbm::Motion& motion,
                   const std::vector<Vec3d>& points) {
  Vec3d highest{};
  for (const double step : trial_steps(setup, motion.time_dependent)) {
    for (const Vec3d point : points) {
      const Vec3d velocity = motion.velocity(point, step);
      for (int a = 0; a < 3; ++a) highest[a] = std::max(highest[a], std::abs(velocity[a]));
      if (norm(velocity) <= setup.max_prescribed_speed) continue;
      setup.max_prescribed_speed = norm(velocity);
      setup.max_speed_key = &key;
    }
  }
  return highest;
}

}  // namespace roil::fluidsim
