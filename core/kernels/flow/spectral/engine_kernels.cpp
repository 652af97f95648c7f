#include <deque>

#include "roil/flow/halo.hpp"
#include "roil/flow/spectral/mode_array.hpp"
#include "roil/flow/spectral/physical_space.hpp"
#include "roil/flow/spectral/runge_kutta.hpp"
#include "roil/flow/tracer_set.hpp"

namespace roil::spectral {
namespace {

/// Heun's scheme of third order, or the classical one of fourth. No stage goes back in time, which
/// would turn decay into growth.
Stage stage_of(int stages, int index, double step) {
  constexpr double times[2][5] = {{0, 1.0 / 3, 2.0 / 3, 1}, {0, 0.5, 0.5, 1, 1}};
  constexpr double weights[2][4] = {{0.25, 0, 0.75}, {1.0 / 6, 1.0 / 3, 1.0 / 3, 1.0 / 6}};
  return {times[stages - 3][index] * step,
          weights[stages - 3][index] * step,
          times[stages - 3][index + 1] * step,
          index == 0,
          index + 1 == stages,
          stages};
}

bool has_given_forces(const flow::Description& flow, const Settings& settings) {
  return settings.forcing ||
         std::any_of(flow.scalars.begin(), flow.scalars.end(),
                     [](const flow::Scalar& scalar) { return scalar.source != nullptr; });
}

template <class Real>
class EngineOf final : public Engine {
  using Array = ModeArray<Real>;

 public:
  EngineOf(Device& device, const flow::Description& flow, const Settings& settings)
      : flow_(flow),
        settings_(settings),
        ranks_(device.ranks()),
        held_(Modes(flow.grid.cells, settings.edges), ranks_.rank(), ranks_.size()),
        stream_(device),
        halo_(stream_, flow.grid),
        nonlinear_(stream_, flow, settings, held_),
        state_(stream_, held_, fields()),
        sum_(stream_, held_, fields()),
        next_(stream_, held_, fields()),
        given_(stream_, held_, has_given_forces(flow, settings) ? fields() : 0),
        means_(stream_, held_, flow.keeps_means ? 4 : 0),
        earlier_(stream_, held_, flow.watches_change ? fields() : 0),
        errors_(stream_, 1 + flow.scalars.size()),
        band_squares_(stream_, 1),
        crossing_rate_(stream_, 1),
        carrier_(stream_, flow.tracers.empty() ? 0 : halo_.slab().grid.size()) {
    for (const flow::Tracers& set : flow.tracers)
      tracers_.emplace_back(stream_, flow, halo_.slab(), set);
  }

  void start() override {
    analyse_given();
    const std::vector<ModeSource>& modes = settings_.initial_modes;
    const auto is_given = [&](int field) { return field < std::ssize(modes) && modes[field]; };
    if (flow_.initial_velocity && !is_given(0)) analyse(flow_.initial_velocity, 0, state_);
    for (int field = 0; field < fields(); ++field) {
      if (is_given(field)) state_.set(field, modes[field]);
      if (!is_given(field) && field >= 3) analyse(flow_.scalars[field - 3].initial, field, state_);
    }
    parallel_for(stream_, "project", held_.size(), Project<Real>{held_, state_.view()});
    if (settings_.band.power == 0) return;
    prepare_forces(state_, 0);
    const double all_squares = budget(0, 3).squares;
    if (band_squares_.download(stream_).front() > 1e-10 * all_squares) return;
    throw InputError(
        "the initial flow has no energy between these wavenumbers, so there is none to amplify");
  }

