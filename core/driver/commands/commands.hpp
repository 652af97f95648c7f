#pragma once

#include <exception>
#include <memory>
#include <optional>

#include "roil/driver/program.hpp"

namespace roil::driver {

ExitStatus run(const Program& program, const Options& options, Console& console);
ExitStatus submit(const Program& program, const Options& options, Console& console);
ExitStatus status(const Options& options, Console& console);
Report check(const Program& program, const Options& options, Console& console);
Report bench(const Program& program, const Options& options, Console& console);
Report init(const Program& program, const Options& options);
Report devices();
void explain(const Program& program, const Options& options, Console& console);
Report report(const Program& program, const Options& options);

// What the commands share.

/// The deck with its overrides. If it has no seed, it gets `seed`, or else one that is drawn.
deck::Node read_document(const Options& options, std::optional<std::int64_t> seed);
/// The same, resolved.
deck::Deck read_deck(const Program& program, const Options& options,
                     std::optional<std::int64_t> seed = std::nullopt);

/// Reads the deck's inputs, and prints the warnings about them.
std::unique_ptr<Simulation> load(const Program& program, deck::Deck& deck, const Options& options,
                                 Console& console);

/// Such as "3 ranks, each with CPU, 4 threads".
std::string describe_devices(const Device& device);

struct Outcome {
  ExitStatus status;
  std::string message;  ///< Empty unless it failed.
};

/// What an exception that ends a command means to the user.
Outcome diagnose(const std::exception& error);

}  // namespace roil::driver
