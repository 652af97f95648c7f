#include "roil/mdsim/import/gromacs/pull.hpp"

#include <algorithm>
#include <optional>

#include <fmt/core.h>

#include "roil/mdsim/import/gromacs/mdp_file.hpp"
#include "roil/model/spelling.hpp"

namespace roil::mdsim::importer {
namespace {

class PullCoordinate {
 public:
  PullCoordinate(const Settings& mdp, std::int64_t number, bool has_index)
      : mdp_(mdp),
        prefix_(fmt::format("pull-coord{}-", number)),
        has_index_(has_index),
        geometry_(mdp.choice(prefix_ + "geometry", "distance direction angle dihedral")) {}

  /// Nothing, if its groups are refused.
  std::optional<Entry> variable() const {
    Entry variable{.name = plain_name(prefix_.substr(0, prefix_.size() - 1)),
                   .place = mdp_.place(prefix_ + "groups")};
    const std::vector<std::string> numbers = group_numbers();
    if (numbers.empty()) return std::nullopt;
    std::vector<std::string> groups;
    for (const std::string& number : numbers) {
      const std::string group = "pull-group" + number;
      if (!mdp_.has(group + "-name")) mdp_.refuse(group + "-name", "a pull group needs its name");
      if (mdp_.has(group + "-weights")) mdp_.refuse(group + "-weights", "Roil weights by mass");
      groups.push_back(yaml_text(mdp_selection(mdp_.text(group + "-name"), has_index_)));
    }
    variable.set("type", geometry_ == "direction" ? "position" : geometry_);
    variable.set("groups", yaml_list(groups));
    if (geometry_ == "direction") {
      variable.set("direction", direction(), mdp_.place(prefix_ + "vec"));
    } else if (const std::vector<std::string> axes = this->axes(); axes.size() < 3) {
      if (is_angle()) mdp_.refuse(prefix_ + "dim", "Roil's angles need Y Y Y");
      variable.set("axes", yaml_list(axes), mdp_.place(prefix_ + "dim"));
    }
    return variable;
  }

  void add_restraint(const std::string& variable, ImportedRun& run) const {
    const std::string type =
        mdp_.choice(prefix_ + "type", "umbrella constant-force flat-bottom flat-bottom-high");
    const double k = mdp_.number(prefix_ + "k", 0);
    if (mdp_.number(prefix_ + "kB", k) != k)
      mdp_.refuse(prefix_ + "kB", "Roil's restraints are the same in all states");
    Entry& item = run.stage.append("collective_restraints", mdp_.place(prefix_ + "groups"));
    item.set("variable", variable);
    if (type == "constant-force") {
      // GROMACS's k is the slope of the energy.
      item.set("force", yaml_number(-k, is_angle() ? "kJ/mol" : "kJ/mol/nm"),
               mdp_.place(prefix_ + "k"));
      return;
    }
    const char* unit = is_angle() ? "deg" : "nm";
    const double rate = run.is_minimization ? 0 : mdp_.number(prefix_ + "rate", 0),
                 timestep = mdp_.number("dt", 0.001),
                 start_time = mdp_.number("tinit", 0) + mdp_.number("init-step", 0) * timestep;
    const bool is_relative = mdp_.is_yes(prefix_ + "start");
    // The rate counts from the time zero, also with `start`.
    const double target = mdp_.number(prefix_ + "init", 0) + rate * start_time;
    item.set("k", yaml_number(k, is_angle() ? "kJ/mol/rad^2" : "kJ/mol/nm^2"),
             mdp_.place(prefix_ + "k"));
    item.set("target", yaml_number(target, unit), mdp_.place(prefix_ + "init"));
    if (rate != 0) {
      item.set("final_target",
               yaml_number(target + rate * timestep * mdp_.number("nsteps", 0), unit),
               mdp_.place(prefix_ + "rate"));
    }
    if (is_relative) item.set("relative", "true");
    if (type != "umbrella") item.set("wall", type == "flat-bottom" ? "upper" : "lower");
    const auto is_annealed = [](const std::string& kind) { return lower_case(kind) != "no"; };
    if ((rate != 0 || is_relative) && std::ranges::any_of(mdp_.words("annealing"), is_annealed))
      mdp_.refuse("annealing", "makes several stages, so Roil needs a pull with a fixed 'init'");
  }

 private:
  bool is_angle() const { return geometry_ == "angle" || geometry_ == "dihedral"; }

  /// GROMACS lists the two ends of each vector, where Roil has a chain of groups.
  std::vector<std::string> group_numbers() const {
    std::vector<std::string> n = mdp_.words(prefix_ + "groups");
    const char* expected = "needs two groups";
    if (geometry_ == "dihedral") {
      if (n.size() == 6 && n[1] == n[2] && n[3] == n[4]) return {n[0], n[1], n[3], n[5]};
      expected = "Roil needs three vectors that join, as in 1 2 2 3 3 4";
    } else if (geometry_ == "angle") {
      if (n.size() == 4 && n[0] == n[2]) return {n[1], n[0], n[3]};
      if (n.size() == 4 && n[1] == n[3]) return {n[0], n[1], n[2]};
      expected = "Roil needs two vectors from one group, as in 2 1 2 3";
    } else if (n.size() == 2) {
      if (n[0] != "0" && n[1] != "0") return n;
      expected = "Roil can't import the absolute reference of group 0; see the variable 'position'";
    }
    mdp_.refuse(prefix_ + "groups", expected);
    return {};
  }

  std::vector<std::string> axes() const {
    const std::vector<std::string> flags = mdp_.words(prefix_ + "dim");
    std::vector<std::string> counted;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      if (axis >= flags.size() || lower_case(flags[axis]).starts_with('y'))
        counted.emplace_back(1, "xyz"[axis]);
    }
    if (counted.empty()) mdp_.refuse(prefix_ + "dim", "leaves no direction");
    return counted;
  }

  std::string direction() const {
    std::vector<double> vector = mdp_.numbers(prefix_ + "vec");
    vector.resize(3);
    const std::vector<std::string> counted = axes();
    std::vector<std::string> components;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      if (vector[axis] != 0 && std::ranges::count(counted, std::string(1, "xyz"[axis])) == 0)
        mdp_.refuse(prefix_ + "vec", "has a component that 'dim' leaves out");
      components.push_back(yaml_number(vector[axis]));
    }
    return yaml_list(components);
  }

  const Settings& mdp_;
  std::string prefix_;
  bool has_index_;
  std::string geometry_;
};

}  // namespace

void add_pull_coordinates(const Settings& mdp, bool has_index, ImportedRun& run, Entry& deck) {
  if (!mdp.is_yes("pull")) return;
  for (std::int64_t number = 1; number <= mdp.integer("pull-ncoords", 1); ++number) {
    const PullCoordinate coordinate(mdp, number, has_index);
    std::optional<Entry> variable = coordinate.variable();
    if (!variable) return;
    // Runs share a variable unless they define it differently.
    Entry& all = deck.at("variables", variable->place);
    const Entry* same_name = nullptr;
    while ((same_name = all.find(variable->name)) && same_name->flow() != variable->flow())
      variable->name += "_" + run.name;
    if (!same_name) all.children.push_back(*variable);
    coordinate.add_restraint(variable->name, run);
  }
}

}  // namespace roil::mdsim::importer
