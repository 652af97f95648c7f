// `output.spectra`: the kinetic energy and its flux in each shell of wavenumbers.

#include <cstdint>
#include <utility>

#include "roil/driver/deck/common_keys.hpp"
#include "roil/driver/time/clock.hpp"
#include "roil/fluidsim/features/features.hpp"
#include "roil/fluidsim/output/table_output.hpp"

namespace roil::fluidsim {
namespace {

deck::Key spectra_key() {
  return deck::record("spectra", "the energy and its flux, by wavenumber", {driver::every_key()})
      .optional();
}

constexpr const char* spectra_name = "spectra";

class SpectraOutput : public TableOutput {
 public:
  SpectraOutput(const Setup& setup, spectral::Readout& engine)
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

OutputRequest request_spectra(const deck::Value& keys, const Setup& setup) {
  constexpr std::int64_t bytes_per_row = 70;
  return {{.name = spectra_name,
           .every = keys.find("every"),
           .record_bytes = bytes_per_row * spectral::Shells(setup.modes()).count,
           .files = {std::string(spectra_name) + ".csv"}},
          [&setup](flow::Readout& engine) {
            return std::make_unique<SpectraOutput>(setup, dynamic_cast<spectral::Readout&>(engine));
          }};
}

void check_spectra_keys(const deck::Deck& deck) {
  require_spectral(deck, deck["output"].find("spectra"));
}

void add_spectra_output(Setup& setup, OutputRequests& requests) {
  if (const deck::Value* keys = setup.deck["output"].find("spectra"))
    requests.push_back(request_spectra(*keys, setup));
}

}  // namespace

Feature spectra_feature() {
  return {.only_for = SolverType::spectral,
          .keys = {.output = {spectra_key()}},
          .check_keys = check_spectra_keys,
          .add_outputs = add_spectra_output,
          .plots = {{spectra_name, "wavenumber", "energy", "time", true},
                    {spectra_name, "wavenumber", "flux", "time"}}};
}

}  // namespace roil::fluidsim
