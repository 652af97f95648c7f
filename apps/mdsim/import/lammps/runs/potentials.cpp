#include "roil/mdsim/import/lammps/runs/potentials.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "roil/mdsim/import/lammps/script/force_field.hpp"
#include "roil/model/limits.hpp"

namespace roil::mdsim::importer {
namespace {

class ForceFieldWriter {
 public:
  explicit ForceFieldWriter(ScriptRun& run)
      : run_(run), state_(run.state), script_(state_.forces), atoms_(*state_.atoms) {}

  void write() {
    write_bonded_styles();
    if (!script_.pair_style) {
      throw MissingDefinition(run_.stage.place + ": there is no 'pair_style' yet");
    }
    const Command* coulomb = script_.coulomb_style();
    const Command& named = coulomb ? *coulomb : script_.pair_styles.begin()->second;
    if (atoms_.data && (atoms_.has_charges || takes_file_coefficients())) {
      run_.shared.set("system.lammps.pair_style", named[1], named.place);
    }
    forces_.place = script_.pair_style->place;
    write_manybody();
    if (coulomb && atoms_.has_charges) write_electrostatics(*coulomb);
    write_pairs();
    run_.shared.at("forces", forces_.place).merge(forces_);
  }

 private:
  using Lines = std::vector<const PairCoefficient*>;

  void write_bonded_styles() {
    if (!atoms_.data) return;
    for (const lammps::Kind kind : lammps::bonded_kinds) {
      if (atoms_.data->counts[kind] == 0) continue;
      const std::optional<Command>& style = script_.bonded_styles[kind - 1];
      const std::string key = fmt::format("system.lammps.{}_style", lammps::kind_names[kind]);
      std::string name = style ? lammps::base_style((*style)[1]) : "none";
      if (name == "hybrid" && style->size() == 3) name = lammps::base_style((*style)[2]);
      run_.shared.set(key, name == "none" ? "zero" : name, style ? style->place : atoms_.place);
    }
    if (atoms_.data->counts[lammps::bond_kind] > 0) run_.shared.merge(script_.keys);
  }

  const Command* charmm_style() const {
    for (const auto& [name, command] : script_.pair_styles) {
      if (name.starts_with("lj/charmm")) return &command;
    }
    return nullptr;
  }

  /// The cutoff of the style's own term, without its Coulomb term.
  static double style_cutoff(const Command& style) {
    const bool is_second =
        style[1].starts_with("lj/charmm") || is_listed(style[1], "yukawa dpd zbl");
    return style.positive(is_second ? 3 : 2);
  }

  /// Whether Roil can read all coefficients from the data file, which keeps those of 1-4 pairs.
  bool takes_file_coefficients() const {
    return !script_.is_hybrid && script_.pair_styles.begin()->first.starts_with("lj/") &&
           !script_.pair_coefficients.empty() &&
           std::ranges::all_of(script_.pair_coefficients, &PairCoefficient::is_from_file);
  }

  void write_manybody() {
    std::vector<std::string> files(atoms_.type_count);
    const PairCoefficient* last = nullptr;
    for (const PairCoefficient& line : script_.pair_coefficients) {
      if (!find_pair_style(line.style)->is_manybody) {
        if (!last || (script_.is_overlay && line.style != "none")) continue;
        line.command.fail(
            "Roil can add a pair potential to a many-body one, as 'hybrid/overlay' "
            "does, but not put it in its place");
      }
      if (last && last->style != line.style)
        line.command.fail("a deck has one many-body potential");
      last = &line;
      const Command& style = script_.pair_styles.at(line.style);
      if (line.style != "nep") style.require_end(2);
      const std::string path =
          yaml_text(style.size() > 2 ? state_.find_file(style, 2)
                                     : state_.find_file(line.command, line.first));
      for (const int type : line.types[0]) {
        if (std::ranges::count(line.types[1], type) > 0) files[type] = path;
      }
    }
    if (!last) return;
    if (std::ranges::count(files, "") > 0) {
      last->command.fail("Roil's many-body potentials act on all types");
    }
    Entry& keys = forces_.at("manybody", last->command.place);
    keys.set("type", std::string(find_pair_style(last->style)->type));
    keys.set("file", std::ranges::count(files, files[0]) == std::ssize(files) ? files[0]
                                                                              : yaml_list(files));
    if (state_.units == "real" && last->style != "nep") keys.set("units", "real");
  }

