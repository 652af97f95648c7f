#include <algorithm>
#include <numbers>

#include "roil/device/loops/parallel_sum.hpp"
#include "roil/device/parallel_for.hpp"
#include "roil/flow/lbm/fields/transfers.hpp"
#include "roil/flow/lbm/links/link_kernels.hpp"

namespace roil::lbm {
namespace {

/// The relaxation time rises with the square of the depth, up to this.
constexpr double absorbing_time = 0.65;

template <class Real>
std::vector<Real> absorbing_layers(const Settings& settings, const fluid::Slab& slab,
                                   double relaxation_time) {
  std::vector<Real> added;
  for (int axis = 0; axis < 3; ++axis) {
    const int cells = settings.grid.cells[axis];
    for (int k = slab.origin[axis]; k < slab.origin[axis] + slab.grid.cells[axis]; ++k) {
      const auto depth = [&](int side, double distance) {
        const Face& face = settings.faces[2 * axis + side];
        const bool absorbs = face.type == Face::Type::outlet && face.raises_viscosity;
        return absorbs && distance < face.layer ? 1 - distance / face.layer : 0;
      };
      const double deepest = std::max(depth(0, k + 0.5), depth(1, cells - k - 0.5));
      added.push_back(std::max(absorbing_time - relaxation_time, 0.0) * deepest * deepest);
    }
  }
  if (*std::max_element(added.begin(), added.end()) == 0) added.clear();
  return added;
}

/// The product of the two times less a half each is 3/16, which puts a straight wall exactly
/// halfway. At low viscosity that is unstable, so below a time of 0.542 the odd time falls towards
/// the even one.
///
/// Both times near a half leave the higher moments undamped, and at open faces these grow. Where a
/// short step brings that about, the odd time stays as it would be at Mach 0.1, up to 1.
double odd_rate_for(double relaxation_time, double speed) {
  const double excess = relaxation_time - 0.5, mach = speed * std::numbers::sqrt3;
  const double usual = mach > 0 && mach < 0.1 ? excess * 0.1 / mach : excess;
  const double falling =
      std::max({excess, 2500 * excess * excess, std::min(2500 * usual * usual, 0.5)});
  return 1 / (0.5 + std::min(3.0 / 16 / excess, falling));
}

/// A bit for each face of this type.
unsigned faces_of_type(const Settings& settings, Face::Type type) {
  unsigned bits = 0;
  for (int face = 0; face < 6; ++face) bits |= unsigned{settings.faces[face].type == type} << face;
  return bits;
}

Relief refund_for(const Settings& settings, Lattice lattice, std::span<const Link> links,
                  Surge* surge, const Communicator& ranks) {
  // Weights are whole multiples of 1/216, so their sum is the same however ranks share them.
  constexpr double parts = 216;
  const LinksView view{.inlets = faces_of_type(settings, Face::Type::inlet)};
  double weights = 0;
  for (const Link& link : links) {
    if (view.refunds(link)) weights += std::round(parts * lattice.weight(step_of(link.step)));
  }
  weights = ranks.sum(std::vector{weights}).front() / parts;
  // It is too slow to follow the lattice's flicker between even and odd steps.
  return {surge, weights > 0 ? 1 / (6 * weights) : 0, 1.0 / 16, weights > 0};
}

Relief relief_for(const Settings& settings, Lattice lattice, std::span<const Link> links,
                  Surge* surge, const Communicator& ranks) {
  if (settings.keeps_mass && faces_of_type(settings, Face::Type::outlet) == 0)
    return refund_for(settings, lattice, links, surge, ranks);
  double area = 0, length = most_cells_along_axis;
  for (const Link& link : links) {
    if (!link.is_outlet || settings.faces[link.owner].layer == 0 ||
        norm_squared(step_of(link.step)) > 1)
      continue;
    area += 1;
    length = std::min<double>(length, settings.grid.cells[link.owner / 2]);
  }
  area = ranks.sum(std::vector{area}).front();
  length = -ranks.max(-length);
  // A quarter of the lowest tone between an inlet and an outlet.
  const double slowest = std::numbers::pi / 8 * std::numbers::inv_sqrt3 / length;
  // The pressure lags a step behind the loss, so it must be too slow to follow short waves.
  return {surge, area > 0 ? std::numbers::inv_sqrt3 / area : 0, 1 / std::max(length / 4, 8.0),
          false, settings.resists_slow_changes ? slowest : 0};
}

double loss_ceiling(const Grid& grid) {
  const std::int64_t layer = grid.size() / std::min(grid.cells.x, grid.cells.y);
  return std::ldexp(3,
                    std::ilogb(layer + std::int64_t{!grid.flat} * grid.cells.x * grid.cells.y) + 1);
}

/// All layers, or for a part of the grid the lowest, the highest and those between.
std::vector<Stack> stacks_of(const fluid::Slab& slab, Links& table) {
  const int first = slab.first, end = slab.end;
  if (slab.is_global()) return {table.stack(first, end)};
  return {table.stack(first, first + 1), table.stack(end - 1, end),
          table.stack(first + 1, end - 1)};
}

struct Follow {
  Relief relief;

