#pragma once

#include <string>
#include <vector>

#include "roil/driver/program.hpp"

namespace roil::driver {

/// The options of a program or of a command, as --help lists them.
struct Usage {
  struct Option {
    /// An argument's name has no dashes, and a flag has no `value`.
    std::string name, value, help;

    bool is_argument() const { return !name.starts_with('-'); }
  };

  std::string name, help;
  std::vector<Option> options;
  std::vector<Usage> commands;
};

inline const std::vector<std::string> generated_kinds = {"schema", "reference", "man",
                                                         "completion"};

/// The text of one of `generated_kinds`.
std::string generate(const std::string& kind, const Program& program, const Usage& usage);

}  // namespace roil::driver
