#include "roil/fluidsim/output/variables.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "roil/model/spelling.hpp"

namespace roil::fluidsim {
namespace {

using flow::CellValues;

/// The arguments are the units of speed, pressure and rate, and the offset of the pressure.
std::vector<Variable> flow_variables(double speed, double pressure, double offset, double rate) {
  return {
      {"velocity", 3, [](const CellValues& c) { return c.velocity; }, speed},
      {"pressure", 1, [](const CellValues& c) { return Vec3d{c.pressure}; }, pressure, offset},
      {"vorticity", 3, [](const CellValues& c) { return c.vorticity(); }, rate},
      {"q_criterion", 1, [](const CellValues& c) { return Vec3d{c.q_criterion()}; }, rate * rate},
      {"mean_velocity", 3, [](const CellValues& c) { return c.mean_velocity; }, speed},
      {"mean_pressure", 1, [](const CellValues& c) { return Vec3d{c.mean_pressure}; }, pressure,
       offset},
      {"solid"}};
}

auto find_variable(const std::vector<Variable>& variables, const std::string& name) {
  return std::find_if(variables.begin(), variables.end(),
                      [&](const Variable& variable) { return variable.name == name; });
}

Vec3<int> cell_at(const std::vector<Vec3<int>>& cells, std::int64_t i) { return cells[i]; }

Vec3<int> cell_at(const std::vector<Vec3d>& points, std::int64_t i) { return points[i].as<int>(); }

Vec3<int> cell_at(const fluid::Region& region, std::int64_t i) { return region.cell(i); }

}  // namespace

deck::Key write_key() {
  return deck::list_of(
             deck::text("write", "the quantities")
                 .about("They add to `velocity` and `pressure`: `vorticity`, `q_criterion`, "
                        "`mean_velocity`, `mean_pressure`, `solid`, `temperature`, and passive "
                        "scalars by name. By default all scalars."))
      .or_single()
      .or_empty()
      .optional();
}

bool is_reserved_name(const std::string& name) {
  constexpr std::array others = {"temperature", "time", "x", "y", "z"};
  const std::vector<Variable> variables = flow_variables(1, 1, 0, 1);
  return find_variable(variables, name) != variables.end() ||
         std::count(others.begin(), others.end(), name) > 0;
}

std::vector<Variable> all_variables(const Setup& setup) {
  std::vector<Variable> all = flow_variables(setup.velocity_unit(), setup.pressure_unit(),
                                             setup.pressure_offset, 1 / setup.timestep);
  for (int i = 0; i < std::ssize(setup.scalars); ++i)
    all.push_back({.name = setup.scalars[i].name, .offset = setup.scalars[i].offset, .scalar = i});
  return all;
}

std::vector<Variable> choose_variables(Setup& setup, const deck::Value& keys) {
  const std::vector<Variable> known = all_variables(setup);
  std::vector<Variable> chosen(known.begin(), known.begin() + 2);
  const deck::Value* write = keys.find("write");
  if (!write) {
    chosen.insert(chosen.end(), known.end() - std::ssize(setup.scalars), known.end());
    return chosen;
  }
  std::vector<std::string> names;
  names.reserve(known.size());
  for (const Variable& variable : known) names.push_back(variable.name);
  for (const deck::Value& name : write->children) {
    const auto found = find_variable(known, name.text);
    if (found == known.end()) {
      name.fail(fmt::format("'{}' is not one of {}{}", name.text, fmt::join(names, ", "),
                            suggestion(name.text, names)));
    }
    if (find_variable(chosen, name.text) == chosen.end()) chosen.push_back(*found);
    if (found->of_cell && name.text.starts_with("mean_")) setup.flow.keeps_means = true;
  }
  return chosen;
}

template <class Real, class Cells>
std::vector<std::vector<Real>> read_variables(const Setup& setup, flow::Readout& engine,
                                              const std::vector<Variable>& variables,
                                              const Cells& cells, int box) {
  const std::vector<CellValues> flow = engine.of_box(box).read(cells);
  const fluid::SolidCells& solid = setup.flow.placement_in(box).solid;
  const fluid::Grid grid = setup.flow.boxes()[box].grid;
  const auto solid_flag = [&](std::size_t i) {
    return solid.empty() ? 0 : solid[grid.index(cell_at(cells, i))];
  };
  std::vector<std::vector<Real>> arrays;
  for (const Variable& variable : variables) {
    std::vector<Real>& values = arrays.emplace_back(flow.size() * variable.components);
    if (variable.of_cell) {
      for (std::size_t i = 0; i < flow.size(); ++i) {
        const Vec3d value = variable.of_cell(flow[i]) * variable.unit;
        for (int c = 0; c < variable.components; ++c) {
          values[i * variable.components + c] = value[c] + variable.offset;
        }
      }
    } else if (variable.scalar >= 0) {
      const std::vector<double> read = engine.of_box(box).read_scalar(variable.scalar, cells);
      const auto& fixed = setup.flow.scalars[variable.scalar].on_bodies;
      for (std::size_t i = 0; i < flow.size(); ++i) {
        const int body = solid_flag(i);
        values[i] = (body == 0 ? read[i] : fixed[body - 1].value_or(0)) + variable.offset;
      }
    } else {
      for (std::size_t i = 0; i < flow.size(); ++i) values[i] = solid_flag(i);
    }
  }
  return arrays;
}

template std::vector<std::vector<float>> read_variables(const Setup&, flow::Readout&,
                                                        const std::vector<Variable>&,
                                                        const fluid::Region&, int);
template std::vector<std::vector<double>> read_variables(const Setup&, flow::Readout&,
                                                         const std::vector<Variable>&,
                                                         const fluid::Region&, int);
template std::vector<std::vector<double>> read_variables(const Setup&, flow::Readout&,
                                                         const std::vector<Variable>&,
                                                         const std::vector<Vec3<int>>&, int);
template std::vector<std::vector<double>> read_variables(const Setup&, flow::Readout&,
                                                         const std::vector<Variable>&,
                                                         const std::vector<Vec3d>&, int);

}  // namespace roil::fluidsim
