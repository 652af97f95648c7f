#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "roil/driver/cluster/job_request.hpp"

namespace roil::driver {

/// The first lines of each job script, by which Roil recognises one that it wrote.
inline constexpr std::string_view script_heading =
    "#!/usr/bin/env bash\n# Written by Roil. The job requeues itself until the run is finished.\n";

/// The batch script that runs the command line of `options` into the output `folder`.
std::string job_script(const Options& options, const JobRequest& request,
                       const std::filesystem::path& folder);

}  // namespace roil::driver
