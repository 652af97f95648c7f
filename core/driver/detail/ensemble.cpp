#include "roil/driver/detail/ensemble.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "roil/driver/detail/crew.hpp"
#include "roil/driver/detail/ensemble_table.hpp"
#include "roil/driver/detail/json_file.hpp"
#include "roil/driver/detail/member_runs.hpp"
#include "roil/driver/detail/run.hpp"
#include "roil/io/detail/output_file.hpp"

namespace roil::driver {
namespace {

constexpr const char* table_name = "ensemble.csv";

}  // namespace

Ensemble::Ensemble(const Program& program, const Options& options, Console& console)
    : program_(program),
      options_(options),
      console_(console),
      folder_(program, options),
      saved_(read_saved()),
      members_(options, find_seed()) {
  if (resumes()) require_continuation();
  if (exists(folder_.log()) && !options.overwrite) {
    throw InputError(fmt::format(
        "{}: holds a single run; replace it with --overwrite, or name another folder with --out",
        folder_.path().string()));
  }
  for (int index = 0; index < members_.points(); ++index) {
    Console own(console, member_name(index));
    const Options member = members_.options_of(index);
    const Run checked(program, member, own);
  }
}

Ensemble::Saved Ensemble::read_saved() const {
  const std::filesystem::path path = folder_.path() / file_names::ensemble;
  if (!exists(path)) return {};
  try {
    const Json json = read_json(path);
    return {json.at("seed"), json.at("members"), json.at("sweeps")};
  } catch (const Json::exception&) {
    throw InputError(fmt::format("{}: is damaged", path.string()));
  }
}

std::int64_t Ensemble::find_seed() const {
  // A sweep may supply a key that the deck lacks.
  Options first = Members(options_, 0).options_of(0);
  first.overrides.pop_back();
  const auto earlier = resumes() ? std::optional(saved_.seed) : std::nullopt;
  return read_deck(program_, first, earlier)["seed"].integer;
}

void Ensemble::require_continuation() const {
  const auto refuse = [&](const std::string& difference) {
    throw InputError(
        fmt::format("{}: holds an ensemble {}; undo the change to resume, or start again with "
                    "--overwrite or another --out",
                    folder_.path().string(), difference));
  };
  if (saved_.sweeps != options_.sweeps) {
    refuse(saved_.sweeps.empty()
               ? "with no --sweep"
               : fmt::format("with --sweep {}", fmt::join(saved_.sweeps, " --sweep ")));
  }
  if (saved_.members > members_.size()) {
    refuse(fmt::format("with --replicas {}", saved_.members / members_.points()));
  }
  if (saved_.seed != members_.seed()) refuse(fmt::format("with the seed {}", saved_.seed));
}

/// All old members go at once. Otherwise a stop could leave some, which a resume would keep.
void Ensemble::prepare_folder() {
  if (!resumes()) folder_.clear();
  const int old = options_.overwrite ? std::max(saved_.members, members_.size()) : 0;
  for (int index = 0; index < old; ++index) {
    const Options member = members_.options_of(index);
    if (exists(member.out)) Folder(program_, member).clear();
  }
  remove(folder_.path() / table_name);
  folder_.add_view();
  replace_text(folder_.path() / file_names::ensemble, to_text({{"seed", members_.seed()},
                                                               {"members", members_.size()},
                                                               {"sweeps", options_.sweeps}}));
}

ExitStatus Ensemble::execute(const StopSignals& signals) {
  MemberRuns runs(program_, options_, members_, console_);
  prepare_folder();
  first_ranks(options_.ranks,
              Json{{"seed", members_.seed()}, {"warnings", console_.warnings()}}.dump(
                  -1, ' ', false, Json::error_handler_t::replace));
  return conclude(runs.execute(signals));
}

void help_ensemble(const Program& program, const Options& options, Console& console,
                   const StopSignals& signals) {
  const Json told = Json::parse(first_ranks(options.ranks, ""));
  // The first rank has given these, so no member repeats them.
  for (const Json& warning : told["warnings"]) console.warn(warning.get<std::string>());
  const Members members(options, told["seed"].get<std::int64_t>());
  MemberRuns(program, options, members, console).execute(signals);
}

ExitStatus Ensemble::conclude(const std::vector<ExitStatus>& outcomes) const {
  const auto count = [&](ExitStatus status) { return std::ranges::count(outcomes, status); };
  // Work that is left comes first, so that one failure doesn't end a job for all.
  ExitStatus status = finished;
  for (const ExitStatus worse : {unstable, bad_input, failed, stopped})
    status = count(worse) > 0 ? worse : status;
  const std::filesystem::path table = folder_.path() / table_name;
  replace_text(table, ensemble_table(folder_.path(), members_));

  Json runs = Json::array();
  for (int index = 0; index < members_.size(); ++index) {
    runs.push_back({{"folder", (folder_.path() / member_name(index)).string()},
                    {"status", word_for(outcomes[index])}});
  }
  console_.result(
      to_text({{"status", word_for(status)}, {"table", table.string()}, {"runs", runs}}),
      fmt::format("{} of {} runs are finished{}; {} has the results", count(finished),
                  outcomes.size(), status == stopped ? ", and the same command goes on" : "",
                  table.string()));
  return status;
}

}  // namespace roil::driver