  ROIL_HD void operator()(int /*index*/) const { relief.follow(); }
};

template <class Field>
class FlowOf final : public Flow {
  using Stored = typename Field::Stored;
  using Real = typename Field::Real;

 public:
  FlowOf(Stream& stream, flow::Halo& halo, const Settings& settings)
      : stream_(stream),
        halo_(halo),
        slab_(halo.slab()),
        settings_(settings),
        rows_{nullptr, slab_.grid.cells,
              stream.on_gpu() ? gpu_pack<Field> : cpu_pack(sizeof(Real), settings.grid.cells.x)},
        table_(settings, slab_, Field::lattice, rows_.cells.x % rows_.pack != 0),
        memory_(stream, Field::buffers * rows_.size()),
        layers_(stream, absorbing_layers<Real>(settings, slab_, relaxation_time())),
        arrivals_(stream, table_.links.size()),
        surge_(stream, 2),
        relief_(relief_for(settings, Field::lattice, table_.links, surge_.data(), halo.ranks())),
        stacks_(stacks_of(slab_, table_)),
        parcels_(stream, slab_.is_global() ? 0 : 4 * parcel_size(fluid::Slab::ghost_layers)),
        links_(stream, std::exchange(table_.links, {})),
        edges_(stream, std::exchange(table_.edge_cells, {})),
        kinds_(stream, std::exchange(table_.kinds, {})),
        drives_{Buffer(stream, table_.drives(0)), Buffer(stream, table_.drives(0))},
        first_drives_(stream, table_.first_drives()) {
    rows_.data = memory_.data();
  }

  void prepare_round(std::int64_t step) override {
    if (!table_.drives_change() || step == prepared_) return;
    if (step == prepared_ + round_steps) {
      stream_.copy(drives_[0].data(), drives_[1].data(), drives_[0].size() * sizeof(double));
    } else {
      drives_[0].upload(stream_, table_.drives(static_cast<double>(step)));
    }
    drives_[1].upload(stream_, table_.drives(static_cast<double>(step + round_steps)));
    prepared_ = step;
  }

  void step(Instant now) override {
    find_arriving(now, surge_.data(), nullptr);
    if constexpr (Field::buffers == 1) {
      parallel_for(stream_, "place arriving", static_cast<int>(links_.size()),
                   PlaceArriving<Field, Real>{field(now), conditions(now), links_.data(),
                                              arrivals_.data(), relief_within_step()});
    }
    update(now, stacks_[0]);
    if (slab_.is_global()) return;
    // The outer layers come first, and travel while the inner ones are updated.
    update(now, stacks_[1]);
    renew_ghosts(Field::before(now.offset + 1, rows_), 1, [&] { update(now, stacks_[2]); });
    if (relief_.pressure_per_loss == 0) return;
    Surge surge = surge_.download(stream_).front();
    surge.loss = halo_.ranks().sum(std::vector{surge.loss}).front();
    surge_.upload(stream_, std::vector{surge});
    parallel_for(stream_, "follow surge", 1, Follow{relief_});
  }

