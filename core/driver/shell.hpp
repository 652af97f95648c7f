#pragma once

#include <optional>
#include <string>
#include <vector>

namespace roil::driver {

/// What a shell reads back as this one word, whatever it holds.
std::string shell_word(const std::string& text);

/// What a program prints, or nothing if it fails. Its errors go to our own standard error, unless
/// they are hidden.
enum class Errors { shown, hidden };
std::optional<std::string> output_of(const std::vector<std::string>& command,
                                     Errors errors = Errors::shown);

}  // namespace roil::driver
