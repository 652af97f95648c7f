#pragma once

#include <filesystem>
#include <memory>
#include <optional>

#include "roil/driver/program.hpp"

// What a run that resumes takes from its folder in place of today's defaults and inputs.
namespace roil::driver {

/// The deck that `checkpoint` was written with, as it was stored.
deck::Node saved_document(const Archive& checkpoint);
/// That deck, resolved. Throws InputError if the checkpoint is another program's.
deck::Deck saved_deck(const Program& program, const Archive& checkpoint);

/// The user's deck. With a checkpoint, it has the seed and the defaults with which the run began.
deck::Deck read_run_deck(const Program& program, const Options& options, const Archive* checkpoint,
                         std::optional<std::int64_t> seed = std::nullopt);

/// The output folder's copy of the deck's `start_from` file, which a resumed run reads because the
/// original may have changed or gone. Empty if there is no copy to use.
std::filesystem::path copy_of_start(const deck::Deck& deck, const Options& options,
                                    const Archive* checkpoint);

/// As `load`, for a run that may resume from `checkpoint`.
std::unique_ptr<Simulation> load_run(const Program& program, deck::Deck& deck,
                                     const Options& options, Console& console,
                                     const Archive* checkpoint);

}  // namespace roil::driver
