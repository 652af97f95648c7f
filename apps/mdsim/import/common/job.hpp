#pragma once

// What the importers of all engines produce: a run for each file or `run` command, and a list of
// the settings that Roil can't honour.

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "roil/mdsim/import/common/draft.hpp"
#include "roil/model/molecules/topology.hpp"

namespace roil::mdsim::importer {

/// The command line. A file that was not given is empty.
struct Request {
  std::vector<std::string> files;
  std::string topology, coordinates, index;
  std::map<std::string, std::string> variables;
  std::string reference;
};

/// Collects all refusals, so that one attempt names them all.
class Problems {
 public:
  /// `message` starts with the file and the line. A repeated one counts once.
  void add(const std::string& message);
  bool empty() const { return messages_.empty(); }
  /// Throws one InputError with a line for each, if there are any.
  void raise() const;

 private:
  std::vector<std::string> messages_;
  std::set<std::string> seen_;
};

struct ImportedRun {
  std::string name;
  bool has_steps = false, is_minimization = false;
  Entry stage;
  /// The keys that a deck has once for all stages: `seed`, `system`, `forces` and `output`.
  Entry shared;
};

struct Job {
  /// The keys that no run can change, such as the system's files.
  Entry deck;
  std::vector<ImportedRun> runs;
  Problems problems;
  /// Where a script lists its constraints: the pairs of atoms that the deck must constrain, before
  /// any replication.
  std::optional<std::set<AtomPair>> constrained_pairs;
};

/// Joins the runs into `job.deck`. The last run of dynamics gives the shared keys. Other runs of
/// dynamics must agree on `system` and `forces`, while a minimisation takes them with a comment.
/// Where runs differ in how often they write, each stage gets its own intervals.
void combine_runs(Job& job);

/// Sets the `tau` of a thermostat or a barostat, but to no fewer steps than Roil needs.
void set_coupling_time(Entry& keys, double tau, double timestep, std::string_view unit,
                       const std::string& place);

/// Sets `forces.electrostatics.tolerance`, but to no more than its default. `replaced` names the
/// engine's settings.
void set_pme_tolerance(Entry& shared, double tolerance, std::string_view replaced,
                       const std::string& place);
inline constexpr double default_pme_tolerance = 5e-4;

/// A temperature that is linear between these points of time, and constant beyond them.
struct TemperaturePoint {
  double step, temperature;
};
/// Adds `run` to the job, as one stage for each straight piece of the temperature's course.
void add_annealed_run(Job& job, const ImportedRun& run, std::int64_t steps,
                      const std::vector<TemperaturePoint>& course, const std::string& place);

}  // namespace roil::mdsim::importer
