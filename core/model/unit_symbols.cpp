#include "roil/model/unit_symbols.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include <fmt/core.h>

#include "roil/model/errors.hpp"
#include "roil/model/spelling.hpp"

namespace roil {
namespace {

using Symbols = std::map<std::string, Unit, std::less<>>;

// Both are exact in the SI.
constexpr long double avogadro = 6.02214076e23L;
constexpr long double elementary_charge = 1.602176634e-19L;

Symbols make_symbols() {
  constexpr Unit::Powers length{1}, time{0, 1}, mass{0, 0, 1}, volume{3};
  constexpr Unit::Powers energy{2, -2, 1}, force{1, -2, 1}, pressure{-1, -2, 1};
  Symbols symbols;
  const auto add = [&](std::initializer_list<const char*> spellings, Unit unit) {
    for (const char* spelling : spellings) symbols[spelling] = unit;
  };
  // Keyboards give two code points for micro and two for the ångström, and macOS may give an A with
  // a combining ring.
  const std::map<std::string, long double> prefixes = {
      {"f", 1e-15L},     {"p", 1e-12L},     {"n", 1e-9L}, {"u", 1e-6L},
      {"\u00B5", 1e-6L}, {"\u03BC", 1e-6L}, {"m", 1e-3L}, {"c", 1e-2L},
      {"", 1},           {"k", 1e3L},       {"M", 1e6L},  {"G", 1e9L}};
  const auto add_prefixed = [&](const char* symbol, Unit unit) {
    for (const auto& [prefix, factor] : prefixes) {
      symbols[prefix + symbol] = {unit.in_si * factor, unit.powers};
    }
  };
  add_prefixed("m", {1, length});
  add_prefixed("s", {1, time});
  add_prefixed("g", {1e-3L, mass});
  add_prefixed("L", {1e-3L, volume});
  add_prefixed("J", {1, energy});
  add_prefixed("cal", {4.184L, energy});
  add_prefixed("eV", {elementary_charge, energy});
  add_prefixed("N", {1, force});
  add_prefixed("V", {1, {2, -2, 1, 0, -1}});
  add_prefixed("Pa", {1, pressure});
  add_prefixed("bar", {1e5L, pressure});
  // The IAU's values: the Julian year, and the Sun's nominal GM over G.
  add({"yr"}, {31'557'600, time});
  add({"Myr"}, {31'557'600e6L, time});
  add({"au"}, {149'597'870'700, length});
  add({"pc"}, {3.0856775814913673e16L, length});
  add({"Msun"}, {1.98841e30L, mass});
  add({"\u00C5", "\u212B", "A\u030A", "A", "Ang", "Angstrom", "angstrom", "angstroms"},
      {1e-10L, length});
  add({"in", "inch"}, {0.0254L, length});
  add({"ft"}, {0.3048L, length});
  add({"min"}, {60, time});
  add({"h"}, {3600, time});
  add({"amu", "Da", "u"}, {1e-3L / avogadro, mass});
  add({"K"}, {1, {0, 0, 0, 1}});
  add({"C"}, {1, {0, 0, 0, 0, 1}});
  add({"e"}, {elementary_charge, {0, 0, 0, 0, 1}});
  add({"dyn", "dyne"}, {1e-5L, force});
  add({"atm"}, {101325, pressure});
  add({"mol"}, {avogadro, {}});
  return symbols;
}

Unit find_symbol(std::string_view name) {
  static const Symbols symbols = make_symbols();
  if (const auto found = symbols.find(name); found != symbols.end()) return found->second;
  std::vector<std::string> known;
  for (const auto& symbol : symbols) known.push_back(symbol.first);
  throw InputError(fmt::format("unknown unit '{}'{}", name, suggestion(name, known)));
}

/// A recursive-descent parser for products of unit symbols with integer powers.
class UnitParser {
 public:
  explicit UnitParser(std::string_view text) : whole_(text), rest_(text) {}

  Unit parse() {
    const Unit unit = product(false);
    if (!rest_.empty()) fail();
    return unit;
  }

 private:
  /// A slash divides by the one factor that follows it, so kJ/mol/nm is kJ/(mol nm).
  Unit product(bool in_brackets) {
    Unit unit;
    if (rest_.starts_with("1/")) accept("1");
    while (!rest_.empty() && !rest_.starts_with(")")) {
      const int sign = accept("/") ? -1 : 1;
      if (sign > 0 && !accept("*")) accept("·");
      const Unit base = factor(in_brackets);
      const int power = sign * exponent();
      unit.in_si *= std::pow(base.in_si, power);
      for (std::size_t i = 0; i < unit.powers.size(); ++i) unit.powers[i] += power * base.powers[i];
    }
    return unit;
  }

  Unit factor(bool in_brackets) {
    if (!in_brackets && accept("(")) {
      const Unit unit = product(true);
      if (!accept(")")) fail();
      return unit;
    }
    std::size_t end = std::min(rest_.find_first_of(" /*^()-0123456789"), rest_.size());
    for (const char* mark : {"·", "²", "³"}) end = std::min(end, rest_.find(mark));
    if (end == 0) fail();
    const std::string_view symbol = rest_.substr(0, end);
    accept(symbol);
    return find_symbol(symbol);
  }

  int exponent() {
    if (accept("²")) return 2;
    if (accept("³")) return 3;
    const bool raised = accept("^") || accept("**");
    const int sign = accept("-") ? -1 : 1;
    if (rest_.empty() || !std::isdigit(static_cast<unsigned char>(rest_.front()))) {
      if (raised || sign < 0) fail();
      return 1;
    }
    const int digit = rest_.front() - '0';
    accept(rest_.substr(0, 1));
    return sign * digit;
  }

  /// Consumes `token` and the blanks after it, if it comes next.
  bool accept(std::string_view token) {
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(std::min(rest_.find_first_not_of(' ', token.size()), rest_.size()));
    return true;
  }

  [[noreturn]] void fail() const { throw InputError(fmt::format("'{}' is not a unit", whole_)); }

  std::string_view whole_, rest_;
};

/// Replaces the typographic blanks and minus signs of text that was pasted from a paper or a web
/// page.
std::string normalize_characters(std::string_view text) {
  constexpr std::array<std::array<std::string_view, 2>, 5> replacements = {
      {{"\t", " "}, {"\u00A0", " "}, {"\u2009", " "}, {"\u202F", " "}, {"\u2212", "-"}}};
  std::string plain(text);
  for (const auto& [from, to] : replacements) {
    for (auto at = plain.find(from); at != std::string::npos; at = plain.find(from, at)) {
      plain.replace(at, from.size(), to);
    }
  }
  return plain;
}

}  // namespace

Unit parse_unit(std::string_view text) { return UnitParser(text).parse(); }

NumberWithUnit split_number_and_unit(std::string_view text) {
  const std::string plain = normalize_characters(text);
  const char* const end = plain.data() + plain.size();
  NumberWithUnit parsed{};
  const auto [stop, error] =
      std::from_chars(plain.data() + (plain.starts_with('+') ? 1 : 0), end, parsed.number);
  if (error != std::errc() || !std::isfinite(static_cast<double>(parsed.number))) {
    throw InputError(fmt::format("'{}' is not a finite number", text));
  }
  if (stop != end && *stop == ',') {
    throw InputError(fmt::format(
        "'{}' has a comma; write numbers with a decimal point and no separators", text));
  }
  parsed.unit.assign(std::find_if(stop, end, [](char c) { return c != ' '; }), end);
  return parsed;
}

}  // namespace roil
