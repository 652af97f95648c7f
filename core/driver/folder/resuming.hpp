#pragma once

#include <filesystem>
#include <memory>
#include <optional>

#include "roil/driver/program.hpp"

// What a run that resumes takes from its folder in place of today's defaults and inputs.
namespace roil::driver {

/// The deck that `checkpoint` was written with, as it was stored.
deck::Node saved_document(const Archive& checkpoint);
/// The same, resolved. Throws InputError if it is another program's.
deck::Deck saved_deck(const Program& program, const Archive& checkpoint);

/// The user's deck. With a checkpoint, it has the seed and the defaults with which the run began.
deck::Deck read_run_deck(const Program& program, const Options& options, const Archive* checkpoint,
                         std::optional<std::int64_t> seed = std::nullopt);

/// The folder's copy of the deck's `start_from`, where the run resumes and needs it. The original
/// may have changed or gone. Otherwise it is empty.
std::filesystem::path copy_of_start(const deck::Deck& deck, const Options& options,
                                    const Archive* checkpoint);

/// As `load`, for a run that may resume from `checkpoint`.
std::unique_ptr<Simulation> load_run(const Program& program, deck::Deck& deck,
                                     const Options& options, Console& console,
                                     const Archive* checkpoint);

}  // namespace roil::driver
