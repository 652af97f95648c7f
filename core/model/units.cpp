#include "roil/model/units.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/core.h>

#include "roil/model/errors.hpp"
#include "roil/model/unit_symbols.hpp"

namespace roil {
namespace {

/// The unit systems, as indices into QuantityRow::units.
enum UnitColumn { molecular, metal, real, si, reduced };

struct QuantityRow {
  std::string_view name;
  std::array<std::string_view, reduced + 1> units;
};

/// The rows are in the order of `Quantity`. The ångström is spelled in ASCII, which every reader of
/// the results accepts.
constexpr std::array<QuantityRow, 17> quantities = {{
    {"number", {}},
    {"length", {"nm", "Angstrom", "Angstrom", "m"}},
    {"time", {"ps", "ps", "fs", "s"}},
    {"mass", {"amu", "amu", "amu", "kg"}},
    {"temperature", {"K", "K", "K", "K"}},
    {"charge", {"e", "e", "e", "C"}},
    {"energy", {"kJ/mol", "eV", "kcal/mol", "J"}},
    {"force", {"kJ/mol/nm", "eV/Angstrom", "kcal/mol/Angstrom", "N"}},
    {"stiffness", {"kJ/mol/nm^2", "eV/Angstrom^2", "kcal/mol/Angstrom^2", "N/m"}},
    {"pressure", {"bar", "bar", "atm", "Pa"}},
    {"compressibility", {"/bar", "/bar", "/atm", "/Pa"}},
    {"rate", {"/ps", "/ps", "/fs", "/s"}},
    {"volume", {"nm^3", "Angstrom^3", "Angstrom^3", "m^3"}},
    {"density", {"g/cm^3", "g/cm^3", "g/cm^3", "kg/m^3"}},
    {"number density", {"/nm^3", "/Angstrom^3", "/Angstrom^3", "/m^3"}},
    {"velocity", {"nm/ps", "Angstrom/ps", "Angstrom/fs", "m/s"}},
    {"kinematic viscosity", {"nm^2/ps", "Angstrom^2/ps", "Angstrom^2/fs", "m^2/s"}},
}};
static_assert(quantities.size() == static_cast<std::size_t>(Quantity::viscosity) + 1);

/// Values above this are refused: they come from leaving "/mol" out of a unit. Masses in kilograms
/// have a higher limit, for the sake of stars.
constexpr long double largest_value = 1e20L;

const QuantityRow& row(Quantity quantity) { return quantities[static_cast<std::size_t>(quantity)]; }

Unit::Powers powers_of(Quantity quantity) { return parse_unit(row(quantity).units[si]).powers; }

/// The size of `unit` in the base units of length, time, mass, temperature and charge that the
/// system `column` has.
long double in_base_units(const Unit& unit, UnitColumn column) {
  long double size = unit.in_si;
  for (std::size_t i = 0; i < unit.powers.size(); ++i) {
    const QuantityRow& base = quantities[static_cast<std::size_t>(Quantity::length) + i];
    size /= std::pow(parse_unit(base.units[column]).in_si, unit.powers[i]);
  }
  return size;
}

}  // namespace

std::string_view quantity_name(Quantity quantity) { return row(quantity).name; }

struct UnitSystem::Definition {
  std::string_view name;
  UnitColumn results, model;
};

UnitSystem::UnitSystem(std::string_view name) {
  static constexpr std::array<Definition, 6> definitions = {{{"molecular", molecular, molecular},
                                                             {"metal", metal, molecular},
                                                             {"real", real, molecular},
                                                             {"si", si, si},
                                                             {"lj", reduced, reduced},
                                                             {"none", reduced, reduced}}};
  const auto found = std::find_if(definitions.begin(), definitions.end(),
                                  [&](const Definition& known) { return known.name == name; });
  if (found == definitions.end()) throw InputError(fmt::format("unknown unit system '{}'", name));
  definition_ = &*found;
}

std::string_view UnitSystem::name() const { return definition_->name; }

bool UnitSystem::is_reduced() const { return definition_->model == reduced; }

std::string_view UnitSystem::unit(Quantity quantity) const {
  return row(quantity).units[definition_->results];
}

bool UnitSystem::measures(std::string_view text, Quantity quantity) const {
  return parse_unit(split_number_and_unit(text).unit).powers == powers_of(quantity);
}

double UnitSystem::parse(std::string_view text, Quantity quantity) const {
  const NumberWithUnit parsed = split_number_and_unit(text);
  if (unit(quantity).empty()) {
    if (parsed.unit.empty()) return static_cast<double>(parsed.number);
    throw InputError(quantity == Quantity::number
                         ? fmt::format("'{}' is not a plain number", text)
                         : fmt::format("'{}' takes no unit under 'units: {}'", text, name()));
  }
  if (parsed.unit.empty()) {
    throw InputError(fmt::format("{0} needs a unit of {1}, such as '{0} {2}'", text,
                                 quantity_name(quantity), unit(quantity)));
  }
  const Unit given = parse_unit(parsed.unit);
  if (given.powers != powers_of(quantity)) {
    throw InputError(fmt::format("'{}' is not a unit of {}, as '{}' is", parsed.unit,
                                 quantity_name(quantity), unit(quantity)));
  }
  const long double value = parsed.number * in_base_units(given, definition_->model);
  const bool is_in_kilograms = quantity == Quantity::mass && definition_->model == si;
  if (!(std::abs(value) <= (is_in_kilograms ? 1e60L : largest_value))) {
    throw InputError(fmt::format("'{}' is {}; is the unit right?", text,
                                 show(static_cast<double>(value), quantity)));
  }
  return static_cast<double>(value);
}

double UnitSystem::scale(Quantity quantity) const {
  if (unit(quantity).empty()) return 1;
  return static_cast<double>(1 / in_base_units(parse_unit(unit(quantity)), definition_->model));
}

std::string UnitSystem::show(double value, Quantity quantity, int digits) const {
  const std::string_view blank = unit(quantity).empty() ? "" : " ";
  return fmt::format("{:.{}g}{}{}", value * scale(quantity), digits, blank, unit(quantity));
}

}  // namespace roil
