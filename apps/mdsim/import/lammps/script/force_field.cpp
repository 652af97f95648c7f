#include "roil/mdsim/import/lammps/script/force_field.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "roil/io/formats/lammps/bonded_styles.hpp"
#include "roil/io/formats/lammps/potentials/potentials.hpp"

namespace roil::mdsim::importer {
namespace {

/// In a dimension, `_` stands for a blank.
constexpr KnownPairStyle known_pair_styles[] = {
    {"lj/cut", "lennard-jones", "epsilon:E sigma:L"},
    {"lj/charmm", "lennard-jones", "epsilon:E sigma:L"},
    {"lj/charmmfsw", "lennard-jones", "epsilon:E sigma:L"},
    {"morse", "morse", "depth:E alpha:/L r0:L"},
    {"buck", "buckingham", "a:E rho:L c:E_L^6"},
    {"yukawa", "yukawa", "a:E_L"},
    {"soft", "soft", "a:E"},
    {"dpd", "dpd", "a:E/L"},
    {"zbl", "zbl", "z1: z2:"},
    {"table", "table", ""},
    {"zero", "none", ""},
    {"none", "none", ""},
    {"eam", "eam", "", true},
    {"eam/alloy", "eam", "", true},
    {"eam/fs", "eam", "", true},
    {"adp", "adp", "", true},
    {"tersoff", "tersoff", "", true},
    {"sw", "stillinger-weber", "", true},
    {"nep", "nep", "", true}};

void add_pair_style(ScriptForces& forces, Command style) {
  const std::string name = style.words[1] = lammps::base_style(style[1]);
  if (!find_pair_style(name)) {
    std::vector<std::string> names = {"lj/cut/coul/long", "lj/charmm/coul/long", "hybrid/overlay"};
    for (const KnownPairStyle& known : known_pair_styles) names.emplace_back(known.name);
    style.fail_for_word(name, "style", names);
  }
  if (!forces.pair_styles.emplace(name, style).second) style.fail("Roil takes each style once");
}

/// The elements on the first line of a NEP model.
std::vector<std::string> nep_elements(const std::string& path, std::size_t count) {
  TextFile file(path);
  const Record header = file.record("its header");
  std::vector<std::string> elements;
  for (std::size_t k = 0; k < count; ++k) elements.emplace_back(header[2 + k]);
  return elements;
}

/// Takes the elements of a many-body `pair_coeff`. As in LAMMPS, an EAM file brings masses.
void read_manybody_line(ScriptState& state, const PairCoefficient& line) {
  ScriptAtoms& atoms = *state.atoms;
  const Command &command = line.command, &style = state.forces.pair_styles.at(line.style);
  const bool style_has_file = line.style == "nep" && style.size() > 2;
  const std::string path =
      style_has_file ? state.find_file(style, 2) : state.find_file(command, line.first);
  if (line.style != "eam") {
    const std::size_t first = std::min(line.first + (style_has_file ? 0 : 1), command.size());
    std::vector<std::string> elements(command.words.begin() + static_cast<std::ptrdiff_t>(first),
                                      command.words.end());
    if (elements.empty() && line.style == "nep") elements = nep_elements(path, atoms.type_count);
    if (std::ssize(elements) != atoms.type_count) {
      command.fail(fmt::format("expected an element for each of the {} types", atoms.type_count));
    }
    if (std::ranges::count(elements, "NULL") > 0) {
      command.fail("Roil's many-body potentials act on all types, so none can be NULL");
    }
    atoms.elements = elements;
  }
  if (!line.style.starts_with("eam") && line.style != "adp") return;
  for (const int type : line.types[0]) atoms.masses.erase(type);
  if (line.style != "eam" || atoms.data) return;
  // With no element, a generated atom has no other source of its mass.
  const double mass = lammps::read_eam({path}, {""}).masses[0];
  for (const int type : line.types[0]) atoms.masses[type] = mass;
}

lammps::Kind bonded_kind(const Command& command) {
  const std::string word = command[0].substr(0, command[0].find('_'));
  return static_cast<lammps::Kind>(std::ranges::find(lammps::kind_names, word) -
                                   lammps::kind_names.begin());
}

}  // namespace

const KnownPairStyle* find_pair_style(std::string_view name) {
  if (name == "coul/long" || name == "coul/cut") name = "zero";
  for (const std::string_view ending : {"/coul/long", "/coul/cut"}) {
    if (name.ends_with(ending) && is_listed(name.substr(0, name.size() - ending.size()),
                                            "lj/cut lj/charmm lj/charmmfsw buck")) {
      name.remove_suffix(ending.size());
    }
  }
  const auto* found = std::ranges::find(known_pair_styles, name, &KnownPairStyle::name);
  return found == std::end(known_pair_styles) ? nullptr : found;
}

void set_pair_style(ScriptState& state, const Command& command) {
  ScriptForces& forces = state.forces;
  const std::string name = lammps::base_style(command[1]);
  // The same style again keeps its coefficients and what `pair_modify` has set.
  const bool is_hybrid = name == "hybrid" || name == "hybrid/overlay";
  if (is_hybrid || forces.is_hybrid || !forces.pair_styles.contains(name)) {
    forces.pair_coefficients.clear();
    forces.shifts = forces.has_tail = false;
    forces.mixing.clear();
  }
  forces.pair_styles.clear();
  forces.pair_style.reset();
  forces.is_hybrid = is_hybrid;
  forces.is_overlay = name == "hybrid/overlay";
  if (!is_hybrid) add_pair_style(forces, command);
  for (std::size_t column = 2; is_hybrid && column < command.size();) {
    Command style{command.place, {command[0], command[column]}};
    const auto is_argument = [&](const std::string& word) {
      const bool takes_word = style.size() == 2 && is_listed(style[1], "table nep") &&
                              !find_pair_style(lammps::base_style(word));
      return takes_word || looks_numeric(word) || word == unknown_value;
    };
    while (++column < command.size() && is_argument(command[column])) {
      style.words.push_back(command[column]);
    }
    add_pair_style(forces, style);
  }
  forces.pair_style = command;
}

void add_pair_coefficients(ScriptState& state, const Command& command) {
  ScriptForces& forces = state.forces;
  if (!forces.pair_style) command.fail_for_missing("there is no 'pair_style' yet");
  PairCoefficient line{
      command,
      forces.is_hybrid ? lammps::base_style(command[3]) : forces.pair_styles.begin()->first,
      forces.is_hybrid ? 4U : 3U,
      {read_types(state, command, 1), read_types(state, command, 2)}};
  if (line.style != "none" && !forces.pair_styles.contains(line.style)) {
    command.fail(fmt::format("'pair_style' has no style '{}'", printable(line.style)));
  }
  if (line.types[0].size() == 1 && line.types[1].size() == 1 && line.types[0] > line.types[1]) {
    std::swap(line.types[0], line.types[1]);
  }
  if (line.types[0].front() > line.types[1].back()) command.fail("the lower types come first");
  if (find_pair_style(line.style)->is_manybody) read_manybody_line(state, line);
  forces.pair_coefficients.push_back(line);
  forces.soft_strength.reset();
}

void add_file_coefficients(ScriptState& state) {
  if (!state.forces.pair_style) return;
  for (const char* name : {"Pair Coeffs", "PairIJ Coeffs"}) {
    const lammps::Section* section = state.atoms->data->find(name);
    if (!section) continue;
    for (const Record& row : section->rows) {
      Command command{row.text(), {"pair_coeff"}};
      if (section->heading.words[0] == "Pair") command.words.emplace_back(row[0]);
      command.words.insert(command.words.end(), row.words.begin(), row.words.end());
      add_pair_coefficients(state, command);
      state.forces.pair_coefficients.back().is_from_file = true;
    }
  }
}

void modify_pair(ScriptState& state, const Command& command) {
  ScriptForces& forces = state.forces;
  for (const auto& [keyword, column] :
       command.keywords(1, "shift:1 tail:1 mix:1 table:1 tabinner:1 neigh/trim:1 nofdotr:0")) {
    if (keyword == "shift") forces.shifts = command.is_yes(column);
    if (keyword == "tail") forces.has_tail = command.is_yes(column);
    if (keyword == "mix") {
      forces.mixing =
          std::array{"geometric", "arithmetic",
                     "sixth-power"}[command.choice(column, "geometric arithmetic sixthpower")];
    }
  }
}

void set_bonded_style(ScriptState& state, const Command& command) {
  const lammps::Kind kind = bonded_kind(command);
  std::vector<std::string> names = {"zero", "none"};
  for (const lammps::BondedStyle& style : lammps::bonded_styles()) {
    if (style.kind == kind) names.emplace_back(style.name);
  }
  state.forces.bonded_styles[kind - 1].reset();
  const bool is_hybrid = command[1] == "hybrid";
  for (std::size_t column = is_hybrid ? 2 : 1; column < (is_hybrid ? command.size() : 2);
       ++column) {
    const std::string name = lammps::base_style(command[column]);
    if (std::ranges::count(names, name) == 0) command.fail_for_word(name, "style", names);
  }
  state.forces.bonded_styles[kind - 1] = command;
}

void add_bonded_coefficients(ScriptState& state, const Command& command) {
  const lammps::Kind kind = bonded_kind(command);
  const std::optional<Command>& style = state.forces.bonded_styles[kind - 1];
  if (!style) command.fail_for_missing("there is no style for these coefficients yet");
  const bool is_hybrid = (*style)[1] == "hybrid";
  if (is_hybrid && style->size() > 3) {
    command.fail("Roil takes the coefficients of several hybrid styles only from the data file");
  }
  std::vector<std::string> numbers;
  for (std::size_t column = is_hybrid ? 3 : 2; column < command.size(); ++column) {
    numbers.push_back(fmt::format("{}", command.number(column)));
  }
  for (const int type : read_types(state, command, 1, kind)) {
    if (numbers.empty() || state.atoms->data->counts[kind] == 0) break;
    state.forces.keys.set(fmt::format("system.lammps.{}.{}", command[0], type + 1),
                          yaml_list(numbers), command.place);
  }
}

void set_special_bonds(ScriptState& state, const Command& command) {
  Vec3d lj{}, coulomb{};
  const auto keywords = command.keywords(
      1, "amber:0 charmm:0 dreiding:0 fene:0 lj/coul:3 lj:3 coul:3 angle:1 dihedral:1");
  for (std::size_t column = 1; column < command.size(); ++column) {
    const std::string& word = command[column];
    if (word == "amber") lj = {0, 0, 0.5}, coulomb = {0, 0, 5.0 / 6};
    if (word == "charmm") lj = coulomb = {};
    if (word == "dreiding") lj = coulomb = {0, 0, 1};
    if (word == "fene") lj = coulomb = {0, 1, 1};
    if (is_listed(word, "lj/coul lj")) lj = command.vector(column + 1);
    if (is_listed(word, "lj/coul coul")) coulomb = command.vector(column + 1);
    if (is_listed(word, "angle dihedral") && command.is_yes(column + 1)) {
      command.fail("Roil weights 1-3 and 1-4 pairs by their bonds alone");
    }
  }
  Entry& keys = state.forces.keys;
  keys.set("forces.special_bonds.lj", state.show(lj, ""), command.place);
  keys.set("forces.special_bonds.coulomb", state.show(coulomb, ""), command.place);
}

void set_kspace_style(ScriptState& state, const Command& command) {
  state.forces.kspace_style.reset();
  state.forces.slab.reset();
  const Command style{command.place, {command[0], lammps::base_style(command[1])}};
  if (style.choice(1, "none pppm ewald pppm/cg pppm/stagger") == 0) return;
  command.positive(2);
  state.forces.kspace_style = command;
}

void modify_kspace(ScriptState& state, const Command& command) {
  // All but `slab` only set the accuracy, which the deck's tolerance does.
  const auto keywords =
      command.keywords(1,
                       "mesh:3 order:1 gewald:1 diff:1 minorder:1 overlap:1 kmax/ewald:3 force:1 "
                       "fftbench:1 collective:1 slab:1");
  if (!keywords.contains("slab")) return;
  if (command[keywords.at("slab")] == "nozforce") command.fail("Roil keeps the forces along z");
  state.forces.slab = command;
}

void set_dielectric(ScriptState& state, const Command& command) {
  state.forces.permittivity = command.positive(1);
}

}  // namespace roil::mdsim::importer
