#include "roil/driver/loop/rank_proxy.hpp"

#include <algorithm>
#include <utility>

#include "roil/driver/cluster/device_choice.hpp"
#include "roil/driver/cluster/signals.hpp"
#include "roil/driver/folder/resuming.hpp"
#include "roil/io/output/checkpoint.hpp"

namespace roil::driver {
namespace {

struct RemoteCall {
  enum Kind { prepare, begin, advance, observe, capture, save, fetch, restore, end } kind;
  /// A seed, a stage, or the number of an output or of a lazy array.
  std::int64_t which;
  Span span;
  /// The range of bytes to fetch.
  std::size_t first, count;
  bool was_signalled;
};

/// Broadcasts the root's call. A stop signal to any rank reaches all of them here too.
RemoteCall broadcast_call(const Communicator& ranks, RemoteCall own = {}) {
  own.was_signalled = StopSignals::received();
  const std::vector<RemoteCall> all = ranks.all_gather_one(own);
  if (std::ranges::any_of(all, &RemoteCall::was_signalled)) StopSignals::request();
  return all.front();
}

void require_devices_alike(const Device& device) {
  const int own = device.is_gpu();
  if (std::ranges::count(device.ranks().all_gather_one(own), own) == device.ranks().size()) return;
  throw DeviceError("only some of the ranks have a GPU; give each one, or else --device cpu");
}

void fetch_piece(const Communicator& ranks, const Archive::LazyArray& array, std::size_t first,
                 std::span<std::byte> bytes) {
  array.read(first, bytes);
  ranks.merge(bytes);
}

class RootOutput : public Output {
 public:
  RootOutput(const Communicator& ranks, std::int64_t index, std::unique_ptr<Output> inner)
      : ranks_(ranks), index_(index), inner_(std::move(inner)) {}

  std::function<void()> capture(std::int64_t step, double time) override {
    broadcast_call(ranks_, {RemoteCall::capture, index_, {step, time}});
    return inner_->capture(step, time);
  }

  void open(const std::filesystem::path& folder, std::int64_t kept) override {
    inner_->open(folder, kept);
  }
  bool has_more() const override { return inner_->has_more(); }
  void sync() override { inner_->sync(); }
  void finish() override { inner_->finish(); }
  void save(Archive& archive) override { inner_->save(archive); }
  void restore(const Archive& archive) override { inner_->restore(archive); }

 private:
  const Communicator& ranks_;
  std::int64_t index_;
  std::unique_ptr<Output> inner_;
};

class RootSolver : public Solver {
 public:
  RootSolver(const Communicator& ranks, std::unique_ptr<Solver> inner)
      : ranks_(ranks), inner_(std::move(inner)) {}

  void begin_stage(int stage) override {
    broadcast_call(ranks_, {RemoteCall::begin, stage});
    inner_->begin_stage(stage);
  }

  Progress advance_within(Span limit, const deck::Value& stage) override {
    broadcast_call(ranks_, {RemoteCall::advance, 0, limit});
    return inner_->advance_within(limit, stage);
  }

  std::vector<double> observe() override {
    broadcast_call(ranks_, {RemoteCall::observe});
    return inner_->observe();
  }

  std::unique_ptr<Output> make_output(std::size_t index) override {
    return std::make_unique<RootOutput>(ranks_, index, inner_->make_output(index));
  }

  void checkpoint(app::State& state) override {
    state.saving() ? save(*state.saving()) : restore(*state.restoring(), state.stage());
  }

  std::optional<std::string> end_warning() override { return inner_->end_warning(); }
  void describe(Report& report) const override { inner_->describe(report); }

