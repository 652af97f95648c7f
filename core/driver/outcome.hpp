#pragma once

#include <exception>
#include <string>

namespace roil::driver {

enum ExitStatus { finished = 0, bad_input = 2, unstable = 3, failed = 4, stopped = 75 };

struct Outcome {
  ExitStatus status;
  std::string message;  ///< Empty unless the command failed.
};

/// The exit status and the message for an exception that ends a command.
Outcome outcome_of(const std::exception& error);

}  // namespace roil::driver
