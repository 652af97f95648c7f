#include "roil/io/formats/lammps/bonded_types.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

namespace roil::lammps {
namespace {

struct BondedStyle {
  Kind kind;
  std::string_view name;
  std::size_t coefficients;  ///< Zero where their number varies.
};

constexpr BondedStyle bonded_styles[] = {{bond_kind, "harmonic", 2},
                                         {bond_kind, "fene", 4},
                                         {angle_kind, "harmonic", 2},
                                         {angle_kind, "charmm", 4},
                                         {angle_kind, "cosine", 1},
                                         {dihedral_kind, "charmm", 4},
                                         {dihedral_kind, "charmmfsw", 4},
                                         {dihedral_kind, "harmonic", 3},
                                         {dihedral_kind, "opls", 4},
                                         {dihedral_kind, "fourier", 0},
                                         {dihedral_kind, "multi/harmonic", 5},
                                         {dihedral_kind, "nharmonic", 0},
                                         {improper_kind, "harmonic", 2},
                                         {improper_kind, "cvff", 3}};

const BondedStyle* find_style(Kind kind, std::string_view name) {
  for (const BondedStyle& style : bonded_styles) {
    if (style.kind == kind && style.name == name) return &style;
  }
  return nullptr;
}

const BondedStyle& require_style(Kind kind, std::string_view name, const Place& place) {
  if (const BondedStyle* style = find_style(kind, name)) return *style;
  std::string known;
  for (const BondedStyle& style : bonded_styles) {
    if (style.kind == kind) known += fmt::format("{}, ", style.name);
  }
  if (name.empty() || name == "hybrid") {
    place.fail(
        fmt::format("the file doesn't state its {0} style; add 'lammps: {{{0}_style: NAME}}' to "
                    "'system', with {1}or zero",
                    kind_words[kind], known));
  }
  place.fail(fmt::format("Roil can't compute the {} style '{}'; it has {}and zero",
                         kind_words[kind], printable(name), known));
}

/// `none` is how a hybrid style says it.
bool has_no_energy(std::string_view style) { return style == "zero" || style == "none"; }

/// Whether coefficients that were written for the style `stated` mean something else under `used`.
bool conflict(Kind kind, std::string_view stated, std::string_view used) {
  return stated != used && find_style(kind, stated) &&
         !(stated.starts_with("charmm") && used.starts_with("charmm"));
}

/// LAMMPS takes only whole periodicities, and only a sign where a style has d in 1 + d cos(n phi).
void check_cosines(Kind kind, std::string_view style, const std::vector<double>& c,
                   const Place& place) {
  const auto check_periodicity = [&](double n) {
    if (n < 0 || n != std::rint(n)) {
      place.fail(fmt::format("a periodicity of the style '{}' can't be {}", style, n));
    }
  };
  if (style == "cvff" || (kind == dihedral_kind && style == "harmonic")) {
    check_periodicity(c[2]);
    if (c[0] != 0 && std::abs(c[1]) != 1) {
      place.fail(fmt::format("the sign d of the style '{}' is 1 or -1, not {}", style, c[1]));
    }
  } else if (kind == dihedral_kind && style.starts_with("charmm")) {
    check_periodicity(c[1]);
    if (c[3] < 0 || c[3] > 1) place.fail("a dihedral's 1-4 weight must lie between 0 and 1");
  } else if (style == "fourier") {
    for (std::size_t k = 2; k < c.size(); k += 3) check_periodicity(c[k]);
  }
}

}  // namespace

BondedTypes::BondedTypes(const DataFile& file, Kind kind, const LammpsOptions::Term& given)
    : kind_(kind), word_(kind_words[kind]), types_(file.type_counts[kind]) {
  const Section* section = file.find(coefficients_name(kind));
  if (section && section->rows.empty()) section = nullptr;
  const Place place = (section ? section : file.find(list_name(kind)))->heading;
  const std::string style =
      given.style.empty() && section ? section->style() : plain_style(given.style);
  const bool is_hybrid =
      section && (style == "hybrid" || style.empty()) && names_style(section->rows[0], 1);
  if (has_no_energy(style)) {
    types_.assign(types_.size(), {"zero"});
  } else if (!is_hybrid) {
    require_style(kind, style, place);
  }

  if (section) {
    for (const Record& row : section->rows) {
      const int type = file.type(kind, row, 0);
      if (!given.coefficients.contains(type + 1)) read_row(row, type, style, *section);
    }
  }
  for (const auto& [type, numbers] : given.coefficients) {
    if (type < 1 || static_cast<std::size_t>(type) > types_.size()) {
      place.fail(fmt::format("the deck has coefficients for {} type {}, but there are {} types",
                             word_, type, types_.size()));
    }
    set(type - 1, style, numbers, place, "the deck");
  }
}

void BondedTypes::read_row(const Record& row, int type, const std::string& style,
                           const Section& section) {
  const bool has_own_style = names_style(row, 1);
  const std::string stated = has_own_style ? plain_style(row[1]) : section.style();
  const std::string used = style.empty() || style == "hybrid" ? stated : style;
  std::vector<double> numbers;
  if (has_no_energy(used)) {
    // Where the deck turns another style off, its coefficients are no length or angle.
    const bool is_rest_value = row.size() == (has_own_style ? 3 : 2) && !find_style(kind_, stated);
    if (is_rest_value) numbers = row.reals(row.size() - 1);
  } else if (conflict(kind_, stated, used) || (has_own_style && stated != used)) {
    (has_own_style ? row : section.heading)
        .fail(fmt::format("these coefficients are for the {} style '{}', not for '{}'", word_,
                          printable(stated), used));
  } else {
    require_style(kind_, used, row);
    numbers = row.reals(has_own_style ? 2 : 1);
  }
  set(type, used, std::move(numbers), row, "this line");
}

void BondedTypes::set(int type, const std::string& style, std::vector<double> numbers,
                      const Place& place, std::string_view source) {
  if (has_no_energy(style)) {
    if (numbers.size() != 1 || (kind_ != bond_kind && kind_ != angle_kind)) numbers.clear();
    types_[type] = {"zero", std::move(numbers)};
    return;
  }
  const BondedStyle& known = require_style(kind_, style, place);
  double wanted = known.coefficients;
  if (wanted == 0) wanted = 1 + (numbers.empty() ? 1 : numbers[0]) * (style == "fourier" ? 3 : 1);
  if (static_cast<double>(numbers.size()) != wanted) {
    place.fail(fmt::format("the {} style '{}' takes {} coefficients, but {} has {}", word_, style,
                           wanted, source, numbers.size()));
  }
  if (style == "nharmonic" && wanted > 7) place.fail("Roil computes 'nharmonic' up to 6 terms");
  if (style == "fourier" && numbers[0] != std::rint(numbers[0])) {
    place.fail("the style 'fourier' starts with its number of terms");
  }
  check_cosines(kind_, style, numbers, place);
  types_[type] = {known.name, std::move(numbers)};
}

const BondedType& BondedTypes::of(int type, const Place& user) const {
  if (types_[type].style.empty()) {
    user.fail(fmt::format("{} type {} has no coefficients, here or in the deck", word_, type + 1));
  }
  return types_[type];
}

}  // namespace roil::lammps
