#include "roil/fluidsim/output/log_layout.hpp"

#include "roil/fluidsim/features/list.hpp"

namespace roil::fluidsim {

using lbm::Totals;

LogLayout::LogLayout(const Setup& setup) : setup_(setup) {
  const fluid::Grid& grid = setup.domain.grid;
  const double speed = setup.velocity_unit(), rate = 1 / setup.timestep;
  add("kinetic_energy", "m^2/s^2", speed * speed, &Totals::kinetic_energy);
  add("dissipation", "m^2/s^3", speed * speed * rate, &Totals::dissipation);
  add("enstrophy", "/s^2", rate * rate, &Totals::enstrophy);
  add("mass", grid.flat ? "kg/m" : "kg", setup.mass_unit(), &Totals::mass);
  add("max_speed", "m/s", speed, &Totals::max_speed);
  for (std::size_t body = 0; body < setup.bodies.size(); ++body) add_loads(body);
  for (std::size_t i = 0; i < setup.scalars.size(); ++i) {
    const auto& [name, base] = setup.scalars[i];
    add("mean_" + name, name == "temperature" ? "K" : "", 1,
        [i, base = base](const Totals& totals) { return totals.budgets[i].mean + base; });
  }
  if (!setup.has_temperature()) return;
  const lbm::Scalar& temperature = setup.flow.scalars[0];
  for (int face = 0; face < 6; ++face) {
    if (!temperature.on_faces[face]) continue;
    add_heat(face_names[face], face, static_cast<double>(grid.size()) / grid.cells[face / 2]);
  }
  for (std::size_t i = 0; i < setup.bodies.size(); ++i) {
    if (temperature.on_bodies[i])
      add_heat(setup.bodies[i].name, 6 + i, setup.bodies[i].surface_area);
  }
}

std::vector<double> LogLayout::row(const Totals& totals) const {
  std::vector<double> values;
  values.reserve(readers_.size());
  for (const auto& [factor, read] : readers_) values.push_back(factor * read(totals));
  return values;
}

void LogLayout::add(const std::string& name, const std::string& si_unit, double factor,
                    Reader read) {
  columns_.push_back({name, setup_.unit(si_unit)});
  readers_.emplace_back(factor, std::move(read));
}

void LogLayout::add_loads(std::size_t body) {
  const std::string& name = setup_.bodies[body].name;
  const bool flat = setup_.domain.grid.flat;
  const double force = setup_.pressure_unit() * setup_.area_unit();
  for (int axis = 0; axis < setup_.domain.dimensions(); ++axis) {
    add(name + ".force_" + axis_names[axis], flat ? "N/m" : "N", force,
        [=](const Totals& totals) { return totals.loads[body].force[axis]; });
  }
  for (int axis = flat ? 2 : 0; axis < 3; ++axis) {
    add(name + ".torque_" + axis_names[axis], flat ? "N" : "N m", force * setup_.domain.spacing,
        [=](const Totals& totals) { return totals.loads[body].torque[axis]; });
  }
  if (setup_.bodies[body].reference_area == 0) return;
  const auto add_coefficient = [&](const char* ending, Vec3d direction) {
    const double speed = setup_.reference_speed();
    add(name + ending, "", 2 / (speed * speed * setup_.bodies[body].reference_area),
        [=](const Totals& totals) { return dot(totals.loads[body].force, direction); });
  };
  add_coefficient(".drag_coefficient", setup_.reference.drag);
  add_coefficient(".lift_coefficient", setup_.reference.lift);
}

void LogLayout::add_heat(const std::string& name, std::size_t source, double area) {
  const Reader inflow = [=](const Totals& totals) { return totals.budgets[0].inflows[source]; };
  const double power =
      setup_.deck["temperature"]["heat_capacity"].number * setup_.mass_unit() / setup_.timestep;
  add(name + ".heat_flow", setup_.domain.grid.flat ? "W/m" : "W", power, inflow);
  add(name + ".heat_flux", "W/m^2", power / (area * setup_.area_unit()), inflow);
  const Setup::Reference& reference = setup_.reference;
  if (reference.temperature_difference == 0) return;
  const double conducted = setup_.flow.scalars[0].diffusivity * reference.temperature_difference *
                           area * setup_.domain.spacing / reference.length;
  add(name + ".nusselt", "", 1 / conducted, inflow);
}

}  // namespace roil::fluidsim