  double step(const std::function<double(double)>& choose,
              const std::function<bool(const Trial&)>& accepts) override {
    has_pressure_ = false;
    double length = 0;
    for (int index = 0; index < settings_.stages; ++index) {
      const Array& input = index == 0 ? state_ : next_;
      const bool is_judged = accepts && index + 1 == settings_.stages;
      // Tracers get the mean of the velocity over the step.
      Notes notes{nullptr, tracers_.empty() ? nullptr : carrier_.data(), index == 0 ? 0.0F : 1.0F,
                  static_cast<float>(stage_of(settings_.stages, index, 1).weight)};
      if (index == 0 || is_judged)
        crossing_rate_.clear(stream_), notes.crossing_rate = crossing_rate_.data();
      nonlinear_.evaluate(input.view(), notes);
      if (index == 0) length = choose(crossing_rate());

      const Stage stage = stage_of(settings_.stages, index, length);
      prepare_forces(input, time_ + stage.time);
      if (is_judged) errors_.clear(stream_);
      // The velocity comes first, since it reads the temperature of this stage.
      update<3>(0, length, stage, input, is_judged ? errors_.data() : nullptr);
      for (int field = 3; field < fields(); ++field)
        update<1>(field, length, stage, input, is_judged ? errors_.data() + field - 2 : nullptr);
    }
    if (accepts && !accepts({length, step_error(length), crossing_rate()})) return 0;
    state_.swap(sum_);
    halo_.refresh(carrier_);
    for (flow::TracerSet& set : tracers_) set.step(carrier_.data(), length, settings_.edges);
    time_ += length;
    return length;
  }

  Totals totals() override {
    prepare_forces(state_, time_);
    const Budget flow = budget(0, 3);
    Totals totals{flow.squares / 2, flow.loss, flow.gradient_squares / 2, flow.gain,
                  flow.divergence_squared};
    nonlinear_.survey(state_.view(), totals);
    for (int field = 3; field < fields(); ++field) {
      const Budget scalar = budget(field, 1);
      totals.scalars.push_back({scalar.mean, scalar.squares - scalar.mean * scalar.mean});
    }
    return totals;
  }

  std::vector<flow::Change> change() override {
    const auto compare = [&](bool subtracts) {
      parallel_for(stream_, "compare modes", held_.size(),
                   CompareModes<Real>{state_.view(), earlier_.view(), fields(), subtracts});
    };
    compare(true);
    std::vector<flow::Change> changes;
    for (int field = 0; field < fields(); field = std::max(field + 1, 3)) {
      changes.push_back(
          {nonlinear_.largest(earlier_.view(), field), nonlinear_.largest(state_.view(), field)});
    }
    compare(false);
    return changes;
  }

  void add_to_means(double share) override {
    parallel_for(
        stream_, "add to means", held_.size(),
        AddToMeans<Real>{state_.view(), means_.view(), pressure().view().data, Real(share)});
  }

  void clear_means() override { means_.clear(); }

  const Modes& modes() const override { return held_.modes; }

  Series collapse(Group group, int field, const Series& factors) override {
    const Array& array = group == Group::state   ? state_
                         : group == Group::means ? means_
                                                 : pressure();
    return array.collapse(field, factors);
  }

  std::vector<Shells::Row> spectrum() override {
    const Shells shells(held_.modes);
    const int tasks = shells.count * SumShell<Real>::parts;
    const Buffer<ShellSums> parts(stream_, tasks);
    nonlinear_.evaluate(state_.view(), {});
    parallel_for(stream_, "sum shells", tasks,
                 SumShell<Real>{shells, state_.view(), nonlinear_.product_of(0), parts.data()});
    std::vector<ShellSums> sums(shells.count);
    for (int task = 0; const ShellSums& part : parts.download(stream_)) {
      ShellSums& sum = sums[task++ % shells.count];
      sum = {sum.squares + part.squares, sum.transfer + part.transfer};
    }
    std::vector<Shells::Row> rows;
    for (double flux = 0; const auto [squares, transfer] : ranks_.sum(sums)) {
      flux -= transfer;
      rows.push_back({rows.size() * shells.width, squares / (2 * shells.width), flux});
    }
    return rows;
  }

  std::vector<Tracer> read_tracers(int set) override { return tracers_[set].read(); }