  void write_electrostatics(const Command& style) {
    const double cutoff = style.positive(style.size() - 1);
    const bool is_alone = style[1].starts_with("coul/");
    if (style[1].ends_with("coul/cut")) {
      if (script_.is_hybrid) style.fail("Roil has 'coul/cut' only outside a hybrid style");
      if (takes_file_coefficients() && cutoff != style_cutoff(style)) {
        style.fail("with a data file's coefficients, Roil needs one cutoff");
      }
      forces_.set("cutoff", state_.show(cutoff, "L"));
      forces_.set("electrostatics.method", "reaction-field")
          .note("This gives the forces of coul/cut. Its energy is shifted to zero at the cutoff.");
      forces_.set("electrostatics.dielectric", yaml_number(script_.permittivity));
    } else {
      if (!script_.kspace_style) style.fail_for_missing("needs a 'kspace_style'");
      // The Ewald sum is the same for any cutoff, and one cutoff for both terms is faster.
      forces_.set("cutoff", state_.show(is_alone ? cutoff : style_cutoff(style), "L"));
      // LAMMPS's accuracy is relative to the force between unit charges at unit distance.
      const double unit_force = state_.units == "lj" ? 0.1 : 13.8935;
      set_pme_tolerance(run_.shared, script_.kspace_style->number(2) * unit_force,
                        "the accuracy and the grid of kspace_style", script_.kspace_style->place);
      if (script_.slab) {
        forces_.set("slab_correction", "true", script_.slab->place)
            .note("Roil chooses the empty space between the slab's images.");
      }
    }
    if (script_.permittivity != 1) {
      forces_.set("electrostatics.permittivity", yaml_number(script_.permittivity));
    }
  }

  /// The lines that hold for each pair of types, with the lower type first.
  std::map<AtomPair, Lines> assign_lines() const {
    std::map<AtomPair, Lines> assigned;
    for (const PairCoefficient& line : script_.pair_coefficients) {
      const bool is_manybody = find_pair_style(line.style)->is_manybody;
      for (const int a : line.types[0]) {
        for (const int b : line.types[1]) {
          if (b < a) continue;
          Lines& lines = assigned[{a, b}];
          std::erase_if(lines, [&](const PairCoefficient* other) {
            return !script_.is_overlay || line.style == "none" || other->style == line.style;
          });
          if (!is_manybody) lines.push_back(&line);
        }
      }
    }
    return assigned;
  }

  double cutoff_of(const PairCoefficient& line) const {
    const Command& style = script_.pair_styles.at(line.style);
    const std::size_t column = line.first + (line.style == "dpd" ? 1 : 0) +
                               listed_words(find_pair_style(line.style)->parameters).size();
    const bool has_own = column < line.command.size() && !line.style.starts_with("lj/charmm");
    if (has_own && line.style.ends_with("coul/cut") &&
        line.command.number(line.command.size() - 1) != style.number(style.size() - 1)) {
      line.command.fail("Roil has one Coulomb cutoff for all pairs");
    }
    return has_own ? line.command.number(column) : style_cutoff(style);
  }

  void write_table(const PairCoefficient& line, Entry& item) const {
    item.set("file", yaml_text(state_.find_file(line.command, line.first)));
    item.set("keyword", yaml_text(line.command[line.first + 1]));
    if (line.first + 2 >= line.command.size()) return;
    item.set("cutoff", state_.show(line.command.positive(line.first + 2), "L"));
  }

