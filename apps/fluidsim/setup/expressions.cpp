#include "roil/fluidsim/setup/expressions.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "roil/model/expression.hpp"

namespace roil::fluidsim {
namespace {

bool depends_on_time(const deck::Value& value) {
  return value.is_expression && Expression(value.text, value.key->variables).uses('t');
}

/// The steps at which to try a function.
std::vector<double> trial_steps(const Setup& setup, bool changes) {
  const double total = setup.run_length();
  // A prime, so that they are unlikely to keep time with an oscillation.
  constexpr int intervals = 53;
  std::vector<double> steps(changes ? intervals + 1 : 1);
  for (std::size_t i = 0; i < steps.size(); ++i) steps[i] = total * i / intervals;
  return steps;
}

}  // namespace

lbm::Field<double> read_field(const Setup& setup, const deck::Value& value,
                              const std::vector<Vec3d>& places, double factor, double base) {
  if (!value.is_expression) {
    return [uniform = (value.number - base) * factor](Vec3d, double) { return uniform; };
  }
  const Domain& domain = setup.domain;
  lbm::Field<double> field = [expression = Expression(value.text, value.key->variables), domain,
                              timestep = setup.timestep, factor, base](Vec3d point, double step) {
    return (expression(domain.from_lattice(point), step * timestep) - base) * factor;
  };
  for (const double step : trial_steps(setup, depends_on_time(value))) {
    for (const Vec3d place : places) {
      if (std::isfinite(field(place, step))) continue;
      value.fail(fmt::format("'{}' has no finite value at {} and t = {}", value.text,
                             domain.show(place),
                             domain.units.show(step * setup.timestep, Quantity::time)));
    }
  }
  return field;
}

lbm::Motion read_motion(Setup& setup, const deck::Value& list, const std::vector<Vec3d>& places) {
  setup.domain.check_length(list);
  const std::vector<deck::Value>& parts = list.children;
  const auto is_zero = [](const deck::Value& part) {
    return !part.is_expression && part.number == 0;
  };
  if (std::all_of(parts.begin(), parts.end(), is_zero)) return {};
  std::vector<lbm::Field<double>> fields;
  fields.reserve(parts.size());
  for (const deck::Value& part : parts) {
    fields.push_back(read_field(setup, part, places, 1 / setup.velocity_unit()));
  }
  const auto velocity = [fields](Vec3d point, double step) {
    return Vec3d{fields[0](point, step), fields[1](point, step),
                 fields.size() == 3 ? fields[2](point, step) : 0};
  };
  lbm::Motion motion{velocity, std::any_of(parts.begin(), parts.end(), depends_on_time)};
  note_speed(setup, list, motion, places);
  if (motion.time_dependent)
    setup.drives.emplace_back(list, motion.velocity, places, setup.run_length());
  return motion;
}

Vec3d note_speed(Setup& setup, const deck::Value& key, const lbm::Motion& motion,
                 const std::vector<Vec3d>& places) {
  Vec3d highest{};
  for (const double step : trial_steps(setup, motion.time_dependent)) {
    for (const Vec3d place : places) {
      const Vec3d velocity = motion.velocity(place, step);
      for (int a = 0; a < 3; ++a) highest[a] = std::max(highest[a], std::abs(velocity[a]));
      if (norm(velocity) <= setup.top_speed) continue;
      setup.top_speed = norm(velocity);
      setup.fastest = &key;
    }
  }
  return highest;
}

}  // namespace roil::fluidsim