  void save(Archive& archive) override {
    for (int field = 0; field < fields(); ++field) state_.save(field, field_name(field), archive);
    for (int field = 0; field < 4 && flow_.keeps_means; ++field)
      means_.save(field, mean_name(field), archive);
    archive.put("spectral/time", Archive::Reals{time_});
    for (int field = 0; field < fields() && flow_.watches_change; ++field)
      earlier_.save(field, earlier_name(field), archive);
    for (std::size_t k = 0; k < tracers_.size(); ++k) tracers_[k].save(archive, tracer_name(k));
  }

  void restore(const Archive& archive) override {
    analyse_given();
    for (int field = 0; field < fields(); ++field)
      state_.restore(field, field_name(field), archive);
    for (int field = 0; field < 4 && flow_.keeps_means; ++field)
      means_.restore(field, mean_name(field), archive);
    time_ = archive.get<Archive::Reals>("spectral/time", 1).front();
    for (int field = 0; field < fields() && flow_.watches_change; ++field) {
      if (archive.contains(earlier_name(field)))
        earlier_.restore(field, earlier_name(field), archive);
    }
    for (std::size_t k = 0; k < tracers_.size(); ++k) tracers_[k].restore(archive, tracer_name(k));
    has_pressure_ = false;
  }

 private:
  static std::string mean_name(int field) { return "spectral/means/" + std::to_string(field); }
  static std::string earlier_name(int field) { return "spectral/earlier/" + std::to_string(field); }
  static std::string tracer_name(std::size_t set) {
    return "spectral/tracers/" + std::to_string(set);
  }

  int fields() const { return 3 + static_cast<int>(flow_.scalars.size()); }

  void analyse(const flow::Field<double>& function, int field, const Array& all) {
    if (function)
      nonlinear_.analyse([&](Vec3d point) { return Vec3d{function(point, 0)}; }, 1,
                         all.view(field));
  }

  void analyse(const flow::Field<Vec3d>& function, double time, const Array& all) {
    nonlinear_.analyse([&](Vec3d point) { return function(point, time); }, flow_.grid.dimensions(),
                       all.view());
  }

  void analyse_given() {
    if (settings_.forcing) analyse(settings_.forcing, 0, given_);
    for (int field = 3; field < fields(); ++field)
      analyse(flow_.scalars[field - 3].source, field, given_);
  }

  Forces<Real> forces() const {
    // A mode on the band's edge is in it, however its wavenumber is rounded.
    const auto& [power, lowest, highest] = settings_.band;
    return {held_,
            given_.view(),
            flow_.acceleration.as<Real>(),
            flow_.buoyancy.value_or(flow::Buoyancy{}).acceleration.as<Real>(),
            flow_.buoyancy.has_value(),
            Real(power),
            Real(lowest * lowest * (1 - 1e-5)),
            Real(highest * highest * (1 + 1e-5)),
            band_squares_.data()};
  }

  Diffusion<Real> diffusion(int field) const {
    return {Real(field < 3 ? flow_.viscosity : flow_.scalars[field - 3].diffusivity),
            Real(settings_.hyperviscosity), settings_.hyper_order};
  }

  void prepare_forces(const Array& input, double time) {
    if (settings_.forcing_changes) analyse(settings_.forcing, time, given_);
    if (settings_.band.power == 0) return;
    // Only the middle of each column can be in the band.
    const double numbers = settings_.band.highest / held_.modes.unit[held_.axis()] + 1;
    const auto reach = static_cast<int>(std::min<double>(numbers, held_.reach()));
    band_squares_.clear(stream_);
    parallel_sum(stream_, "sum band", (2 * reach + 1) * held_.columns, band_squares_.data(),
                 SumBand<Real>{forces(), input.view(), (held_.reach() - reach) * held_.columns});
    if (ranks_.size() > 1)
      band_squares_.upload(stream_, ranks_.sum(band_squares_.download(stream_)));
  }

  /// It sums up `error` unless that is null.
  template <int Count>
  void update(int field, double length, Stage stage, const Array& input, StepError* error) {
    const Update<Real, Count> work{
        forces(),     diffusion(field), field,       Real(length), stage,
        input.view(), state_.view(),    sum_.view(), next_.view(), nonlinear_.product_of(field)};
    if (error) return parallel_sum(stream_, "end step", held_.size(), error, work);
    parallel_for(stream_, "update modes", held_.size(), work);
  }

