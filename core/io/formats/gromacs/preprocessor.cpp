#include "roil/io/formats/gromacs/preprocessor.hpp"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "roil/io/formats/common/read_options.hpp"
#include "roil/io/text/records.hpp"

namespace roil::gromacs {
namespace {

namespace fs = std::filesystem;

/// Where GROMACS itself finds its force fields.
std::vector<fs::path> library_folders() {
  std::vector<fs::path> folders;
  const char* list = std::getenv("GMXLIB");
  for (std::string_view rest = list ? list : ""; !rest.empty();) {
    const std::string_view folder = rest.substr(0, rest.find(':'));
    folders.emplace_back(folder);
    rest.remove_prefix(std::min(folder.size() + 1, rest.size()));
  }
  if (const char* data = std::getenv("GMXDATA")) folders.push_back(fs::path(data) / "top");
  folders.emplace_back("/usr/local/gromacs/share/gromacs/top");
  folders.emplace_back("/usr/share/gromacs/top");
  return folders;
}

/// Falls back on `path` for a file that has no name on the disk, such as a shell's here-document.
fs::path canonical_path(const fs::path& path) {
  std::error_code nameless;
  const fs::path found = fs::canonical(path, nameless);
  return nameless ? path : found;
}

}  // namespace

Preprocessor::Preprocessor(const fs::path& path, const ReadOptions& options)
    : folders_(options.include_dirs) {
  for (const fs::path& folder : library_folders()) folders_.push_back(folder);
  for (std::string_view define : options.defines) {
    if (define.starts_with("-D")) define.remove_prefix(2);
    const std::string_view name = define.substr(0, define.find('='));
    macros_[std::string(name)] =
        split_words(define.substr(std::min(name.size() + 1, define.size())));
  }
  read(path);
}

std::optional<Record> Preprocessor::next_record(TextFile& file) {
  const auto line = file.next_line();
  if (!line) return std::nullopt;
  std::string_view text = line->text;
  if (text.ends_with('\\')) {
    std::string& joined = joined_lines_.emplace_back(text);
    while (joined.ends_with('\\')) {
      joined.back() = ' ';
      if (const auto more = file.next_line()) joined += more->text;
    }
    text = joined;
  }
  text = trim(text);
  const bool is_directive = text.starts_with('#');
  Record record = file.split(text.substr(is_directive ? 1 : 0), ';');
  if (is_directive) record.words.insert(record.words.begin(), "#");
  record.line = line->number;
  return record;
}

void Preprocessor::read(const fs::path& path) {
  TextFile& file = files_.emplace_back(path);
  include_stack_.push_back(canonical_path(path));
  file_sizes_[include_stack_.back()] = file.text().size();
  std::vector<Condition> conditions;
  while (auto line = next_record(file)) {
    if (line->size() == 0) continue;
    const bool is_directive = (*line)[0] == "#";
    if (is_directive && (line->size() == 1 || apply_conditional(*line, conditions))) continue;
    if (std::any_of(conditions.begin(), conditions.end(), [](auto& c) { return !c.holds; }))
      continue;
    if (is_directive) {
      apply_directive(*line, path);
      continue;
    }
    Record expanded{*line};
    expanded.words.clear();
    for (const std::string_view word : line->words) expand(*line, word, expanded.words, 0);
    if (expanded.size() == 0) continue;
    lines.push_back(std::move(expanded));
    in_leap_order.push_back(defines("_FF_AMBER_LEAP_ATOM_REORDERING"));
  }
  if (!conditions.empty()) conditions.back().location.fail("this condition has no #endif");
  include_stack_.pop_back();
}

bool Preprocessor::apply_conditional(const Record& line, std::vector<Condition>& conditions) const {
  const std::string_view word = line[1];
  if (word == "if" || word == "elif") {
    line.fail(fmt::format("topologies have #ifdef and #ifndef, but no #{}", word));
  }
  if (word == "ifdef" || word == "ifndef") {
    if (line.size() < 3) line.fail(fmt::format("#{} needs a name", word));
    line.require_at_most(conditions.size() + 1, limits::depth, "nested conditions");
    conditions.push_back({line, macros_.contains(line[2]) == (word == "ifdef"), false});
    return true;
  }
  if (word != "else" && word != "endif") return false;
  if (conditions.empty() || (word == "else" && conditions.back().has_else)) {
    line.fail(fmt::format("this #{} belongs to no #ifdef", word));
  }
  conditions.back().holds = !conditions.back().holds;
  conditions.back().has_else = true;
  if (word == "endif") conditions.pop_back();
  return true;
}

void Preprocessor::apply_directive(const Record& line, const fs::path& path) {
  const std::string_view word = line[1];
  if (word.starts_with("include")) return include(line, path);
  if (word == "error") line.fail("#error " + line.joined(2));
  if (word != "define" && word != "undef") {
    line.fail(fmt::format("#{} is no directive; comments start with ';'", printable(word)));
  }
  if (line.size() < 3) line.fail(fmt::format("#{} needs a name", word));
  const std::string name(line[2]);
  macros_[name].assign(line.words.begin() + 3, line.words.end());
  if (word == "undef") macros_.erase(name);
}

void Preprocessor::include(const Record& line, const fs::path& from) {
  const std::string text = line.joined();
  const std::size_t open = text.find_first_of("\"<"), close = text.find_first_of("\">", open + 1);
  if (open == std::string::npos || close == std::string::npos) {
    line.fail("#include needs a file's name in plain quotation marks");
  }
  const std::string name = text.substr(open + 1, close - open - 1);
  std::vector<fs::path> folders = folders_;
  folders.insert(folders.begin(), from.parent_path());
  for (const fs::path& folder : folders) {
    for (const fs::path& path : {folder / name, folder / (name + ".gz")}) {
      std::error_code unreadable;
      if (!fs::is_regular_file(path, unreadable)) continue;
      if (std::count(include_stack_.begin(), include_stack_.end(), canonical_path(path)) > 0) {
        line.fail(fmt::format("'{}' is being read already: the includes form a cycle", name));
      }
      included.push_back(path);
      line.require_at_most(include_stack_.size(), limits::depth, "nested includes");
      line.require_at_most(included.size(), limits::includes, "includes");
      if (const auto known = file_sizes_.find(canonical_path(path)); known != file_sizes_.end()) {
        line.require_at_most(bytes_included_again_ += known->second, limits::bytes_included_again,
                             "bytes of files that are included again");
      }
      return read(path);
    }
  }
  line.fail(fmt::format("'{}' was not found; add its folder to 'include_dirs' or to GMXLIB", name));
}

void Preprocessor::expand(const TextLocation& location, std::string_view word,
                          std::vector<std::string_view>& words, int depth) {
  if (word.starts_with('-') && defines(word.substr(1))) {
    const std::size_t first = words.size();
    expand(location, word.substr(1), words, depth);
    words[first] = joined_lines_.emplace_back(fmt::format("-{}", words[first]));
    return;
  }
  const auto macro = macros_.find(word);
  // As in grompp, a macro without a value is only a switch.
  if (macro == macros_.end() || macro->second.empty()) return words.push_back(word);
  if (depth > 16) location.fail(fmt::format("the macro '{}' is defined by itself", word));
  location.require_at_most(macro_words_ += macro->second.size(), limits::words_from_macros,
                           "words from macros");
  for (const std::string_view part : macro->second) expand(location, part, words, depth + 1);
}

}  // namespace roil::gromacs
