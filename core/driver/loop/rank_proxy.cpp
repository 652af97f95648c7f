#include "roil/driver/loop/rank_proxy.hpp"

#include <algorithm>
#include <utility>

#include "roil/driver/cluster/signals.hpp"
#include "roil/driver/commands/commands.hpp"
#include "roil/driver/folder/resuming.hpp"
#include "roil/io/output/checkpoint.hpp"

namespace roil::driver {
namespace {

struct Order {
  enum Kind { prepare, begin, advance, observe, capture, save, fetch, restore, end } kind;
  /// A seed, a stage, or the number of an output or of a distant array.
  std::int64_t which;
  Span span;
  /// Of the bytes that are fetched.
  std::size_t first, count;
  bool was_signalled;
};

/// All ranks get the first one's order, and a signal to any of them.
Order agree_on(const Communicator& ranks, Order own = {}) {
  own.was_signalled = StopSignals::received();
  const std::vector<Order> all = ranks.all_gather_one(own);
  if (std::ranges::any_of(all, &Order::was_signalled)) StopSignals::request();
  return all.front();
}

void require_devices_alike(const Device& device) {
  const int own = device.is_gpu();
  if (std::ranges::count(device.ranks().all_gather_one(own), own) == device.ranks().size()) return;
  throw DeviceError("only some of the ranks have a GPU; give each one, or else --device cpu");
}

void fetch_piece(const Communicator& ranks, const Archive::Distant& array, std::size_t first,
                 std::span<std::byte> bytes) {
  array.read(first, bytes);
  ranks.merge(bytes);
}

class LeadingOutput : public Output {
 public:
  LeadingOutput(const Communicator& ranks, std::int64_t index, std::unique_ptr<Output> own)
      : ranks_(ranks), index_(index), own_(std::move(own)) {}

  std::function<void()> capture(std::int64_t step, double time) override {
    agree_on(ranks_, {Order::capture, index_, {step, time}});
    return own_->capture(step, time);
  }

  void open(const std::filesystem::path& folder, std::int64_t kept) override {
    own_->open(folder, kept);
  }
  bool has_more() const override { return own_->has_more(); }
  void sync() override { own_->sync(); }
  void finish() override { own_->finish(); }
  void save(Archive& archive) override { own_->save(archive); }
  void restore(const Archive& archive) override { own_->restore(archive); }

 private:
  const Communicator& ranks_;
  std::int64_t index_;
  std::unique_ptr<Output> own_;
};

class LeadingSolver : public Solver {
 public:
  LeadingSolver(const Communicator& ranks, std::unique_ptr<Solver> own)
      : ranks_(ranks), own_(std::move(own)) {}

  void begin_stage(int stage) override {
    agree_on(ranks_, {Order::begin, stage});
    own_->begin_stage(stage);
  }

  Progress advance_within(Span limit, const deck::Value& stage) override {
    agree_on(ranks_, {Order::advance, 0, limit});
    return own_->advance_within(limit, stage);
  }

  std::vector<double> observe() override {
    agree_on(ranks_, {Order::observe});
    return own_->observe();
  }

  std::unique_ptr<Output> make_output(std::size_t index) override {
    return std::make_unique<LeadingOutput>(ranks_, index, own_->make_output(index));
  }

  void checkpoint(app::State& state) override {
    state.saving() ? save(*state.saving()) : restore(*state.restoring(), state.stage());
  }

  std::optional<std::string> end_warning() override { return own_->end_warning(); }
  void describe(Report& report) const override { own_->describe(report); }

 private:
  /// The others keep their shares for as long as this rank does nothing but read them.
  void save(Archive& archive) {
    agree_on(ranks_, {Order::save});
    save_solver(*own_, archive);
    std::int64_t index = 0;
    for (const auto& [name, array] : archive.distant()) {
      const auto read = [this, own = array, index](std::size_t first, std::span<std::byte> bytes) {
        agree_on(ranks_, {Order::fetch, index, {}, first, bytes.size()});
        fetch_piece(ranks_, own, first, bytes);
      };
      archive.put_distant(name, {array.holds_reals, array.size, read});
      ++index;
    }
  }

  void restore(const Archive& archive, int stage) {
    agree_on(ranks_, {Order::restore, stage});
    restore_solver(*own_, archive, stage);
  }

  const Communicator& ranks_;
  std::unique_ptr<Solver> own_;
};

void obey(const Communicator& ranks, const deck::Deck& deck, Solver& solver,
          std::size_t output_count, std::optional<Archive> checkpoint) {
  std::vector<std::unique_ptr<Output>> outputs;
  while (outputs.size() < output_count) outputs.push_back(solver.make_output(outputs.size()));
  Archive saved;
  int stage = 0;
  for (Order order = agree_on(ranks); order.kind != Order::end; order = agree_on(ranks)) {
    if (order.kind == Order::begin || order.kind == Order::restore)
      stage = static_cast<int>(order.which);
    if (order.kind != Order::fetch) saved = {};
    if (order.kind == Order::begin) solver.begin_stage(stage);
    if (order.kind == Order::advance)
      solver.advance_within(order.span, deck["stages"].children[stage]);
    if (order.kind == Order::observe) solver.observe();
    if (order.kind == Order::capture)
      outputs[order.which]->capture(order.span.steps, order.span.time);
    if (order.kind == Order::save) save_solver(solver, saved);
    if (order.kind == Order::restore) restore_solver(solver, *std::exchange(checkpoint, {}), stage);
    if (order.kind != Order::fetch) continue;
    std::vector<std::byte> bytes(order.count);
    fetch_piece(ranks, std::next(saved.distant().begin(), order.which)->second, order.first, bytes);
  }
}

}  // namespace

std::unique_ptr<Solver> lead(const Simulation& simulation, const deck::Deck& deck, Device& device,
                             const std::filesystem::path& checkpoint) {
  const Communicator& ranks = device.ranks();
  if (ranks.size() == 1) return simulation.make_solver(device);
  agree_on(ranks, {Order::prepare, deck["seed"].integer});
  first_ranks(ranks, checkpoint);
  require_devices_alike(device);
  return std::make_unique<LeadingSolver>(ranks, simulation.make_solver(device));
}

void dismiss(const Communicator& ranks) { agree_on(ranks, {Order::end}); }

void follow(const Program& program, const Options& options, Console& console) {
  const Order order = agree_on(options.ranks);
  if (order.kind == Order::end) return;
  std::optional<Archive> checkpoint;
  if (const std::string path = first_ranks(options.ranks, ""); !path.empty()) {
    checkpoint = read_checkpoint(path, Loading::trusting);
  }
  const Archive* resumed = checkpoint ? &*checkpoint : nullptr;
  deck::Deck deck = read_run_deck(program, options, resumed, order.which);
  const std::unique_ptr<Simulation> simulation = load_run(program, deck, options, console, resumed);
  Device device = open_device(options, console);
  require_devices_alike(device);
  obey(options.ranks, deck, *simulation->make_solver(device), simulation->outputs().size(),
       std::move(checkpoint));
}

std::string first_ranks(const Communicator& ranks, const std::string& text) {
  const std::vector<char> all = ranks.all_gather_uneven(
      ranks.is_root() ? std::vector(text.begin(), text.end()) : std::vector<char>());
  return {all.begin(), all.end()};
}

}  // namespace roil::driver
