#include "roil/mdsim/import/amber/restraint_groups.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "roil/io/text/fields.hpp"
#include "roil/mdsim/import/amber/mask.hpp"
#include "roil/model/errors.hpp"
#include "roil/model/molecules/selection/selection.hpp"
#include "roil/model/spelling.hpp"

namespace roil::mdsim::importer {
namespace {

/// A group as it is read, line by line. Its atoms are kept as masks.
struct GroupInput {
  std::optional<double> weight;
  std::string place;
  std::vector<std::string> patterns, ranges;
  bool is_finding = false;

  /// Throws FieldError.
  void read(const amber::PlainLine& line) {
    const std::vector<std::string_view> words = split_words(line.text);
    const std::string first = lower_case(words[0]);
    if (!weight) {
      // Before the weight come redirections such as DISANG=FILE, and the title, which may be blank.
      if (!looks_numeric(first) ||
          first.find_first_not_of("0123456789.+-ed") != std::string::npos ||
          (words.size() > 1 && words[1][0] != '!'))
        return;
      weight = parse_real(first);
      place = line.place;
    } else if (first == "find" || first == "search") {
      is_finding = first == "find";
    } else if (is_finding) {
      read_pattern(words);
    } else if ((first == "res" || first == "atom") && words.size() > 1) {
      for (std::size_t k = 1; k < words.size(); k += 2) {
        // A minus sign makes each residue a group of its own, with the same weight.
        const std::int64_t from = std::abs(std::int64_t{parse_integer(words[k])}),
                           to = k + 1 < words.size() ? parse_integer(words[k + 1]) : 0;
        ranges.push_back(
            fmt::format("{}{}-{}", first == "res" ? ':' : '@', from, to == 0 ? from : to));
      }
    } else {
      throw FieldError("Roil reads a group's FIND, RES and ATOM lines; else use restraintmask");
    }
  }

  void read_pattern(const std::vector<std::string_view>& words) {
    if (words.size() != 4) throw FieldError("expected an atom's name, type, tree and residue");
    if (words[1] != "*" || words[2] != "*")
      throw FieldError("Roil finds atoms by their names and residues, not by their types or trees");
    patterns.push_back(words[0] == "*"   ? fmt::format(":{}", words[3])
                       : words[3] == "*" ? fmt::format("@{}", words[0])
                                         : fmt::format(":{}@{}", words[3], words[0]));
  }

  std::string mask() const {
    if (patterns.empty()) return fmt::to_string(fmt::join(ranges, "|"));
    return fmt::format("({})&({})", fmt::join(patterns, "|"), fmt::join(ranges, "|"));
  }
};

std::vector<GroupInput> read_group_inputs(const std::vector<amber::PlainLine>& lines,
                                          Problems& problems) {
  std::vector<GroupInput> groups;
  GroupInput group;
  for (const amber::PlainLine& line : lines) {
    if (lower_case(split_words(line.text).at(0)) == "end") {
      if (!group.ranges.empty()) groups.push_back(group);
      group = {};
      continue;
    }
    try {
      group.read(line);
    } catch (const FieldError& error) {
      problems.add(fmt::format("{}: {}", line.place, error.what()));
    }
  }
  if (group.weight) problems.add(group.place + ": this group has no END");
  return groups;
}

}  // namespace

std::optional<std::vector<RestraintGroup>> read_restraint_groups(
    const std::vector<amber::PlainLine>& lines, const Topology& topology, Problems& problems) {
  std::vector<GroupInput> inputs = read_group_inputs(lines, problems);
  if (inputs.empty()) return std::nullopt;
  std::vector<RestraintGroup> groups;
  std::vector<bool> is_taken(topology.atoms.size());
  std::ranges::reverse(inputs);
  for (const GroupInput& input : inputs) {
    try {
      std::string selection = selection_of_mask(input.mask(), topology);
      std::vector<int> atoms = select_atoms(topology, selection);
      if (std::erase_if(atoms, [&](int atom) { return is_taken[atom]; }) > 0)
        selection = "index " + range_list(atoms);
      for (const int atom : atoms) is_taken[atom] = true;
      if (!atoms.empty()) groups.push_back({selection, input.weight.value(), input.place});
    } catch (const InputError& error) {
      problems.add(fmt::format("{}: {}", input.place, error.what()));
    }
  }
  std::ranges::reverse(groups);
  return groups;
}

}  // namespace roil::mdsim::importer
