#include "roil/io/formats/lammps/bonded_types.hpp"

#include <utility>

#include <fmt/core.h>

#include "roil/io/formats/common/lammps_options.hpp"
#include "roil/io/text/records.hpp"

namespace roil::lammps {
namespace {

const BondedStyle* find_style(Kind kind, std::string_view name) {
  for (const BondedStyle& style : bonded_styles()) {
    if (style.kind == kind && style.name == name) return &style;
  }
  return nullptr;
}

const BondedStyle& require_style(Kind kind, std::string_view name, const TextLocation& location) {
  if (const BondedStyle* style = find_style(kind, name)) return *style;
  std::string known;
  for (const BondedStyle& style : bonded_styles()) {
    if (style.kind == kind) known += fmt::format("{}, ", style.name);
  }
  if (name.empty() || name == "hybrid") {
    location.fail(
        fmt::format("the file doesn't state its {0} style; add 'lammps: {{{0}_style: NAME}}' to "
                    "'system', with {1}or zero",
                    kind_names[kind], known));
  }
  location.fail(fmt::format("Roil can't compute the {} style '{}'; it has {}and zero",
                            kind_names[kind], printable(name), known));
}

/// A hybrid style writes `none` for a type without energy.
bool has_no_energy(std::string_view style) { return style == "zero" || style == "none"; }

/// Whether coefficients that were written for the style `stated` mean something else under `used`.
bool styles_conflict(Kind kind, std::string_view stated, std::string_view used) {
  return stated != used && find_style(kind, stated) &&
         !(stated.starts_with("charmm") && used.starts_with("charmm"));
}

}  // namespace

BondedTypes::BondedTypes(const DataFile& file, Kind kind, const LammpsOptions::Term& given)
    : kind_(kind), word_(kind_names[kind]), types_(file.type_counts[kind]) {
  const Section* section = file.find(coefficients_name(kind));
  if (section && section->rows.empty()) section = nullptr;
  const TextLocation location = (section ? section : file.find(list_name(kind)))->heading;
  const std::string style =
      given.style.empty() && section ? section->style() : base_style(given.style);
  const bool is_hybrid =
      section && (style == "hybrid" || style.empty()) && names_style(section->rows[0], 1);
  if (has_no_energy(style)) {
    types_.assign(types_.size(), BondedType{});
  } else if (!is_hybrid) {
    require_style(kind, style, location);
  }

  if (section) {
    for (const Record& row : section->rows) {
      const int type = file.type(kind, row, 0);
      if (!given.coefficients.contains(type + 1)) read_row(row, type, style, *section);
    }
  }
  for (const auto& [type, numbers] : given.coefficients) {
    if (type < 1 || static_cast<std::size_t>(type) > types_.size()) {
      location.fail(fmt::format("the deck has coefficients for {} type {}, but there are {} types",
                                word_, type, types_.size()));
    }
    set(type - 1, style, numbers, location, "the deck");
  }
}

void BondedTypes::read_row(const Record& row, int type, const std::string& style,
                           const Section& section) {
  const bool has_own_style = names_style(row, 1);
  const std::string stated = has_own_style ? base_style(row[1]) : section.style();
  const std::string used = style.empty() || style == "hybrid" ? stated : style;
  std::vector<double> numbers;
  if (has_no_energy(used)) {
    // Where the deck turns another style off, its coefficients are no length or angle.
    const bool is_rest_value = row.size() == (has_own_style ? 3 : 2) && !find_style(kind_, stated);
    if (is_rest_value) numbers = row.reals(row.size() - 1);
  } else if (styles_conflict(kind_, stated, used) || (has_own_style && stated != used)) {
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
                      const TextLocation& location, std::string_view source) {
  if (has_no_energy(style)) {
    if (numbers.size() != 1 || (kind_ != bond_kind && kind_ != angle_kind)) numbers.clear();
    types_[type] = BondedType{nullptr, std::move(numbers)};
    return;
  }
  const BondedStyle& known = require_style(kind_, style, location);
  const double groups = numbers.empty() ? 1 : numbers[0];
  const double wanted = known.coefficient_count + groups * known.group_size;
  if (static_cast<double>(numbers.size()) != wanted) {
    location.fail(fmt::format("the {} style '{}' takes {} coefficients, but {} has {}", word_,
                              style, wanted, source, numbers.size()));
  }
  if (known.check) known.check(style, numbers, location);
  types_[type] = BondedType{&known, std::move(numbers)};
}

const BondedType& BondedTypes::of(int type, const TextLocation& user) const {
  if (!types_[type]) {
    user.fail(fmt::format("{} type {} has no coefficients, here or in the deck", word_, type + 1));
  }
  return *types_[type];
}

}  // namespace roil::lammps
