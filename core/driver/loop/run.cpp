#include "roil/driver/loop/run.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "roil/driver/cluster/device_choice.hpp"
#include "roil/driver/folder/first_release.hpp"
#include "roil/driver/folder/resuming.hpp"
#include "roil/driver/json_file.hpp"
#include "roil/driver/loop/rank_proxy.hpp"
#include "roil/driver/loop/time_loop.hpp"
#include "roil/io/output/checkpoint.hpp"
#include "roil/io/output/files/output_file.hpp"
#include "roil/io/text/fingerprint.hpp"
#include "roil/io/text/text_file.hpp"

namespace roil::driver {
namespace {

bool says_finished(const OutputFolder& folder) {
  return read_json(folder.summary())["status"] == "finished";
}

void refuse_start_from_own_folder(const deck::Deck& deck, const OutputFolder& folder) {
  const deck::Value* start = deck.root.find("start_from");
  std::error_code no_folder;
  if (start &&
      equivalent(std::filesystem::path(start->text).parent_path(), folder.path(), no_folder)) {
    start->fail("lies in this run's own output folder; name another with --out");
  }
}

}  // namespace

Run::Run(const Program& program, const Options& options, Console& console)
    : program_(program),
      options_(options),
      console_(console),
      folder_(program, options),
      checkpoint_(find_checkpoint()),
      deck_(read_run_deck(program, options, resumed())),
      identity_(program, deck_, options, resumed()) {
  if (deck_["stages"].children.empty()) deck_["stages"].fail("there is no stage to run");
  refuse_start_from_own_folder(deck_, folder_);
  simulation_ = load_run(program, deck_, options, console, resumed());
  identity_.complete(deck_, simulation_->included_files(), resumed());
  if (checkpoint_) {
    clock_ = Clock::restore(*checkpoint_);
    refuse_shortened_stage();
  }
  if (!is_finished()) reserve_files();
}

std::optional<Archive> Run::find_checkpoint() {
  if (exists(folder_.path() / file_names::ensemble)) {
    throw InputError(fmt::format(
        "{}: holds an ensemble; give its --replicas and --sweep, or name another folder with --out",
        folder_.path().string()));
  }
  const bool has_previous = exists(folder_.previous_checkpoint());
  // A kill between two renames leaves only the previous checkpoint. If the run had finished, the
  // user must have removed the last one.
  const bool can_resume = exists(folder_.checkpoint()) || (has_previous && !says_finished(folder_));
  if (options_.overwrite || !can_resume) {
    adopt_results(folder_, program_, options_);
    if (options_.overwrite || !folder_.holds_results()) return std::nullopt;
    throw InputError(
        fmt::format("{}: holds results, but no checkpoint to resume from; replace "
                    "them with --overwrite, or name another folder with --out",
                    folder_.path().string()));
  }
  const Loading loading = options_.simulation_ranks > 1 ? Loading::lazy : Loading::eager;
  std::string fault = folder_.checkpoint().string() + ": is missing";
  try {
    if (exists(folder_.checkpoint())) return read_checkpoint(folder_.checkpoint(), loading);
  } catch (const LostCheckpoint& error) {
    if (!has_previous) throw;
    fault = error.what();
  }
  console_.warn(fault + "; going back to the checkpoint before it");
  has_lost_checkpoint_ = true;
  return read_checkpoint(folder_.previous_checkpoint(), loading);
}

/// The outputs start anew from such a checkpoint, so they may not replace those of an earlier run.
void Run::adopt_steered_checkpoint() {
  if (CsvLog::has_rows(folder_.log())) {
    throw InputError(fmt::format(
        "{}: was not written with the results beside it; move it into a folder of its own",
        folder_.checkpoint().string()));
  }
  folder_.inventory().adopt(file_names::checkpoint);
}

void Run::reserve_files() {
  using IfEdited = OutputFolder::IfEdited;
  if (recorded()) adopt_resumed_run(folder_, *checkpoint_, deck_, *simulation_);
  if (resumed() != recorded()) adopt_steered_checkpoint();
  if (has_lost_checkpoint_) folder_.reserve_damaged_checkpoint();
  folder_.reserve_deck();
  for (const char* name : {file_names::checkpoint, file_names::previous_checkpoint}) {
    folder_.reserve(name, IfEdited::keep_a_copy);
  }
  for (const char* name : {file_names::summary, file_names::progress}) folder_.reserve(name);
  if (deck_.root.find("start_from") && copy_of_start(deck_, options_, resumed()).empty()) {
    folder_.reserve(file_names::start);
  }
  // A file that the run goes on from has to pass its output's checks too.
  const IfEdited continued = recorded() ? IfEdited::keep_a_copy : IfEdited::refuse;
  folder_.reserve(file_names::log, continued);
  for (const OutputPlan& output : simulation_->outputs()) {
    for (const std::string& pattern : output.files) {
      folder_.reserve(pattern, output.is_replaced ? IfEdited::refuse : continued);
    }
  }
  folder_.require_inputs_untouched(inputs(), !checkpoint_);
}

void Run::restore(Solver& solver, History& history) const {
  restore_solver(solver, *checkpoint_, clock_.stage);
  history.restore(*checkpoint_);
  // These files have the warnings that were given after the checkpoint.
  for (const std::filesystem::path& path : {folder_.progress(), folder_.summary()}) {
    const Json warnings = read_json(path).value("warnings", Json::array());
    if (std::ranges::all_of(warnings, &Json::is_string)) history.add_earlier_warnings(warnings);
  }
}

void Run::check_resume() {
  Device device = open_device(options_, console_);
  const std::unique_ptr<Solver> solver = simulation_->make_solver(device);
  History history(*simulation_, console_);
  restore(*solver, history);
  const Recorder checked({deck_, identity_, folder_, *simulation_, *solver, history}, recorded());
}

ExitStatus Run::execute(const StopSignals& signals) {
  if (is_finished()) {
    console_.result(
        read_text(folder_.summary()),
        fmt::format("{} is finished already; --overwrite runs it again", folder_.path().string()));
    return finished;
  }
  Device device = open_device(options_, console_);
  const std::filesystem::path source = !checkpoint_           ? std::filesystem::path()
                                       : has_lost_checkpoint_ ? folder_.previous_checkpoint()
                                                              : folder_.checkpoint();
  const std::unique_ptr<Solver> solver = make_root_solver(*simulation_, deck_, device, source);
  History history(*simulation_, console_);
  announce(device);
  const Outcome outcome = simulate(device, *solver, history, signals);
  if (!outcome.message.empty()) console_.error(outcome.message);
  Report report = summarize(outcome, device, *solver);
  const std::string conclusion =
      outcome.status == finished ? simulation_->conclude(folder_.path(), report, console_) : "";
  history.summarize(report);
  const std::string summary = report.to_json();
  try {
    replace_text(folder_.summary(), summary);
  } catch (const OutputError&) {
    // A full disk has been reported once already.
    if (outcome.status != failed) throw;
  }
  if (outcome.status == finished) remove_written(folder_.progress());
  console_.result(summary,
                  (conclusion.empty() ? "" : conclusion + "\n") + closing_line(outcome.status));
  return outcome.status;
}

void Run::refuse_shortened_stage() const {
  const Span done = clock_.in_stage(), length = plan().length;
  if (done.steps > length.steps ||
      (done.time > length.time && !same_time(done.time, length.time))) {
    deck_["stages"].children[clock_.stage].fail(fmt::format(
        "is shorter than the {} steps that it has taken in {}; start again with --overwrite",
        done.steps, folder_.path().string()));
  }
}

/// The summary is written last, so a run that has its final checkpoint may still have files to
/// close.
bool Run::is_finished() const {
  const bool is_last = clock_.stage + 1 == static_cast<int>(simulation_->stages().size());
  return checkpoint_ && is_last && clock_.has_ended(plan()) && says_finished(folder_);
}

void Run::announce(const Device& device) const {
  console_.note(fmt::format("{} {} on {}, {} precision, seed {}", program_.name, ROIL_VERSION,
                            describe_devices(device), options_.precision, deck_["seed"].integer));
  console_.note(simulation_->describe().to_text());
  if (!checkpoint_) return;
  console_.note(fmt::format("resuming {} from step {}, in stage '{}'", folder_.path().string(),
                            clock_.step, plan().name));
}

void Run::start_folder() {
  folder_.start(console_);
  folder_.write_deck(deck_.to_yaml());
  // Otherwise the damaged checkpoint would replace the sound previous one at the next write.
  if (has_lost_checkpoint_) remove_written(folder_.checkpoint());
  const auto start = std::ranges::find(inputs(), "start_from", &Input::key);
  if (start == inputs().end() || !copy_of_start(deck_, options_, resumed()).empty()) return;
  replace_file(folder_.path() / file_names::start, [&](const std::filesystem::path& draft) {
    copy_file(start->path, draft);
    if (fingerprint(draft) == start->fingerprint) return;
    throw std::runtime_error(start->path + " has changed since it was read");
  });
}

Outcome Run::simulate(const Device& device, Solver& solver, History& history,
                      const StopSignals& signals) {
  const bool is_new = !checkpoint_, has_records = recorded() != nullptr;
  // The solver and the outputs may still refuse, so the folder is left alone until they are ready.
  std::exception_ptr unstable_start;
  if (is_new) {
    try {
      solver.begin_stage(0);
    } catch (const InstabilityError&) {
      unstable_start = std::current_exception();
    }
    folder_.clear(console_);
    start_folder();
  } else {
    restore(solver, history);
  }
  Recorder recorder({deck_, identity_, folder_, *simulation_, solver, history}, recorded());
  if (!is_new) start_folder();
  checkpoint_.reset();

  TimeLoop loop{*simulation_,
                solver,
                recorder,
                history,
                clock_,
                signals,
                console_,
                StepBatcher(device, deck_),
                folder_.progress()};
  try {
    try {
      if (unstable_start) std::rethrow_exception(unstable_start);
      has_records ? recorder.sync() : recorder.checkpoint(clock_);
      const bool is_complete = loop.run();
      is_complete ? recorder.finish() : recorder.sync();
      return {is_complete ? finished : stopped};
    } catch (const InstabilityError& error) {
      // The user will want to see the frames that lead up to the instability.
      recorder.sync();
      return {unstable, fmt::format("stage '{}': {}", plan().name, error.what())};
    }
  } catch (const std::exception& error) {
    return outcome_of(error);
  }
}

Report Run::summarize(const Outcome& outcome, const Device& device, const Solver& solver) const {
  Report summary;
  const bool has_failed = !outcome.message.empty();
  summary["status"] = has_failed ? "failed" : outcome.status == stopped ? "stopped" : "finished";
  if (has_failed) summary["error"] = outcome.message;
  summary["program"] = program_.name;
  summary["version"] = ROIL_VERSION;
  summary["device"] = device.name();
  if (options_.ranks.size() > 1) summary["ranks"] = options_.ranks.size();
  summary["precision"] = options_.precision;
  summary["reproducible"] = options_.reproducible;
  summary["seed"] = deck_["seed"].integer;
  summary["inputs"] = identity_.describe_inputs();
  summary["step"] = clock_.step;
  summary["time"] = round_for_output(clock_.time * deck_.units.scale(Quantity::time));
  summary["units"]["time"] = deck_.units.unit(Quantity::time);
  for (const Column& column : simulation_->columns()) summary["units"][column.name] = column.unit;
  summary["derived"] = describe_solver(solver);
  summary["device_bytes"] = device.memory().peak_bytes;
  return summary;
}

std::string Run::closing_line(ExitStatus status) const {
  const std::string folder = folder_.path().string();
  if (status == finished) return fmt::format("finished; the results are in {}", folder);
  if (status == stopped) {
    return fmt::format("stopped at step {}; the same command resumes {}", clock_.step, folder);
  }
  return fmt::format("failed; {} holds what was written until then", folder);
}

}  // namespace roil::driver
