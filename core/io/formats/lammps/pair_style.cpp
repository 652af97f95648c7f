#include "roil/io/formats/lammps/pair_style.hpp"

#include <algorithm>
#include <initializer_list>
#include <string>
#include <string_view>

#include <fmt/core.h>

#include "roil/io/formats/common/lammps_options.hpp"
#include "roil/io/text/records.hpp"
#include "roil/model/molecules/water.hpp"

namespace roil::lammps {
namespace {

using Electrostatics = LammpsOptions::Electrostatics;

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

/// Tells a style from any other comment on a heading, such as "epsilon sigma".
bool is_pair_style(std::string_view word) {
  return word.starts_with("lj/") || word.starts_with("coul/") || word.starts_with("tip4p/") ||
         is_among(word.substr(0, word.find('/')),
                  {"beck", "born", "buck", "buck6d", "colloid", "dpd", "gauss", "hybrid", "lj96",
                   "mie", "morse", "nm", "soft", "table", "ufm", "wf", "yukawa", "zero"});
}

/// What follows "coul/" in a style's name, such as "long".
std::string_view coulomb_method(std::string_view style) {
  const std::size_t start = style.find("coul/");
  return start == std::string_view::npos ? "" : style.substr(start + 5);
}

/// Whether the style's coefficients are the epsilon and sigma of a 12-6 potential with a cutoff.
bool is_twelve_six(std::string_view style) {
  const std::size_t end = std::min(style.find("/coul/"), style.find("/tip4p/"));
  return is_among(style.substr(0, end), {"lj/cut", "lj/charmm", "lj/charmmfsw"}) &&
         !style.ends_with("/soft");
}

bool has_fourth_site(std::string_view style) {
  return style.find("tip4p") != std::string_view::npos;
}

/// Of two sub-styles, the one that decides how charges act. `first` may be empty.
std::string coulomb_sub_style(const std::string& first, const std::string& second) {
  const bool keeps_first =
      has_fourth_site(first) || (!coulomb_method(first).empty() && !has_fourth_site(second));
  return keeps_first ? first : second;
}

/// The style that all lines of a hybrid section name, apart from those with `none`.
std::string sole_sub_style(const Section& section, std::size_t column, bool must_be_one) {
  std::string found;
  for (const Record& row : section.rows) {
    const std::string style = base_style(row[column]);
    if (style == "none" || style == found) continue;
    if (!found.empty() && must_be_one) {
      row.fail(
          fmt::format("Roil takes a hybrid pair style from a data file only with one sub-style, "
                      "not with '{}' and '{}'; give the potentials in 'forces.pair'",
                      printable(found), printable(style)));
    }
    found = coulomb_sub_style(found, style);
  }
  return found.empty() ? "zero" : found;
}

}  // namespace

PairStyle::PairStyle(const DataFile& file, const LammpsOptions& options, bool assumes_lennard_jones)
    : name_(base_style(options.pair_style)),
      has_bonds_(file.counts[bond_kind] > 0),
      location_(file.find("Atoms")->heading) {
  if (name_.starts_with("hybrid")) {
    // The deck's sub-styles decide whether charges act. If it names none, the file's do.
    name_.clear();
    for (const std::string_view word : split_words(options.pair_style)) {
      if (word.starts_with("hybrid")) continue;
      if (!name_.empty() && !options.replaces_pairs) {
        location_.fail(
            "Roil takes a hybrid pair style from a data file only with one sub-style; give the "
            "potentials in 'forces.pair'");
      }
      name_ = coulomb_sub_style(name_, base_style(word));
    }
  }
  is_stated_ = !name_.empty();
  const Section *by_pair = file.find("PairIJ Coeffs"), *by_type = file.find("Pair Coeffs");
  const Section* section = by_pair ? by_pair : by_type;
  if (!section || section->rows.empty()) return;
  location_ = section->heading;

  const std::size_t first = by_pair ? 2 : 1;
  std::string stated = section->style();
  if (stated.empty() && by_type) stated = by_type->style();
  is_overlay_ = stated == "hybrid/overlay" && name_.empty();
  if (stated != "hybrid/scaled" && names_style(section->rows[0], first)) {
    stated = sole_sub_style(*section, first, !options.replaces_pairs);
  } else if (!is_pair_style(stated)) {
    stated.clear();
  }
  if (name_.empty()) name_ = stated;
  if (options.replaces_pairs) return;

  const bool has_four = section->rows[0].size() == first + 4;
  // Only CHARMM's styles have this switch, so the deck has named them.
  if (name_.empty() &&
      (assumes_lennard_jones || (has_four && options.lj_modifier == "charmm-switch"))) {
    name_ = has_four ? "lj/charmm/coul/long" : "lj/cut/coul/long";
  }
  if (!stated.empty() && name_ != stated && name_ != "zero" && !is_twelve_six(stated)) {
    location_.fail(fmt::format("these coefficients are for the pair style '{}', not for '{}'",
                               printable(stated), name_));
  }
  require_lennard_jones(options);
}

void PairStyle::require_lennard_jones(const LammpsOptions& options) const {
  if (name_.empty()) {
    location_.fail(
        "the file doesn't state its pair style; add that of the input script to 'system', as in "
        "'lammps: {pair_style: lj/cut/coul/long}', or give the potentials in 'forces.pair'");
  }
  if (name_ != "zero" && !is_twelve_six(name_)) {
    location_.fail(fmt::format(
        "Roil can't take coefficients of the pair style '{}' from a data file, only those of the "
        "lj/cut and lj/charmm styles; give the potentials in 'forces.pair'",
        printable(name_)));
  }
  if (is_force_switched() && options.lj_modifier.empty()) {
    location_.fail(fmt::format(
        "Roil can't compute the force switch of '{}'; for that of GROMACS, whose curve differs a "
        "little, add 'lj_modifier: force-switch' and 'switch_from: 10 A' to 'forces'",
        name_));
  }
}

bool PairStyle::has_coulomb_cutoffs() const {
  return !is_charmm() && is_among(coulomb_method(name_), {"cut", "debye"});
}

bool PairStyle::computes_charges(const LammpsOptions& options) const {
  if (has_fourth_site(name_)) {
    location_.fail(fmt::format(
        "the pair style '{}' puts the charge of each water's oxygen on a fourth site, which Roil "
        "can't add to a data file; Amber, GROMACS and OpenMM files of TIP4P hold that site",
        printable(name_)));
  }
  const bool is_wanted = options.electrostatics != Electrostatics::unstated;
  if (options.has_manybody && !is_stated_) {
    // Molecules on a metal have pair potentials too, and most often charges that act.
    if (is_wanted || !options.has_pair_list || (!has_bonds_ && coulomb_method(name_).empty()))
      return is_wanted;
    location_.fail(
        "beside a many-body potential the file can't tell whether its charges act; add "
        "'electrostatics: {method: pme}' to 'forces' if they do, and else 'lammps: {pair_style: "
        "lj/cut}' to 'system'");
  }
  // `zero` in a file stands in for potentials that were yet to be chosen.
  if (name_.empty() || (name_ == "zero" && !is_stated_)) return true;
  const std::string_view method = coulomb_method(name_);
  if (method.empty()) {
    if (is_wanted || !is_overlay_) return is_wanted;
    location_.fail(
        fmt::format("under 'hybrid/overlay' the file can't tell whether its charges act; add "
                    "'electrostatics: {{method: pme}}' to 'forces' if they do, and else 'lammps: "
                    "{{pair_style: {}}}' to 'system'",
                    printable(name_)));
  }
  // Both of these are the whole Ewald sum.
  if (method == "long" || method == "msm" ||
      options.electrostatics == Electrostatics::method_chosen)
    return true;
  location_.fail(
      fmt::format("Roil can't compute the charges' forces as the pair style '{}' does; add "
                  "'electrostatics: {{method: pme}}' to 'forces' for the whole sum{}",
                  printable(name_),
                  method == "cut" ? ", or 'electrostatics: {method: reaction-field, dielectric: "
                                    "1}' for the same forces with a shifted energy"
                                  : ""));
}

void PairStyle::refuse_four_site_water(const Topology& topology) const {
  if (is_stated_ || (!name_.empty() && name_ != "zero")) return;
  // SPC/E has -0.8476 e and OPC3 -0.8952 e, while the models of four sites start at TIP4P's -1.04.
  constexpr double least_three_site_charge = -1.02;
  for (const Water& water : find_waters(topology)) {
    const double charge = topology.atoms[water[0]].charge;
    if (charge >= least_three_site_charge) continue;
    location_.fail(
        fmt::format("this water's charge of {} e is that of a TIP4P model, whose fourth site Roil "
                    "can't add to a data file; if it does have three sites, add 'lammps: "
                    "{{pair_style: lj/cut/coul/long}}' to 'system'",
                    charge));
  }
}

}  // namespace roil::lammps
