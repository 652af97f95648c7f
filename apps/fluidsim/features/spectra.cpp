// The spectral solver's log and spectra.

#include "roil/driver/time/clock.hpp"
#include "roil/fluidsim/output/table_output.hpp"
#include "roil/fluidsim/solvers/spectral_solver.hpp"

namespace roil::fluidsim {
namespace {

double ratio(double a, double b) { return b > 0 ? a / b : 0; }

double kolmogorov_length(const Setup& setup, const spectral::Totals& totals) {
  return std::pow(ratio(std::pow(setup.flow.viscosity, 3), totals.dissipation), 0.25);
}

struct Entry {
  Column column;
  double value;
};

std::vector<Entry> entries_of(const Setup& setup, const spectral::Totals& totals) {
  std::vector<Entry> all;
  const auto add = [&](const std::string& name, const char* si_unit, double value) {
    all.push_back({{name, setup.unit(si_unit)}, value});
  };
  const Domain& domain = setup.domain;
  const double length = domain.spacing, area = length * length;
  const double cells =
      static_cast<double>(domain.grid.size()) * domain.stretch.y * domain.stretch.z;
  add("kinetic_energy", "m^2/s^2", totals.kinetic_energy * area);
  add("dissipation", "m^2/s^3", totals.dissipation * area);
  add("enstrophy", "/s^2", totals.enstrophy);
  add("mass", domain.grid.flat ? "kg/m" : "kg", cells * setup.mass_unit());
  add("max_speed", "m/s", totals.max_speed * length);
  add("injection", "m^2/s^3", totals.injection * area);
  // In isotropic turbulence, one component's mean square gives both its size and Taylor's length.
  const int dimensions = domain.dimensions();
  const double squared = 2 * totals.kinetic_energy / dimensions;
  const double stretching = 2 * totals.enstrophy * (dimensions == 3 ? 1.0 / 15 : 1.0 / 8);
  add("taylor_reynolds", "", ratio(squared, setup.flow.viscosity * std::sqrt(stretching)));
  add("kolmogorov_length", "m", kolmogorov_length(setup, totals) * length);
  add("resolution", "", resolution_of(setup, totals));
  add("skewness", "", ratio(totals.stretching_cubed, std::pow(totals.stretching_squared, 1.5)));
  add("divergence", "/s", std::sqrt(totals.divergence_squared));
  for (std::size_t k = 0; k < setup.scalars.size(); ++k) {
    const auto& [name, base] = setup.scalars[k];
    add("mean_" + name, name == "temperature" ? "K" : "", totals.scalars[k].mean + base);
    add("variance_" + name, name == "temperature" ? "K^2" : "", totals.scalars[k].variance);
  }
  return all;
}

class Spectra : public TableOutput {
 public:
  Spectra(const Setup& setup, spectral::Readout& engine)
      : TableOutput(spectra_name, {"time", "wavenumber", "energy", "flux"}),
        setup_(setup),
        engine_(engine) {}

  std::function<void()> capture(std::int64_t /*step*/, double time) override {
    const double length = setup_.domain.spacing, area = length * length;
    std::string lines;
    for (const auto& [wavenumber, energy, flux] : engine_.spectrum()) {
      const double row[] = {driver::round_for_output(time),
                            driver::round_for_output(wavenumber / length), energy * area * length,
                            flux * area};
      lines += CsvTable::line({}, row);
    }
    return [this, lines = std::move(lines)] { append(lines); };
  }

 private:
  const Setup& setup_;
  spectral::Readout& engine_;
};

}  // namespace

double resolution_of(const Setup& setup, const spectral::Totals& totals) {
  return modes_of(setup).highest_wavenumber() * kolmogorov_length(setup, totals);
}

std::vector<Column> spectral_columns(const Setup& setup) {
  spectral::Totals none{};
  none.scalars.resize(setup.scalars.size());
  std::vector<Column> columns;
  for (const Entry& entry : entries_of(setup, none)) columns.push_back(entry.column);
  return columns;
}

std::vector<double> spectral_row(const Setup& setup, const spectral::Totals& totals) {
  std::vector<double> row;
  for (const Entry& entry : entries_of(setup, totals)) row.push_back(entry.value);
  return row;
}

OutputRequest request_spectra(const deck::Value& keys, const Setup& setup) {
  constexpr std::int64_t bytes_per_row = 70;
  return {{.name = spectra_name,
           .every = keys.find("every"),
           .record_bytes = bytes_per_row * spectral::Shells(modes_of(setup)).count,
           .files = {std::string(spectra_name) + ".csv"}},
          [&setup](flow::Readout& engine) {
            return std::make_unique<Spectra>(setup, dynamic_cast<spectral::Readout&>(engine));
          }};
}

}  // namespace roil::fluidsim