  double crossing_rate() { return ranks_.max(crossing_rate_.download(stream_).front().value()); }

  double step_error(double length) {
    std::vector<StepError> sums = ranks_.sum(errors_.download(stream_));
    // A background gradient passes the velocity's rounding on to its scalar.
    const double speed_squared = sums[0].result + length * length * sums[0].gain;
    for (std::size_t k = 0; k < settings_.gradients.size(); ++k)
      sums[k + 1].gain += norm_squared(settings_.gradients[k]) * speed_squared;
    double largest = 0;
    for (const StepError& each : sums) {
      if (!std::isfinite(each.result + each.gain)) return std::numeric_limits<double>::infinity();
      largest = std::max(largest, each.relative<Real>(length));
    }
    return largest;
  }

  Budget budget(int field, int count) {
    const Buffer<Budget> sums(stream_, 1);
    parallel_sum(stream_, "sum budget", held_.size(), sums.data(),
                 SumBudget<Real>{forces(), diffusion(field), state_.view(), field, count});
    return ranks_.sum(sums.download(stream_)).front();
  }

  /// It is the first field of an array that is idle between steps.
  const Array& pressure() {
    if (std::exchange(has_pressure_, true)) return sum_;
    prepare_forces(state_, time_);
    nonlinear_.evaluate(state_.view(), {});
    parallel_for(stream_, "find pressure", held_.size(),
                 FindPressure<Real>{forces(), state_.view(), nonlinear_.product_of(0),
                                    nonlinear_.kinetic_energy(state_.view()), sum_.view().data});
    return sum_;
  }

  const flow::Description& flow_;
  const Settings& settings_;
  const Communicator& ranks_;
  HeldModes held_;
  Stream stream_;
  flow::Halo halo_;
  Products<Real> nonlinear_;
  Array state_, sum_, next_, given_, means_, earlier_;
  /// Of the velocity, and then of each scalar.
  Buffer<StepError> errors_;
  Buffer<double> band_squares_;
  Buffer<AtomicArgMax> crossing_rate_;
  Buffer<Vec3<float>> carrier_;
  std::deque<flow::TracerSet> tracers_;
  bool has_pressure_ = false;
  double time_ = 0;
};

}  // namespace

std::size_t Engine::device_bytes(const flow::Description& flow, const Settings& settings, int ranks,
                                 bool on_gpu) {
  const HeldModes held(Modes(flow.grid.cells, settings.edges), ranks - 1, ranks);
  const fluid::Slab slab(flow.grid, ranks - 1, ranks);
  const std::size_t bundles = 2 + flow.scalars.size(),
                    room = layers_at_once(flow.grid, on_gpu, ranks);
  const std::size_t arrays =
      (3 + flow.scalars.size()) * (3 + has_given_forces(flow, settings) + flow.watches_change) +
      4 * flow.keeps_means;
  const std::size_t modes = (arrays * held.height() + 3 * bundles * held.layers()) * held.columns +
                            (ranks > 1) * 9 * bundles * room * held.all_columns();
  // Some layers have two vectors at their cells, and one as whole spectra.
  const std::size_t reals = 2 * modes + 9 * room * slab.layer_cells();
  return reals * (settings.is_double ? 8 : 4) +
         !flow.tracers.empty() * slab.grid.size() * sizeof(Vec3<float>) +
         flow::TracerSet::device_bytes(flow, ranks);
}

std::unique_ptr<Engine> Engine::create(Device& device, const flow::Description& flow,
                                       const Settings& settings) {
  device.require_memory(device_bytes(flow, settings, device.ranks().size(), device.is_gpu()));
  if (settings.is_double) return std::make_unique<EngineOf<double>>(device, flow, settings);
  return std::make_unique<EngineOf<float>>(device, flow, settings);
}

}  // namespace roil::spectral
