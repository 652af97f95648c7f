#pragma once

#include <optional>
#include <string>

#include "roil/driver/commands/usage.hpp"
#include "roil/driver/program.hpp"

namespace roil::driver {

/// A parsed command line. It has a `command`, or else `help` or a `mistake`.
struct CommandLine {
  std::string command;
  Options options;
  /// The text that --help or --version asks for.
  std::optional<std::string> help;
  std::optional<std::string> mistake;
  /// All commands and options, filled in only for `generate`.
  Usage usage;
};

CommandLine parse_command_line(const Program& program, int argc, const char* const* argv);

}  // namespace roil::driver