 private:
  /// The workers keep their parts of the archive for as long as the root does nothing but fetch
  /// them.
  void save(Archive& archive) {
    broadcast_call(ranks_, {RemoteCall::save});
    save_solver(*inner_, archive);
    std::int64_t index = 0;
    for (const auto& [name, array] : archive.lazy_arrays()) {
      const auto read = [this, own = array, index](std::size_t first, std::span<std::byte> bytes) {
        broadcast_call(ranks_, {RemoteCall::fetch, index, {}, first, bytes.size()});
        fetch_piece(ranks_, own, first, bytes);
      };
      archive.put_lazy(name, {array.holds_reals, array.size, read});
      ++index;
    }
  }

  void restore(const Archive& archive, int stage) {
    broadcast_call(ranks_, {RemoteCall::restore, stage});
    restore_solver(*inner_, archive, stage);
  }

  const Communicator& ranks_;
  std::unique_ptr<Solver> inner_;
};

void serve_calls(const Communicator& ranks, const deck::Deck& deck, Solver& solver,
                 std::size_t output_count, std::optional<Archive> checkpoint) {
  std::vector<std::unique_ptr<Output>> outputs;
  while (outputs.size() < output_count) outputs.push_back(solver.make_output(outputs.size()));
  Archive saved;
  int stage = 0;
  for (RemoteCall call = broadcast_call(ranks); call.kind != RemoteCall::end;
       call = broadcast_call(ranks)) {
    if (call.kind == RemoteCall::begin || call.kind == RemoteCall::restore)
      stage = static_cast<int>(call.which);
    if (call.kind != RemoteCall::fetch) saved = {};
    if (call.kind == RemoteCall::begin) solver.begin_stage(stage);
    if (call.kind == RemoteCall::advance)
      solver.advance_within(call.span, deck["stages"].children[stage]);
    if (call.kind == RemoteCall::observe) solver.observe();
    if (call.kind == RemoteCall::capture)
      outputs[call.which]->capture(call.span.steps, call.span.time);
    if (call.kind == RemoteCall::save) save_solver(solver, saved);
    if (call.kind == RemoteCall::restore)
      restore_solver(solver, *std::exchange(checkpoint, {}), stage);
    if (call.kind != RemoteCall::fetch) continue;
    std::vector<std::byte> bytes(call.count);
    fetch_piece(ranks, std::next(saved.lazy_arrays().begin(), call.which)->second, call.first,
                bytes);
  }
}

}  // namespace

std::unique_ptr<Solver> make_root_solver(const Simulation& simulation, const deck::Deck& deck,
                                         Device& device, const std::filesystem::path& checkpoint) {
  const Communicator& ranks = device.ranks();
  if (ranks.size() == 1) return simulation.make_solver(device);
  broadcast_call(ranks, {RemoteCall::prepare, deck["seed"].integer});
  broadcast(ranks, checkpoint);
  require_devices_alike(device);
  return std::make_unique<RootSolver>(ranks, simulation.make_solver(device));
}

void stop_workers(const Communicator& ranks) { broadcast_call(ranks, {RemoteCall::end}); }

void run_worker(const Program& program, const Options& options, Console& console) {
  const RemoteCall call = broadcast_call(options.ranks);
  if (call.kind == RemoteCall::end) return;
  std::optional<Archive> checkpoint;
  if (const std::string path = broadcast(options.ranks, ""); !path.empty()) {
    checkpoint = read_checkpoint(path, Loading::lazy_unchecked);
  }
  const Archive* resumed = checkpoint ? &*checkpoint : nullptr;
  deck::Deck deck = read_run_deck(program, options, resumed, call.which);
  const std::unique_ptr<Simulation> simulation = load_run(program, deck, options, console, resumed);
  Device device = open_device(options, console);
  require_devices_alike(device);
  serve_calls(options.ranks, deck, *simulation->make_solver(device), simulation->outputs().size(),
              std::move(checkpoint));
}

std::string broadcast(const Communicator& ranks, const std::string& text) {
  const std::vector<char> all = ranks.all_gather_uneven(
      ranks.is_root() ? std::vector(text.begin(), text.end()) : std::vector<char>());
  return {all.begin(), all.end()};
}

}  // namespace roil::driver
