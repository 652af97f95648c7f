#pragma once

// The C-like preprocessor of GROMACS's topologies.

#include <deque>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "roil/io/formats/common/read_options.hpp"
#include "roil/io/text/records.hpp"

namespace roil::gromacs {

/// The lines of a topology as `grompp` sees them: with includes read, conditions decided, macros
/// replaced, continued lines joined and comments gone.
class Preprocessor {
 public:
  Preprocessor(const std::filesystem::path& path, const ReadOptions& options);

  std::vector<Record> lines;
  /// For each line, whether _FF_AMBER_LEAP_ATOM_REORDERING is defined there.
  std::vector<bool> in_leap_order;
  std::vector<std::filesystem::path> included;

  /// The last line of the main file.
  TextLocation end() const { return files_.front().location(); }
  /// Whether `name` is defined, by the lines that were read so far.
  bool defines(std::string_view name) const { return macros_.contains(name); }

 private:
  struct Condition {
    TextLocation location;
    bool holds, has_else;
  };

  void read(const std::filesystem::path& path);
  std::optional<Record> next_record(TextFile& file);
  /// Handles #ifdef, #ifndef, #else and #endif. Returns false for any other directive.
  bool apply_conditional(const Record& line, std::vector<Condition>& conditions) const;
  void apply_directive(const Record& line, const std::filesystem::path& path);
  void include(const Record& line, const std::filesystem::path& from);
  void expand(const TextLocation& location, std::string_view word,
              std::vector<std::string_view>& words, int depth);

  std::vector<std::filesystem::path> folders_, include_stack_;
  std::map<std::string, std::vector<std::string_view>, std::less<>> macros_;
  std::map<std::filesystem::path, std::size_t> file_sizes_;
  std::size_t bytes_included_again_ = 0, macro_words_ = 0;
  // Records are views of these, and a deque never moves what it holds.
  std::deque<TextFile> files_;
  std::deque<std::string> joined_lines_;
};

}  // namespace roil::gromacs
