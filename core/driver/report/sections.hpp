#pragma once

// The parts of a report that show results. Each takes one run, or the members of an ensemble.

#include "roil/driver/report/html.hpp"
#include "roil/driver/report/results.hpp"

namespace roil::driver {

/// For each stage: its speed, its plots and its averages.
Html stage_sections(const std::vector<Results>& runs);

/// Such as spectra. Empty where there are none.
Html profile_section(const std::vector<Profile>& profiles, const std::vector<Results>& runs);

/// Such as "47.5 us per step, 7270 ns per day", from a summary's fields of that kind.
std::string format_speed(const Json& fields);

/// The first row is the headings.
Html table_of(const std::vector<std::vector<std::string>>& rows);

}  // namespace roil::driver
