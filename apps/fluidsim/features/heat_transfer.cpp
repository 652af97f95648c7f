// Heat transfer on the lattice: the heat flow through each face and body of fixed temperature, and
// the Nusselt, Prandtl and Rayleigh numbers.

#include <algorithm>
#include <cmath>
#include <optional>

#include "roil/fluidsim/features/features.hpp"

namespace roil::fluidsim {
namespace {

/// The range of the fixed temperatures. If they are all equal, the initial temperatures count too.
double temperature_range(const Setup& setup) {
  const flow::Scalar& temperature = setup.flow.scalars[0];
  std::vector<double> values;
  const auto add = [&](const auto& boundaries) {
    for (const std::optional<double>& fixed : boundaries) {
      if (fixed) values.push_back(*fixed);
    }
  };
  const auto range = [&] {
    const auto [least, most] = std::minmax_element(values.begin(), values.end());
    return values.empty() ? 0 : *most - *least;
  };
  add(temperature.on_faces);
  add(temperature.on_bodies);
  if (range() > 0) return range();
  for (const Vec3d point : setup.domain.sample_points())
    values.push_back(temperature.initial(point, 0));
  return range();
}

/// `source` counts the six faces and then the bodies. `area` is in square cells.
void add_heat_columns(const Setup& setup, const std::string& name, std::size_t source, double area,
                      LatticeLog& log) {
  const LatticeLog::Reader inflow = [=](const lbm::Totals& totals) {
    return totals.budgets[0].inflows[source];
  };
  const double power =
      setup.deck["temperature"]["heat_capacity"].number * setup.mass_unit() / setup.timestep;
  log.add(name + ".heat_flow", setup.domain.grid.flat ? "W/m" : "W", power, inflow);
  log.add(name + ".heat_flux", "W/m^2", power / (area * setup.area_unit()), inflow);
  const Setup::Reference& reference = setup.reference;
  if (reference.temperature_difference == 0) return;
  // Nu is the heat flow over that of pure conduction, D dT A / L.
  const double conducted = setup.flow.scalars[0].diffusivity * reference.temperature_difference *
                           area * setup.domain.spacing / reference.length;
  log.add(name + ".nusselt", "", 1 / conducted, inflow);
}

void read_temperature_difference(Setup& setup) {
  if (!setup.has_temperature()) return;
  const deck::Value* given = setup.deck["reference"].find("temperature_difference");
  setup.reference.temperature_difference = given ? given->number : temperature_range(setup);
}

void add_heat_transfer_columns(const Setup& setup, LatticeLog& log) {
  if (!setup.has_temperature()) return;
  const fluid::Grid& grid = setup.domain.grid;
  const flow::Scalar& temperature = setup.flow.scalars[0];
  for (int face = 0; face < 6; ++face) {
    if (!temperature.on_faces[face]) continue;
    const double area = static_cast<double>(grid.size()) / grid.cells[face / 2];
    add_heat_columns(setup, face_names[face], face, area, log);
  }
  for (std::size_t i = 0; i < setup.bodies.size(); ++i) {
    if (!temperature.on_bodies[i]) continue;
    add_heat_columns(setup, setup.bodies[i].name, 6 + i, setup.bodies[i].surface_area, log);
  }
}

void report_heat_transfer(const Setup& setup, Report& report) {
  if (!setup.has_temperature()) return;
  const lbm::Settings& flow = setup.flow;
  const double diffusivity = flow.scalars[0].diffusivity;
  report["prandtl"] = flow.viscosity / diffusivity;
  if (flow.buoyancy && setup.reference.temperature_difference > 0) {
    // Ra = g beta dT L^3 / (nu D).
    report["rayleigh"] =
        norm(flow.buoyancy->acceleration) * setup.reference.temperature_difference *
        std::pow(setup.reference.length / setup.domain.spacing, 3) / (flow.viscosity * diffusivity);
  }
}

}  // namespace

Feature heat_transfer_feature() {
  return {.only_for = SolverType::lattice,
          .read_conditions = read_temperature_difference,
          .add_lattice_columns = add_heat_transfer_columns,
          .report_settings = report_heat_transfer};
}

}  // namespace roil::fluidsim
