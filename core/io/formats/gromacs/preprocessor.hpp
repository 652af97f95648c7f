#pragma once

#include <deque>
#include <map>

#include "roil/io/formats/common/unit_cell.hpp"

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

  Place end() const { return files_.front().place(); }
  /// Whether `name` is defined, by the lines that were read so far.
  bool defines(std::string_view name) const { return macros_.contains(name); }

 private:
  struct Condition {
    Place place;
    bool holds, has_else;
  };

  void read(const std::filesystem::path& path);
  std::optional<Record> next_record(TextFile& file);
  /// Returns whether the directive was one of the conditional ones.
  bool decide(const Record& line, std::vector<Condition>& conditions) const;
  void obey(const Record& line, const std::filesystem::path& path);
  void include(const Record& line, const std::filesystem::path& from);
  void expand(const Place& place, std::string_view word, std::vector<std::string_view>& words,
              int depth);

  std::vector<std::filesystem::path> folders_, open_;
  std::map<std::string, std::vector<std::string_view>, std::less<>> macros_;
  std::map<std::filesystem::path, std::size_t> sizes_;
  std::size_t bytes_again_ = 0, macro_words_ = 0;
  // Records are views of these, and a deque never moves what it holds.
  std::deque<TextFile> files_;
  std::deque<std::string> joined_lines_;
};

}  // namespace roil::gromacs
