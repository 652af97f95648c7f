#include "roil/driver/ensemble/ensemble.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include "roil/driver/deck/loading.hpp"
#include "roil/driver/ensemble/ensemble_table.hpp"
#include "roil/driver/ensemble/member_runner.hpp"
#include "roil/driver/folder/first_release.hpp"
#include "roil/driver/json_file.hpp"
#include "roil/driver/loop/rank_proxy.hpp"
#include "roil/driver/loop/run.hpp"
#include "roil/io/output/files/output_file.hpp"

namespace roil::driver {

Ensemble::Ensemble(const Program& program, const Options& options, Console& console)
    : program_(program),
      options_(options),
      console_(console),
      folder_(program, options),
      saved_(read_saved()),
      members_(options, find_seed()) {
  if (resumes()) require_continuation();
  adopt_results(folder_, program, options);
  if (folder_.holds_results() && !options.overwrite) {
    throw InputError(fmt::format(
        "{}: holds a single run; replace it with --overwrite, or name another folder with --out",
        folder_.path().string()));
  }
  for (const char* name : {file_names::ensemble, file_names::table}) folder_.reserve(name);
  check_members();
}

void Ensemble::check_members() {
  const bool adds_replicas =
      members_.size() > std::max(members_.points(), resumes() ? saved_.members : 0);
  std::vector<Input> inputs;
  for (int index = 0; index < members_.size(); ++index) {
    const Options member = members_.options_of(index);
    if (index >= members_.points() && !exists(symlink_status(member.out))) continue;
    Console own(console_, member_name(index));
    const Run run(program_, member, own);
    if (adds_replicas && !run.uses_seed()) {
      throw InputError(fmt::format(
          "--replicas {}: they would be identical, since nothing in {} is drawn at random; have a "
          "stage draw its velocities, or add noise to the start",
          options_.replicas, options_.deck.string()));
    }
    if (run.resumes()) (run.is_finished() ? finished_ : resuming_).push_back(index);
    for (const Input& input : run.inputs()) {
      if (members_.fingerprints().emplace(input.path, input.fingerprint).second) {
        inputs.push_back(input);
      }
    }
  }
  folder_.require_inputs_untouched(inputs, !resumes());
  // One member's input may be a result of another.
  for_each_overwritten_member(
      [&](OutputFolder& old) { old.require_inputs_untouched(inputs, true); });
}

/// Calls `visit` with the folder of each earlier member that --overwrite would replace.
void Ensemble::for_each_overwritten_member(const std::function<void(OutputFolder&)>& visit) const {
  const int count = options_.overwrite ? std::max(saved_.members, members_.size()) : 0;
  for (int index = 0; index < count; ++index) {
    const Options member = members_.options_of(index);
    if (!is_directory(member.out)) continue;
    OutputFolder folder(program_, member);
    adopt_results(folder, program_, member);
    visit(folder);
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

/// With --overwrite, all old members are removed before any runs. Otherwise a stop could leave
/// some, which a resume would keep.
void Ensemble::prepare_folder() {
  for_each_overwritten_member([&](OutputFolder& old) {
    old.clear(console_);
    ::rmdir(old.path().c_str());  // It stays if a user's file is there.
  });
  if (!resumes()) folder_.clear(console_);
  folder_.start(console_);
  remove_written(folder_.path() / file_names::table);
  replace_text(folder_.path() / file_names::ensemble, to_text({{"seed", members_.seed()},
                                                               {"members", members_.size()},
                                                               {"sweeps", options_.sweeps}}));
}

ExitStatus Ensemble::execute(const StopSignals& signals) {
  MemberRunner runs(program_, options_, members_, console_);
  for (const int index : resuming_) runs.check_resume(index);
  prepare_folder();
  broadcast(options_.ranks, Json{{"seed", members_.seed()},
                                 {"warnings", console_.warnings()},
                                 {"fingerprints", members_.fingerprints()}}
                                .dump(-1, ' ', false, Json::error_handler_t::replace));
  std::vector<ExitStatus> outcomes = runs.execute(signals);
  // A stop leaves some members unvisited, which may have finished under an earlier command.
  for (const int index : finished_) {
    if (outcomes[index] == stopped) outcomes[index] = finished;
  }
  return write_results(outcomes);
}

void run_ensemble_worker(const Program& program, const Options& options, Console& console,
                         const StopSignals& signals) {
  const Json told = Json::parse(broadcast(options.ranks, ""));
  // The root has printed these warnings, so no member repeats them.
  for (const Json& warning : told["warnings"]) console.warn(warning.get<std::string>());
  Members members(options, told["seed"].get<std::int64_t>());
  members.fingerprints() = told["fingerprints"];
  MemberRunner(program, options, members, console).execute(signals);
}

ExitStatus Ensemble::write_results(const std::vector<ExitStatus>& outcomes) const {
  const auto count = [&](ExitStatus status) { return std::ranges::count(outcomes, status); };
  // `stopped` overrides any failure, so that the job is requeued while any member has work left.
  ExitStatus status = finished;
  for (const ExitStatus worse : {unstable, bad_input, failed, stopped})
    status = count(worse) > 0 ? worse : status;
  std::vector<std::string> words(outcomes.size());
  std::ranges::transform(outcomes, words.begin(), status_name);
  const std::filesystem::path table = folder_.path() / file_names::table;
  replace_text(table, ensemble_table(folder_.path(), members_, words));

  Json runs = Json::array();
  for (int index = 0; index < members_.size(); ++index) {
    runs.push_back(
        {{"folder", (folder_.path() / member_name(index)).string()}, {"status", words[index]}});
  }
  console_.result(
      to_text({{"status", status_name(status)}, {"table", table.string()}, {"runs", runs}}),
      fmt::format("{} of {} runs are finished{}; {} has the results", count(finished),
                  outcomes.size(), status == stopped ? ", and the same command goes on" : "",
                  table.string()));
  return status;
}

}  // namespace roil::driver
