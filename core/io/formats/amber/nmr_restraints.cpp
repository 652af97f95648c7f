#include "roil/io/formats/amber/nmr_restraints.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <string>

#include <fmt/format.h>

#include "roil/io/formats/amber/namelists.hpp"
#include "roil/io/formats/amber/units.hpp"
#include "roil/io/formats/common/units.hpp"
#include "roil/io/text/fields.hpp"
#include "roil/model/errors.hpp"
#include "roil/model/spelling.hpp"

namespace roil::amber {
namespace {

class NmrRestraintReader {
 public:
  NmrRestraintReader(std::size_t atom_count, std::optional<double> fc)
      : atom_count_(atom_count), fc_(fc) {}

  /// A namelist without atoms ends the list, and gives no restraint.
  std::optional<md::InternalRestraint> read(const Namelist& namelist) {
    if (namelist.name != "rst") throw InputError(namelist.place + ": expected &rst");
    serials_.clear();
    for (const auto& [place, name, value] : namelist.assignments) {
      try {
        assign(lower_case(name), value);
      } catch (const FieldError& error) {
        throw InputError(
            fmt::format("{}: {} = {}: {}", place, printable(name), printable(value), error.what()));
      }
    }
    serials_.erase(std::ranges::find(serials_, 0), serials_.end());
    if (serials_.empty()) return std::nullopt;
    if (serials_.size() < 2 || std::set(serials_.begin(), serials_.end()).size() < serials_.size())
      throw InputError(namelist.place + ": expected two, three or four different atoms in iat");

    // Amber's energy is rk x^2, with x in Angstrom or in radians. Its bounds are in degrees.
    const bool is_distance = serials_.size() == 2;
    const double unit = is_distance ? angstrom : degree;
    const double k_unit = 2 * kcal / (is_distance ? angstrom * angstrom : 1);
    md::InternalRestraint restraint{
        .bounds = {well_["r1"] * unit, well_["r2"] * unit, well_["r3"] * unit, well_["r4"] * unit},
        .k = {well_["rk2"] * k_unit, well_["rk3"] * k_unit}};
    if (!std::ranges::is_sorted(restraint.bounds))
      throw InputError(namelist.place + ": expected r1 <= r2 <= r3 <= r4");
    for (const int serial : serials_) restraint.atoms.push_back(serial - 1);
    return restraint;
  }

 private:
  void assign(const std::string& name, const std::string& value) {
    // The first kind has no effect on a constant restraint of single atoms. The second is for
    // features that are off at zero.
    static const std::set<std::string> idle = {"ir6", "ixpk", "nxpk", "r1a",  "r2a",  "r3a",
                                               "r4a", "rk2a", "rk3a", "ninc", "imult"},
                                       switches = {"iresid", "ifvari", "nstep1", "nstep2",
                                                   "ialtd",  "irstyp", "ifntyp", "iconstr"};
    if (name.empty()) throw FieldError("expected 'name = value'");
    if (name == "iat") return assign_atoms(0, value);
    if (name.starts_with("iat(") && name.ends_with(')'))
      return assign_atoms(parse_integer(name.substr(4, name.size() - 5)) - 1LL, value);
    if (const auto number = well_.find(name); number != well_.end()) {
      if (value == "FC" && !fc_) throw FieldError("the deck's 'fc' must give the number for FC");
      number->second = value == "FC" ? *fc_ : parse_real(value);
    } else if (!idle.contains(name) && !(switches.contains(name) && parse_real(value) == 0)) {
      throw FieldError(
          "Roil reads constant restraints of single atoms, by iat, r1 to r4, rk2 and rk3");
    }
  }

  void assign_atoms(std::int64_t first, const std::string& value) {
    std::int64_t index = first;
    for (const std::string_view word : split_words(value)) {
      const int serial = parse_integer(word);
      if (serial < 0) throw FieldError("for groups of atoms, see 'collective_restraints'");
      if (static_cast<std::size_t>(serial) > atom_count_)
        throw FieldError(fmt::format("the system has {} atoms", atom_count_));
      if (serial > 0) {
        if (index < 0 || index >= 4) throw FieldError("Roil takes up to four atoms");
        serials_.resize(std::max<std::size_t>(serials_.size(), index + 1));
        serials_[index] = serial;
      }
      ++index;
    }
  }

  std::size_t atom_count_;
  std::optional<double> fc_;
  std::vector<int> serials_;
  /// These keep their values from one namelist to the next.
  std::map<std::string, double> well_{{"r1", 0}, {"r2", 0},  {"r3", 0},
                                      {"r4", 0}, {"rk2", 0}, {"rk3", 0}};
};

}  // namespace

std::vector<md::InternalRestraint> read_nmr_restraints(const std::filesystem::path& path,
                                                       std::size_t atom_count,
                                                       std::optional<double> fc) {
  NmrRestraintReader reader(atom_count, fc);
  std::vector<md::InternalRestraint> restraints;
  for (const Namelist& namelist : read_namelists(path).namelists) {
    std::optional<md::InternalRestraint> restraint = reader.read(namelist);
    if (!restraint) break;
    restraints.push_back(std::move(*restraint));
  }
  return restraints;
}

}  // namespace roil::amber
