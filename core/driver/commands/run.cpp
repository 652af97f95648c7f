#include "roil/driver/loop/run.hpp"

#include <new>
#include <random>

#include "roil/device/concurrent.hpp"
#include "roil/driver/cluster/slurm.hpp"
#include "roil/driver/commands/commands.hpp"
#include "roil/driver/deck/common_keys.hpp"
#include "roil/driver/ensemble/ensemble.hpp"
#include "roil/driver/loop/rank_proxy.hpp"
#include "roil/driver/time/even_spacing.hpp"

namespace roil::driver {

ExitStatus run(const Program& program, const Options& options, Console& console) {
  const Communicator& ranks = options.ranks;
  const double left_in_job = ranks.is_root() ? seconds_left_in_job(console) : 0;
  // It comes first, so that a signal during a long set-up ends in a checkpoint too.
  const StopSignals signals(options.walltime, ranks.all_gather_one(left_in_job).front());
  if (options.is_ensemble()) expect_many_streams();
  if (!ranks.is_root()) {
    options.is_ensemble() ? help_ensemble(program, options, console, signals)
                          : follow(program, options, console);
    return finished;
  }
  if (options.is_ensemble()) return Ensemble(program, options, console).execute(signals);
  const ExitStatus status = Run(program, options, console).execute(signals);
  if (status == finished || status == stopped) dismiss(ranks);
  return status;
}

deck::Node read_document(const Options& options, std::optional<std::int64_t> seed) {
  deck::Node document =
      options.document ? *options.document : deck::read_document(options.deck, {});
  for (const std::string& assignment : options.overrides) apply_override(document, assignment);
  if (!document.find("seed")) {
    apply_override(document, "seed=" + std::to_string(seed.value_or(std::random_device()())));
  }
  return document;
}

deck::Deck read_deck(const Program& program, const Options& options,
                     std::optional<std::int64_t> seed) {
  return resolve(read_document(options, seed), program.schema, options.deck.parent_path());
}

std::unique_ptr<Simulation> load(const Program& program, deck::Deck& deck, const Options& options,
                                 Console& console) {
  std::unique_ptr<Simulation> simulation = program.load(deck, options);
  if (options.sharers > 1) simulation->require_room_for(options.sharers);
  require_even_spacing(*simulation, deck.units, options.resumed);
  for (const std::string& warning : simulation->warnings()) console.warn(warning);
  for (const std::string& warning : timing_warnings(deck, *simulation)) console.warn(warning);
  return simulation;
}

Outcome diagnose(const std::exception& error) {
  if (dynamic_cast<const InputError*>(&error)) return {bad_input, error.what()};
  if (dynamic_cast<const InstabilityError*>(&error)) return {unstable, error.what()};
  if (const auto* other = dynamic_cast<const RankFailure*>(&error))
    return {static_cast<ExitStatus>(other->status), error.what()};
  if (dynamic_cast<const std::bad_alloc*>(&error)) return {failed, "the host is out of memory"};
  return {failed, error.what()};
}

}  // namespace roil::driver
