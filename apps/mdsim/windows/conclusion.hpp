#pragma once

// From the windows' samples to free energies, and to the tables that show how far to trust them.

#include <filesystem>
#include <string>

#include "roil/mdsim/windows/samples.hpp"

namespace roil::mdsim {

namespace window_tables {
inline constexpr const char *windows = "windows.csv", *overlap = "overlap.csv",
                            *convergence = "convergence.csv";
}  // namespace window_tables

/// Adds `windows` and the findings of their kind to `summary`, and writes the tables into `folder`
/// unless that is empty. Where the samples can't give a free energy, it warns. `kt` is in the
/// model's units. Returns a line that tells the result.
std::string conclude_windows(const Windows& windows, const StageSamples& samples, double kt,
                             const UnitSystem& units, const std::filesystem::path& folder,
                             Report& summary, driver::Console& console);

/// `value` and `error`.
Report describe_estimate(statistics::Estimate estimate, double factor = 1);

/// Such as "23.41 ± 0.12 kJ/mol".
std::string show_estimate(statistics::Estimate estimate, std::string_view unit);

}  // namespace roil::mdsim