  void refresh(Instant now) override {
    if (!slab_.is_global()) renew_ghosts(field(now), fluid::Slab::ghost_layers, [] {});
  }

  void exchange(Instant now, double* sums) override { find_arriving(now, surge_.data() + 1, sums); }

  void read(Instant now, Cells cells, CellState* states) override {
    transfer(now, {.cells = cells, .states = states});
  }
  void set(Instant now, Cells cells, const Moments<float>* moments) override {
    transfer(now, {.cells = cells, .moments = moments});
  }
  void save(Instant now, Cells cells, std::byte* values) override {
    transfer(now, {.cells = cells, .saved = reinterpret_cast<Stored*>(values)});
  }
  void restore(Instant now, Cells cells, const double* values) override {
    transfer(now, {.cells = cells, .restored = values});
  }

  Surge surge() const override { return surge_.download(stream_).front(); }
  void set_surge(Surge surge) override { surge_.upload(stream_, std::vector{surge}); }

  Kinds kinds() const override { return {kinds_.size() > 0 ? kinds_.data() : nullptr}; }
  std::span<const Link> links() const override { return {links_.data(), links_.size()}; }

 private:
  double relaxation_time() const { return 0.5 + 3 * settings_.viscosity; }
  Field field(Instant now) const { return Field::before(now.offset, rows_); }

  /// The ranks must add up their losses first.
  Relief relief_within_step() const { return slab_.is_global() ? relief_ : Relief{}; }

  void update(Instant now, const Stack& stack) {
    const int first = stack.first, end = stack.end;
    if (first == end) return;
    const Window window =
        slab_.grid.flat ? Window{first, end, 0, 1} : Window{0, slab_.grid.cells.y, first, end};
    detail::Launch launch(stream_, "stream and collide");
    if (!stream_.on_gpu()) {
      sweep_on_cpu<Stored>(field(now), conditions(now), window);
    } else if constexpr (ROIL_HAS_CUDA) {
      sweep_on_gpu<Stored>(stream_, field(now), conditions(now), window);
    }
    launch.finish();
    if constexpr (Field::buffers == 2) {
      // Lone cells use a part of each line that they load. With more of them in flight, the lines
      // leave the GPU's cache before a neighbour has used the rest.
      const int threads_per_processor = 128, lone = stack.lone_edges;
      const int workers =
          stream_.on_gpu() ? std::min(lone, threads_per_processor * stream_.device().processors())
                           : lone;
      parallel_for(
          stream_, "redo edges", workers + stack.edges - lone,
          RedoEdge<Field, Real>{field(now), conditions(now), edges_.data() + stack.first_edge,
                                arrivals_.data(), relief_within_step(), lone, workers});
    }
  }

  std::int64_t parcel_size(int layers) const { return layers * slab_.layer_cells() * Field::count; }

  template <class Work>
  void renew_ghosts(const Field& state, int layers, Work meanwhile) {
    const auto parcel = [&](int which) { return parcels_.data() + which * parcel_size(layers); };
    const auto copy = [&](std::array<int, 2> firsts, bool packs) {
      for (const int side : {0, 1}) {
        if (slab_.neighbours[side] == fluid::Slab::no_rank) continue;
        const Cells cells{firsts[side] * slab_.layer_cells(), layers * slab_.layer_cells()};
        parallel_for(stream_, "copy ghosts", cells.count,
                     CopyCells<Field>{state, slab_.grid, cells, parcel(side + 2 * !packs), packs});
      }
    };
    copy({slab_.first, slab_.end - layers}, true);
    halo_.mark();
    meanwhile();
    halo_.exchange({parcel(0), parcel(1)}, {parcel(2), parcel(3)},
                   parcel_size(layers) * sizeof(Stored));
    copy({slab_.first - layers, slab_.end}, false);
  }

