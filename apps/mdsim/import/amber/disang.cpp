#include "roil/mdsim/import/amber/disang.hpp"

#include <algorithm>
#include <filesystem>

#include <fmt/format.h>

#include "roil/io/text/records.hpp"
#include "roil/model/errors.hpp"
#include "roil/model/spelling.hpp"

namespace roil::mdsim::importer {
namespace {

/// The numbers that CHARMM-GUI's README puts in the place of FC, in the order of the steps. It has
/// them in lines such as `sed -e "s/FC/250.0/g"` and `set fc = {'250.0','100.0'}`.
std::vector<std::string> force_constants_of_readme(const std::filesystem::path& path) {
  std::vector<std::string> numbers;
  TextFile file(path);
  while (const auto line = file.next_line()) {
    std::string text(trim(line->text));
    if (text.starts_with('#')) continue;
    if (const std::size_t at = text.find("s/FC/"); at != std::string::npos) {
      text = text.substr(at + 5, text.find('/', at + 5) - at - 5);
    } else if (text.starts_with("set fc")) {
      std::ranges::replace_if(
          text,
          [](char c) { return std::string_view("={}(),'\"").find(c) != std::string_view::npos; },
          ' ');
    } else {
      continue;
    }
    for (const std::string_view word : split_words(text)) {
      if (looks_numeric(word)) numbers.push_back(yaml_number(file.location().real(word)));
    }
  }
  return numbers;
}

/// The N of a name such as "step6.N_equilibration.rest".
std::optional<std::size_t> step_of_name(const std::string& name) {
  const std::size_t dot = name.find('.');
  if (!name.starts_with("step") || dot == std::string::npos || name.find('_') != dot + 2 ||
      !looks_numeric(name.substr(dot + 1, 1))) {
    return std::nullopt;
  }
  return name[dot + 1] - '0';
}

void add_disang(const std::string& name, const std::filesystem::path& folder, Entry& stage,
                const std::string& place) {
  std::error_code missing;
  // Amber looks in the folder that it runs in, which is usually the mdin's.
  for (const std::filesystem::path& path : {folder / name, std::filesystem::path(name)}) {
    if (!exists(path, missing)) continue;
    stage.set("nmr_restraints", yaml_text(path.string()), place);
    return;
  }
  const std::filesystem::path pattern = folder / "dihe.restraint", readme = folder / "README";
  const std::optional<std::size_t> step = step_of_name(name);
  const std::vector<std::string> constants =
      step && exists(pattern, missing) && exists(readme, missing)
          ? force_constants_of_readme(readme)
          : std::vector<std::string>{};
  if (!step || *step >= constants.size())
    throw InputError(fmt::format("{}: there is no file '{}'", place, printable(name)));
  Entry& keys = stage.at("nmr_restraints", place);
  keys.note(fmt::format("This is {}, as the README makes it.", name));
  keys.set("file", yaml_text(pattern.string()));
  keys.set("fc", constants[*step]);
}

}  // namespace

void add_nmr_restraints(const MdinFile& mdin, const std::string& mdin_path, Entry& stage,
                        Problems& problems) {
  for (const auto& [place, text] : mdin.lines) {
    const std::size_t equals = text.find('=');
    if (equals == std::string::npos) continue;
    const std::string_view line = text;
    const std::string kind = lower_case(trim(line.substr(0, equals)));
    if (std::set<std::string>{"noeexp", "shifts", "pcshift", "dipole", "csa"}.contains(kind))
      problems.add(place + ": of Amber's NMR restraints, Roil has only those of DISANG");
    if (kind != "disang") continue;
    try {
      add_disang(std::string(trim(line.substr(equals + 1))),
                 std::filesystem::path(mdin_path).parent_path(), stage, place);
    } catch (const InputError& error) {
      problems.add(error.what());
    }
  }
}

}  // namespace roil::mdsim::importer