  /// `strength` replaces the first coefficient.
  Entry make_item(const PairCoefficient& line, std::optional<double> strength) const {
    const KnownPairStyle& known = *find_pair_style(line.style);
    const Command& command = line.command;
    Entry item{.place = command.place};
    const bool is_off = known.type != "none" && known.type != "table" && cutoff_of(line) == 0;
    item.set("type", is_off ? "none" : std::string(known.type));
    if (known.type == "table") write_table(line, item);
    if (known.parameters.empty() || is_off) return item;
    std::size_t column = line.first;
    for (std::string parameter : listed_words(known.parameters)) {
      std::ranges::replace(parameter, '_', ' ');
      const std::size_t colon = parameter.find(':');
      const double value = command.number(column++);
      item.set(parameter.substr(0, colon),
               state_.show(strength.value_or(value), parameter.substr(colon + 1)));
    }
    const Command& style = script_.pair_styles.at(line.style);
    if (line.style == "yukawa") item.set("kappa", state_.show(style.number(2), "/L"));
    if (line.style == "zbl") item.set("switch", state_.show(style.number(2), "L"));
    if (line.style.starts_with("lj/charmm") && column < command.size() &&
        (command.number(column) != command.number(column - 2) ||
         command.number(column + 1) != command.number(column - 1))) {
      command.fail("Roil takes separate 1-4 coefficients only if the data file has all of them");
    }
    item.set("cutoff", state_.show(cutoff_of(line), "L"));
    return item;
  }

  /// Roil mixes Lennard-Jones coefficients itself. This mixes those of the other styles that LAMMPS
  /// mixes.
  std::optional<PairCoefficient> mixed_line(const Lines& a, const Lines& b) const {
    if (a.size() != 1 || b.size() != 1 || a[0]->style != b[0]->style) return std::nullopt;
    PairCoefficient line = *a[0];
    const double first = line.command.number(line.first),
                 second = b[0]->command.number(b[0]->first);
    std::vector<std::string>& words = line.command.words;
    words.resize(line.first);
    if (line.style == "zbl") {
      words.insert(words.end(), {yaml_number(first), yaml_number(second)});
      return line;
    }
    if (!is_listed(line.style, "soft yukawa") || cutoff_of(*a[0]) != cutoff_of(*b[0])) return {};
    words.insert(words.end(),
                 {yaml_number(std::sqrt(first * second)), yaml_number(cutoff_of(*a[0]))});
    return line;
  }

  /// The items for one pair of types. There are none if Roil is to mix them.
  std::list<Entry> items_between(std::map<AtomPair, Lines>& assigned, int a, int b,
                                 std::optional<double> soft_strength) const {
    std::list<Entry> items;
    const auto add = [&](const PairCoefficient& line) {
      Entry item = make_item(line, line.style == "soft" ? soft_strength : std::nullopt);
      if (item.find("type")->value != "none") items.push_back(item);
    };
    const bool is_set = assigned.contains({a, b}) || forces_.find("manybody") ||
                        script_.pair_styles.contains("none");
    if (!is_set) {
      const Lines none, &own = assigned.contains({a, a}) ? assigned[{a, a}] : none,
                        &other = assigned.contains({b, b}) ? assigned[{b, b}] : none;
      if (own.size() == 1 && find_pair_style(own[0]->style)->type == "none") {
        items.push_back(make_item(*own[0], {}));
      } else if (own.size() == 1 && own[0]->style.starts_with("lj/")) {
        return items;
      } else if (const auto line = mixed_line(own, other)) {
        add(*line);
      } else {
        script_.pair_style->fail_for_missing(
            fmt::format("there is no 'pair_coeff' for the types {} and {}", a + 1, b + 1));
      }
      return items;
    }
    if (assigned.contains({a, b})) {
      for (const PairCoefficient* line : assigned[{a, b}]) add(*line);
    }
    if (items.empty()) items.emplace_back(Entry{.place = forces_.place}).set("type", "none");
    return items;
  }

