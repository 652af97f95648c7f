#include "roil/mdsim/features/plumed/plumed_folder.hpp"

#include <algorithm>
#include <set>
#include <string>

#include <fmt/core.h>

#include "roil/io/output/files/durable_file.hpp"
#include "roil/io/text/records.hpp"
#include "roil/io/text/text_file.hpp"

namespace roil::mdsim {
namespace {

namespace fs = std::filesystem;

/// Copies a PLUMED input, and each file that a value in it names. A path that leaves the input's
/// folder is made absolute instead.
class PlumedInputCopier {
 public:
  PlumedInputCopier(fs::path from, fs::path to) : from_(std::move(from)), to_(std::move(to)) {}

  void copy_input(const fs::path& name) {
    if (!inputs_.insert(name.lexically_normal()).second) return;
    TextFile file(from_ / name);
    std::string text;
    while (const auto line = file.next_line()) text += copy_files_of(line->text) + '\n';
    create_directories((to_ / name).parent_path());
    write_bytes(to_ / name, text);
  }

 private:
  std::string copy_files_of(std::string_view line) {
    constexpr std::string_view separators = " \t=,{}";
    line = line.substr(0, line.find('#'));
    const auto has = [&](const char* word) { return line.find(word) != std::string_view::npos; };
    const bool includes = has("INCLUDE");
    // An input that restarts by itself goes on from the files of its biases' default names.
    if (has("RESTART")) {
      for (const char* name : {"HILLS", "KERNELS", "DELTAFS"}) place_of(name, false);
    }
    const bool reads_its_file = includes || has("EXTERNAL") || has("READ ") || has("LOAD");
    std::string copy, keyword;
    while (!line.empty()) {
      const std::size_t end =
          std::clamp<std::size_t>(line.find_first_of(separators), 1, line.size());
      const bool is_separator = separators.find(line.front()) != std::string_view::npos;
      const std::string word(line.substr(0, is_separator ? 1 : end));
      line.remove_prefix(word.size());
      if (is_separator || copy.empty() || copy.back() == ' ' || copy.back() == '\t') {
        if (!is_separator) keyword = word;
        copy += word;
        continue;
      }
      const bool is_output =
          keyword == "FILE" ? !reads_its_file : keyword == "OFILE" || keyword.ends_with("WFILE");
      if (is_output) make_room_for(keyword, word);
      copy += place_of(word, includes);
    }
    return copy;
  }

  static bool leaves_folder(const fs::path& name) {
    return name.is_absolute() || *name.lexically_normal().begin() == "..";
  }

  /// A file elsewhere would be replaced by `check`, and not be cut back by a resume.
  void make_room_for(const std::string& keyword, const std::string& name) const {
    if (name == "/dev/null") return;
    if (leaves_folder(name)) {
      throw InputError(
          fmt::format("{}={} lies outside of the folder that PLUMED writes to; give a plain name",
                      keyword, name));
    }
    create_directories((to_ / name).parent_path());
  }

  std::string place_of(const std::string& word, bool is_input) {
    const fs::path name = fs::path(word).lexically_normal();
    std::error_code no_file;
    if (name.is_absolute() || !is_regular_file(from_ / name, no_file)) return word;
    if (leaves_folder(name)) {
      const std::string whole = canonical(from_ / name);
      return whole.find(' ') == std::string::npos ? whole : '{' + whole + '}';
    }
    if (is_input) {
      copy_input(name);
    } else {
      create_directories((to_ / name).parent_path());
      copy_file(from_ / name, to_ / name, fs::copy_options::skip_existing);
      permissions(to_ / name, fs::perms::owner_write, fs::perm_options::add);
    }
    return word;
  }

  fs::path from_, to_;
  std::set<fs::path> inputs_;
};

/// The values of keywords such as GRID_WFILE and STATE_WFILE.
std::set<std::string> replaced_plumed_files(const fs::path& input) {
  constexpr std::string_view keyword = "WFILE=";
  std::set<std::string> names;
  TextFile file(input);
  while (const auto record = file.next_record()) {
    for (const std::string_view word : record->words) {
      if (const std::size_t at = word.find(keyword); at != std::string_view::npos)
        names.emplace(word.substr(at + keyword.size()));
    }
  }
  return names;
}

}  // namespace

void make_plumed_folder(const fs::path& input, const fs::path& folder) {
  with_output_errors(folder, [&] {
    for (int number = 1; exists(folder); ++number) {
      const fs::path old = fmt::format("{}.old{}", folder.string(), number);
      if (!exists(old)) fs::rename(folder, old);
    }
    create_directories(folder);
  });
  PlumedInputCopier(input.parent_path(), folder).copy_input(input.filename());
}

Archive mark_plumed_files(const fs::path& folder, const fs::path& input) {
  const std::set<std::string> replaced = replaced_plumed_files(folder / input);
  Archive marks;
  with_output_errors(folder, [&] {
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
      const std::string name = entry.path().lexically_relative(folder);
      // PLUMED itself replaces its log and its backups, and never reads them.
      if (!entry.is_regular_file() || name == "plumed.log" || name.starts_with("bck.")) continue;
      if (replaced.contains(name)) {
        if (entry.file_size() > 0) marks.put(name, read_text(entry.path()));
        continue;
      }
      sync_to_disk(entry.path());
      marks.put(name, Archive::Integers{static_cast<std::int64_t>(entry.file_size())});
    }
    sync_to_disk(folder);
  });
  return marks;
}

void rewind_plumed_files(const fs::path& folder, const Archive& marks) {
  for (const auto& entry : marks.entries()) {
    const fs::path name = entry.first, path = folder / name;
    if (name.is_absolute() || std::ranges::count(name, fs::path("..")) > 0)
      throw InputError("the checkpoint names a file outside of PLUMED's folder");
    if (const auto* contents = std::get_if<std::string>(&entry.second)) {
      with_output_errors(path, [&] { write_bytes(path, *contents); });
      continue;
    }
    const auto size = static_cast<std::uintmax_t>(marks.get<Archive::Integers>(name, 1).front());
    if (!is_regular_file(path) || file_size(path) < size) {
      throw InputError(fmt::format(
          "{}: is missing, or shorter than at the checkpoint, so PLUMED can't go on from it",
          path.string()));
    }
    if (file_size(path) > size) with_output_errors(path, [&] { resize_file(path, size); });
  }
}

}  // namespace roil::mdsim
