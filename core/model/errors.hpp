#pragma once

// The exceptions that end a program with a message and a documented exit status.

#include <stdexcept>

namespace roil {

/// A user's mistake in a deck, a file or the command line. Exit status 2.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The simulation has blown up, or can't go on from its state for another reason. Exit status 3.
struct InstabilityError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A file could not be written. Exit status 4.
struct OutputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace roil
