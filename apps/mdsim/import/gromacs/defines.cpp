#include "roil/mdsim/import/gromacs/defines.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "roil/io/formats/gromacs/model_text.hpp"
#include "roil/io/formats/system_files.hpp"
#include "roil/model/errors.hpp"

namespace roil::mdsim::importer {
namespace {

/// The words of a setting such as "-DA -DB=1", without their `flag`.
std::vector<std::string> read_flags(const Settings& mdp, const char* name, std::string_view flag) {
  std::vector<std::string> values;
  for (const std::string& word : mdp.words(name)) {
    if (word.starts_with(flag) && word.size() > flag.size()) {
      values.push_back(word.substr(flag.size()));
    } else {
      mdp.refuse(name, fmt::format("expected each word to start with {}", flag));
    }
  }
  return values;
}

/// Each NAME or NAME=VALUE, by its name.
using Defines = std::map<std::string, std::string>;

Defines read_defines(const Settings& mdp) {
  Defines defines;
  for (const std::string& define : read_flags(mdp, "define", "-D"))
    defines[define.substr(0, define.find('='))] = define;
  return defines;
}

std::vector<std::string> words_of(const Defines& defines) {
  std::vector<std::string> words;
  for (const auto& [name, define] : defines) words.push_back(define);
  return words;
}

/// What a topology is under various defines.
class TopologyUnderDefines {
 public:
  TopologyUnderDefines(std::string path, const std::vector<std::string>& folders)
      : path_(std::move(path)), folders_(folders.begin(), folders.end()) {}

  /// Those of `defines` that change nothing but restraints.
  Defines restraint_switches(const Defines& defines) {
    if (defines.empty() || model(defines) == model({})) return defines;
    Defines switches;
    for (const auto& [name, define] : defines) {
      Defines others = defines;
      others.erase(name);
      if (model(others) == model(defines)) switches.emplace(name, define);
    }
    return switches;
  }

  /// Throws InputError if the topology can't be read.
  bool has_position_restraints(const Defines& defines) {
    if (!has_restraints_.contains(defines))
      has_restraints_[defines] = !read_topology(path_, options(defines)).restraints.empty();
    return has_restraints_.at(defines);
  }

 private:
  ReadOptions options(const Defines& defines) const {
    return {.include_dirs = folders_, .defines = words_of(defines)};
  }

  /// A number for each distinct model. An error counts as one.
  std::size_t model(const Defines& defines) {
    if (const auto known = models_.find(defines); known != models_.end()) return known->second;
    std::string text;
    try {
      text = gromacs::text_without_restraints(path_, options(defines));
    } catch (const InputError& error) {
      text = error.what();
    }
    return models_[defines] = texts_.try_emplace(std::move(text), texts_.size()).first->second;
  }

  std::string path_;
  std::vector<std::filesystem::path> folders_;
  std::map<std::string, std::size_t> texts_;
  std::map<Defines, std::size_t> models_;
  std::map<Defines, bool> has_restraints_;
};

/// The defines that all runs with steps name, each with its last value.
Defines common_defines(const std::vector<Defines>& defines, const std::vector<ImportedRun>& runs) {
  std::optional<Defines> common;
  for (std::size_t i = runs.size(); i-- > 0;) {
    if (!runs[i].has_steps) continue;
    if (!common) common = defines[i];
    std::erase_if(*common, [&](const auto& entry) { return !defines[i].contains(entry.first); });
  }
  return common.value_or(Defines{});
}

void set_text_list(Entry& keys, const char* path, std::vector<std::string> texts,
                   const std::string& place) {
  std::ranges::transform(texts, texts.begin(), yaml_text);
  if (!texts.empty()) keys.set(path, yaml_list(texts), place);
}

/// Shares out a run's defines between the system and its stage.
void add_defines_of_run(const Defines& own, const Defines& common, TopologyUnderDefines& topology,
                        ImportedRun& run, const std::string& place) {
  Defines shared = own, switches;
  if (run.has_steps && own != common) switches = topology.restraint_switches(own);
  for (const auto& [name, define] : switches) {
    shared.erase(name);
    if (common.contains(name)) shared.emplace(name, common.at(name));
  }
  set_text_list(run.shared, "system.defines", words_of(shared), place);
  if (shared != own) {
    set_text_list(run.stage, "defines", words_of(switches), place);
  } else if (topology.has_position_restraints(own)) {
    run.stage.set("topology_restraints", "1", place);
  }
}

}  // namespace

ReadOptions mdp_read_options(const Settings& mdp) {
  const std::vector<std::string> folders = read_flags(mdp, "include", "-I");
  return {.include_dirs = {folders.begin(), folders.end()},
          .defines = read_flags(mdp, "define", "-D")};
}

void add_defines(const Request& request, const std::vector<Settings>& files,
                 std::vector<ImportedRun>& runs, Problems& problems) {
  std::vector<std::string> folders;
  std::vector<Defines> defines;
  for (const Settings& mdp : files) {
    defines.push_back(read_defines(mdp));
    for (const std::string& folder : read_flags(mdp, "include", "-I")) {
      if (std::ranges::count(folders, folder) == 0) folders.push_back(folder);
    }
  }
  TopologyUnderDefines topology(request.topology, folders);
  const Defines common = common_defines(defines, runs);
  bool is_first = true;
  for (std::size_t i = 0; i < files.size(); ++i) {
    try {
      add_defines_of_run(defines[i], common, topology, runs[i], files[i].place("define"));
    } catch (const InputError& error) {
      problems.add(error.what());
    }
    set_text_list(runs[i].shared, "system.include_dirs", folders, files[i].place("include"));
    for (Entry& key : runs[i].stage.children) {
      if ((key.name == "defines" || key.name == "topology_restraints") &&
          std::exchange(is_first, false)) {
        key.note(fmt::format("Position restraints hold the {} coordinates, scaled with the box.",
                             request.reference.empty() ? "input" : "reference"));
      }
    }
  }
}

}  // namespace roil::mdsim::importer