  /// The deck's list, which is empty if it would have nothing to add.
  Entry pair_list(std::optional<double> soft_strength) const {
    Entry list{.name = "pair", .place = forces_.place, .is_list = true};
    if (takes_file_coefficients()) return list;
    if (atoms_.type_count > static_cast<int>(limits::imported_types)) {
      script_.pair_style->fail(
          fmt::format("Roil imports pair coefficients for up to {} types", limits::imported_types));
    }
    std::map<AtomPair, Lines> assigned = assign_lines();
    std::set<std::string> distinct;
    Entry common = list;
    for (int a = 0; a < atoms_.type_count; ++a) {
      for (int b = a; b < atoms_.type_count; ++b) {
        common.children = items_between(assigned, a, b, soft_strength);
        distinct.insert(common.flow());
        for (Entry item : common.children) {
          item.children.insert(std::next(item.children.begin()),
                               {"between", fmt::format("[{}, {}]", a + 1, b + 1), item.place});
          list.children.push_back(item);
        }
      }
    }
    if (distinct.size() > 1) return list;
    if (forces_.find("manybody") && common.flow() == "[{type: none}]") common.children.clear();
    return common;
  }

  void write_truncation(const Entry& first_pairs) {
    const Command* charmm = charmm_style();
    if (first_pairs.children.empty() && forces_.find("manybody")) return;
    if (!charmm) {
      forces_.set("lj_modifier", *script_.first_shift ? "shift" : "none");
    } else {
      const bool switches_force = (*charmm)[1].starts_with("lj/charmmfsw");
      Entry& key = forces_.set("lj_modifier", switches_force ? "force-switch" : "charmm-switch");
      if (switches_force) key.note("The force switch of GROMACS replaces CHARMM's similar one.");
      forces_.set("switch_from", state_.show(charmm->positive(2), "L"));
    }
    forces_.set("dispersion_correction", script_.has_tail && !charmm ? "true" : "false");
    if (atoms_.type_count == 1 || forces_.find("manybody")) return;
    forces_.set("mixing", !script_.mixing.empty() ? script_.mixing
                          : charmm                ? "arithmetic"
                                                  : "geometric");
  }

  void write_pairs() {
    const std::optional<Ramp>& soft = run_.soft_strength;
    Entry pairs = pair_list(soft ? soft->first : script_.soft_strength);
    if (takes_file_coefficients()) {
      forces_.set("cutoff", state_.show(style_cutoff(*script_.pair_style), "L"));
    }
    // A run of no steps gives no stage, so it doesn't decide for the others. Nor does one that
    // was refused.
    if (!state_.has_run || !script_.first_pairs)
      script_.first_pairs = pairs, script_.first_shift = script_.shifts;
    const Entry& first_pairs = *script_.first_pairs;
    if (!first_pairs.children.empty()) forces_.children.push_back(first_pairs);
    write_truncation(first_pairs);
    if (soft && soft->first != soft->last) {
      const double unit = soft->first > 0 ? soft->first : soft->last;
      pairs = pair_list(unit);
      run_.stage.set("pair_scale",
                     yaml_list({yaml_number(soft->first / unit), yaml_number(soft->last / unit)}));
    }
    const bool has_other_shift =
        script_.shifts != script_.first_shift || !forces_.find("lj_modifier");
    if (pairs.flow() == first_pairs.flow() && script_.shifts == script_.first_shift) return;
    if (pairs.children.empty()) script_.pair_style->fail("a stage can't change these potentials");
    for (Entry& item : pairs.children) {
      if (!has_other_shift || is_listed(item.find("type")->value, "none table zbl")) continue;
      item.set("shift", script_.shifts ? "true" : "false");
    }
    run_.stage.children.push_back(pairs);
  }

  ScriptRun& run_;
  ScriptState& state_;
  ScriptForces& script_;
  const ScriptAtoms& atoms_;
  Entry forces_;
};

}  // namespace

void add_force_field(ScriptRun& run) { ForceFieldWriter(run).write(); }

}  // namespace roil::mdsim::importer