  Conditions<Real> conditions(Instant now) const {
    const Buoyancy buoyancy = settings_.buoyancy.value_or(Buoyancy{});
    return {.grid = slab_.grid,
            .first_index = static_cast<std::uint32_t>(slab_.global.index(slab_.origin)),
            .kinds = kinds(),
            .clock = now.clock,
            .offset = now.offset,
            .relaxation_time = Real(relaxation_time()),
            .odd_rate = Real(settings_.collision == Collision::trt
                                 ? odd_rate_for(relaxation_time(), settings_.speed)
                                 : 0),
            .subgrid = Real(18 * std::numbers::sqrt2 * settings_.subgrid * settings_.subgrid),
            .acceleration = settings_.acceleration.as<Real>(),
            .layers = layers_.size() > 0 ? layers_.data() : nullptr,
            .temperature = settings_.buoyancy ? now.temperature : nullptr,
            .reference_temperature = buoyancy.reference,
            .buoyancy = buoyancy.acceleration.as<Real>(),
            .velocity = now.velocity};
  }

  void find_arriving(Instant now, Surge* surge, double* exchanges) {
    LinksView view{links_.data(),
                   {drives_[0].data(), drives_[1].data()},
                   first_drives_.data(),
                   settings_.ramp_steps};
    for (int face = 0; face < 6; ++face) {
      view.outlet_pressure[face] = settings_.faces[face].pressure;
      view.surges[face] = settings_.faces[face].layer > 0 ? surge_.data() : nullptr;
    }
    view.refund = relief_.is_closed ? surge_.data() : nullptr;
    view.inlets = faces_of_type(settings_, Face::Type::inlet);
    parallel_sum(stream_, "find arriving", static_cast<int>(links_.size()), &surge->loss,
                 FindArriving<Field, Real>{field(now), conditions(now), view, arrivals_.data(),
                                           exchanges, loss_ceiling(slab_.global)});
  }

  void transfer(Instant now, Transfer<Field, Real> work) {
    work.field = field(now);
    work.given = conditions(now);
    parallel_for(stream_, "transfer cells", work.cells.count, work);
  }

  Stream& stream_;
  flow::Halo& halo_;
  const fluid::Slab& slab_;
  const Settings& settings_;
  typename Field::Memory rows_;
  Links table_;
  Buffer<Stored> memory_;
  Buffer<Real> layers_, arrivals_;
  /// The second takes the sums of `exchange`, which nobody reads.
  Buffer<Surge> surge_;
  Relief relief_;
  std::vector<Stack> stacks_;
  /// Two to send and two to receive.
  Buffer<Stored> parcels_;
  Buffer<Link> links_;
  Buffer<EdgeCell> edges_;
  Buffer<std::uint8_t> kinds_;
  Buffer<double> drives_[2], first_drives_;
  std::int64_t prepared_ = -1;
};

struct EndRound {
  Clock* clock;

  ROIL_HD void operator()(int /*index*/) const { clock->round_start += round_steps; }
};

}  // namespace

void end_round(Stream& stream, Clock* clock) {
  parallel_for(stream, "end round", 1, EndRound{clock});
}

template <class Stored>
std::unique_ptr<Flow> make_flow(Stream& stream, flow::Halo& halo, const Settings& settings) {
  const auto make = [&]<class Flat, class Full>(Flat /*flat*/,
                                                Full /*full*/) -> std::unique_ptr<Flow> {
    if (settings.grid.flat) return std::make_unique<FlowOf<Flat>>(stream, halo, settings);
    return std::make_unique<FlowOf<Full>>(stream, halo, settings);
  };
  if (settings.collision == Collision::regularized)
    return make(MomentField<9, Stored>{}, MomentField<19, Stored>{});
  if (settings.collision == Collision::cumulant) {
    return make(PopulationField<Cumulant, 9, Stored>{}, PopulationField<Cumulant, 27, Stored>{});
  }
  return make(PopulationField<TwoTimes, 9, Stored>{}, PopulationField<TwoTimes, 19, Stored>{});
}

template std::unique_ptr<Flow> make_flow<Half>(Stream&, flow::Halo&, const Settings&);
template std::unique_ptr<Flow> make_flow<float>(Stream&, flow::Halo&, const Settings&);
template std::unique_ptr<Flow> make_flow<double>(Stream&, flow::Halo&, const Settings&);

}  // namespace roil::lbm
