#include <algorithm>
#include <map>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "roil/driver/commands/commands.hpp"
#include "roil/io/text/text_file.hpp"

namespace roil::driver {
namespace {

namespace fs = std::filesystem;

struct Example {
  std::string description;
  std::vector<fs::path> files;  ///< The deck first.
};

/// An example is a folder NAME with a deck NAME.yaml, whose first line is a comment on it. Throws
/// InputError if there is no such deck, or if it is another program's.
Example read_example(const Program& program, const fs::path& folder) {
  const fs::path path = folder / (folder.filename().string() + ".yaml");
  const std::string text = read_text(path);
  resolve(deck::parse_yaml(text, path.string()), program.schema, folder);
  const std::size_t start = text.find_first_not_of("# ");
  Example example{text.substr(start, text.find('\n') - start), {path}};
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (entry.is_regular_file() && entry.path() != path) example.files.push_back(entry.path());
  }
  std::sort(example.files.begin() + 1, example.files.end());
  return example;
}

std::map<std::string, Example> find_examples(const Program& program) {
  const fs::path prefix = fs::canonical("/proc/self/exe").parent_path().parent_path();
  const fs::path root = prefix / "share/roil/inputs";
  if (!is_directory(root)) throw InputError(root.string() + ": no examples are installed here");
  std::map<std::string, Example> examples;
  for (const fs::directory_entry& entry : fs::directory_iterator(root)) {
    const fs::path& folder = entry.path();
    try {
      examples.emplace(folder.filename().string(), read_example(program, folder));
    } catch (const InputError&) {
      continue;
    }
  }
  return examples;
}

/// Copies all of the files into the current folder, or none.
std::vector<std::string> copy_here(const std::vector<fs::path>& files, bool overwrite) {
  std::vector<std::string> names;
  std::vector<fs::path> needed;
  for (const fs::path& file : files) {
    const fs::path name = file.filename();
    names.push_back(name.string());
    if (exists(name) && read_text(name) == read_text(file)) continue;
    if (exists(name) && !overwrite) {
      throw InputError(name.string() + ": differs from the example's; --overwrite replaces it");
    }
    needed.push_back(file);
  }
  for (const fs::path& file : needed) {
    copy_file(file, file.filename(), fs::copy_options::overwrite_existing);
    permissions(file.filename(), fs::perms::owner_write, fs::perm_options::add);
  }
  return names;
}

}  // namespace

Report init(const Program& program, const Options& options) {
  const std::map<std::string, Example> examples = find_examples(program);
  Report report;
  std::vector<std::string> names;
  for (const auto& [name, example] : examples) {
    names.push_back(name);
    report["examples"][name] = example.description;
  }
  if (options.subject.empty()) return report;

  const auto found = examples.find(options.subject);
  if (found == examples.end()) {
    throw InputError(fmt::format("no example is called '{}'; there are {}", options.subject,
                                 fmt::join(names, ", ")));
  }
  const std::vector<std::string> files = copy_here(found->second.files, options.overwrite);
  Report copied;
  copied["files"] = Report::list(files);
  copied["next"] = fmt::format("{} run {}", program.name, files.front());
  return copied;
}

}  // namespace roil::driver
