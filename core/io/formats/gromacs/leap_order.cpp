#include "roil/io/formats/gromacs/leap_order.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <string_view>
#include <utility>

#include "roil/io/text/records.hpp"

namespace roil::gromacs {
namespace {

using ColumnOrder = std::array<int, 4>;

class LeapSorter {
 public:
  explicit LeapSorter(const ForceField& force_field) : force_field_(force_field) {}

  /// `types` are those of the molecule's atoms.
  ColumnOrder sort(const Record& line, int function, const Names& types) {
    Names atom_types;
    for (std::size_t k = 0; k < 4; ++k)
      atom_types.push_back(types[line.index(k, types.size(), "atom")]);
    ColumnOrder order{0, 1, 2, 3};
    const ForceField::Match match = force_field_.match("dihedrals", function, atom_types);
    if (!match.sets) return order;
    // The names are those of the matching [ dihedraltypes ], and a wildcard sorts first.
    Names names = match.names;
    std::ranges::replace(names, std::string_view("X"), std::string_view(" "));
    const Numbers& numbers = match.sets->front();
    if (numbers.size() > 1 && numbers[1] != 0 &&
        std::pair(names[0], names[1]) > std::pair(names[3], names[2])) {
      std::ranges::reverse(order);
    }
    // The first improper of each type stays as it is.
    const Names key{names[order[0]], names[order[1]], names[order[2]], names[order[3]]};
    if (seen_.emplace(function, key).second) return order;
    std::array<int, 3> outer{order[0], order[1], order[3]};
    std::ranges::sort(outer, {}, [&](int k) { return std::pair(names[k], line.integer(k)); });
    return {outer[0], outer[1], order[2], outer[2]};
  }

 private:
  const ForceField& force_field_;
  std::set<std::pair<int, Names>> seen_;
};

}  // namespace

AtomOrders find_leap_orders(std::span<const Section> sections, const ForceField& force_field) {
  AtomOrders orders;
  if (std::ranges::none_of(sections, &Section::in_leap_order)) return orders;
  LeapSorter sorter(force_field);
  Names types;
  for (const Section& section : sections) {
    if (section.name == "moleculetype") types.clear();
    for (const Record& line : section.lines) {
      if (section.name == "atoms") types.push_back(force_field.bonded_name(line[1]));
      if (!section.in_leap_order || line.size() < 5) continue;
      const int function = line.integer(4);
      if (function == 2 || function == 4) orders[&line] = sorter.sort(line, function, types);
    }
  }
  return orders;
}

}  // namespace roil::gromacs
