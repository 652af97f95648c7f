#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "roil/driver/program.hpp"
#include "roil/driver/time/clock.hpp"

namespace roil::driver {

/// A file that a run reads.
struct Input {
  /// Such as "system.topology" or "included[0]".
  std::string key;
  std::string path, fingerprint;
  /// Where the deck names it, as "FILE:LINE:COLUMN: KEY: ". Empty if it is included.
  std::string place;
};

/// What must match for a run to resume: the program, the deck, the contents of the inputs, and
/// --reproducible.
class RunIdentity {
 public:
  /// Reads every file that the deck names. Throws InputError, naming the difference, where the run
  /// in `checkpoint` can't go on as this one. Stages that it has not begun are free to differ.
  RunIdentity(const Program& program, deck::Deck deck, const Options& options,
              const Archive* checkpoint);

  /// Adds what is known once the inputs are loaded: the defaults that follow from them, and the
  /// files that they include. Throws like the constructor, and if an input has changed since it was
  /// first read.
  void complete(const deck::Deck& loaded, const std::vector<std::filesystem::path>& included,
                const Archive* checkpoint);

  const std::vector<Input>& inputs() const { return inputs_; }

  void save(Archive& archive) const;
  /// The path and hash of each input, by its key.
  Report describe_inputs() const;

 private:
  void require_continuation_of(const Archive& checkpoint, deck::Defaults defaults) const;
  std::optional<std::string> find_difference(const Archive& checkpoint,
                                             deck::Defaults defaults) const;
  void require_unchanged_inputs() const;
  std::string entry_of(std::size_t input) const;

  const Program& program_;
  const Options& options_;
  deck::Deck deck_;
  std::string deck_text_;
  std::optional<std::string> first_deck_;  ///< Where release 0.1 began the run.
  /// The files that the deck names, and then the included ones in the order of reading.
  std::vector<Input> inputs_;
  /// For each file that the deck names: the path that was read, and its modification time.
  std::vector<std::pair<std::filesystem::path, std::filesystem::file_time_type>> stamps_;
};

}  // namespace roil::driver
