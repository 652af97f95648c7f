#include "roil/mdsim/import/gromacs/defines.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>

#include <fmt/format.h>

#include "roil/io/formats/system_files.hpp"
#include "roil/model/errors.hpp"

namespace roil::mdsim::importer {
namespace {

/// The force constants along x, y and z, by atom.
using RestraintConstants = std::map<int, Vec3d>;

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

bool switches_restraints(const std::string& define) {
  return define.substr(0, define.find('=')).find("POSRE") != std::string::npos;
}

RestraintConstants read_restraints(const std::string& topology, const ReadOptions& options) {
  RestraintConstants constants;
  for (const PositionRestraint& restraint : read_topology(topology, options).restraints) {
    if (restraint.k == Vec3d{}) continue;
    for (const int atom : restraint.atoms) constants[atom] += restraint.k;
  }
  return constants;
}

/// The factor that turns `base` into `own`, if there is one.
std::optional<double> common_factor(const RestraintConstants& own, const RestraintConstants& base) {
  if (own.size() != base.size()) return std::nullopt;
  const double factor = norm(own.begin()->second) / norm(base.begin()->second);
  const bool agrees = std::ranges::equal(own, base, [&](const auto& a, const auto& b) {
    return a.first == b.first && norm(a.second - b.second * factor) <= 1e-9 * norm(a.second);
  });
  return agrees ? std::optional(factor) : std::nullopt;
}

void add_listed_restraints(Entry& stage, const RestraintConstants& constants,
                           const std::string& place) {
  // By force constant and by the axes that have it.
  std::map<std::pair<double, std::vector<std::string>>, std::vector<int>> sets;
  for (const auto& [atom, k] : constants) {
    std::map<double, std::vector<std::string>> axes;
    for (int axis = 0; axis < 3; ++axis) {
      if (k[axis] != 0) axes[k[axis]].emplace_back(1, "xyz"[axis]);
    }
    for (const auto& key : axes) sets[key].push_back(atom);
  }
  stage.at("restraints", place)
      .note("The topology's position restraints, under this run's defines.");
  for (const auto& [key, atoms] : sets) {
    Entry& item = stage.append("restraints", place);
    item.set("k", yaml_number(key.first, "kJ/mol/nm^2"));
    if (key.second.size() < 3) item.set("axes", yaml_list(key.second));
    item.set("reference", "input");
    item.set("select", "index " + range_list(atoms));
  }
}

void set_text_list(Entry& shared, const char* path, std::vector<std::string> texts,
                   const std::string& place) {
  std::ranges::sort(texts);
  std::ranges::transform(texts, texts.begin(), yaml_text);
  if (!texts.empty()) shared.set(path, yaml_list(texts), place);
}

}  // namespace

ReadOptions mdp_read_options(const Settings& mdp) {
  const std::vector<std::string> folders = read_flags(mdp, "include", "-I");
  return {.include_dirs = {folders.begin(), folders.end()},
          .defines = read_flags(mdp, "define", "-D")};
}

void add_defines(const Request& request, const std::vector<Settings>& files,
                 std::vector<ImportedRun>& runs, Problems& problems) {
  // The deck's topology has the restraints of the first run that has any.
  RestraintConstants base;
  std::vector<std::string> base_defines, folders;
  std::vector<std::vector<std::string>> other_defines(files.size());
  for (std::size_t i = 0; i < files.size(); ++i) {
    const std::string& place = files[i].place("define");
    for (const std::string& folder : read_flags(files[i], "include", "-I")) {
      if (std::ranges::count(folders, folder) == 0) folders.push_back(folder);
    }
    const ReadOptions options{.include_dirs = {folders.begin(), folders.end()},
                              .defines = read_flags(files[i], "define", "-D")};
    std::ranges::remove_copy_if(options.defines, std::back_inserter(other_defines[i]),
                                switches_restraints);
    RestraintConstants own;
    try {
      own = read_restraints(request.topology, options);
    } catch (const InputError& error) {
      problems.add(error.what());
    }
    if (own.empty()) continue;
    if (base.empty()) {
      base = own;
      std::ranges::copy_if(options.defines, std::back_inserter(base_defines), switches_restraints);
    }
    if (const auto factor = common_factor(own, base)) {
      runs[i]
          .stage.set("topology_restraints", yaml_number(*factor), place)
          .note("They hold the input coordinates, which follow the box.");
    } else {
      add_listed_restraints(runs[i].stage, own, place);
    }
  }
  for (std::size_t i = 0; i < files.size(); ++i) {
    other_defines[i].insert(other_defines[i].end(), base_defines.begin(), base_defines.end());
    set_text_list(runs[i].shared, "system.defines", other_defines[i], files[i].place("define"));
    set_text_list(runs[i].shared, "system.include_dirs", folders, files[i].place("include"));
  }
}

}  // namespace roil::mdsim::importer
