#pragma once

#include <optional>
#include <string>
#include <vector>

namespace roil::driver {

/// Quotes `text`, so that a shell reads it as one literal word.
std::string shell_quote(const std::string& text);

/// Whether a subprocess's standard error goes to this program's.
enum class Errors { shown, hidden };
/// Runs a command and returns its standard output, or nothing if it fails.
std::optional<std::string> output_of(const std::vector<std::string>& command,
                                     Errors errors = Errors::shown);

}  // namespace roil::driver
