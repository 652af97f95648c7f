#include "roil/flow/spectral/initial_modes.hpp"

#include <array>

#include "roil/model/seeded_random.hpp"

namespace roil::spectral {
namespace {

/// The phase of a mode at the first cell's centre, if it has none at the box's corner.
double phase_at_first_cell(const Modes& modes, Vec3<int> n) {
  double turns = 0;
  for (int axis = 0; axis < 3; ++axis) turns += 0.5 * n[axis] / modes.cells[axis];
  return 2 * std::numbers::pi * turns;
}

int last_axis(const Modes& modes) { return modes.cells.z == 1 ? 1 : 2; }
int layer_size(const Modes& modes) {
  return modes.cells.z == 1 ? modes.width() : modes.plane_size();
}

/// Of a mode by its place among those with one number along the last axis.
Vec3<int> numbers_in_layer(const Modes& modes, int place, int number) {
  Vec3<int> n = modes.in_plane(place);
  n[last_axis(modes)] = number;
  return n;
}

struct RandomVelocity {
  /// Beyond so many times the peak, a mode's energy is lost in the rounding of the sum.
  static constexpr double reach = 6;

  Modes modes;
  double peak;
  std::uint64_t seed;

  bool is_beyond(int number) const {
    return std::abs(number) * modes.unit[last_axis(modes)] > reach * peak;
  }

  /// A shell has more modes the wider it is.
  double wanted_square(Vec3<int> n) const {
    const double k = norm(modes.wave(n)) / peak;
    if (k > reach || modes.weight(n) == 0) return 0;
    return std::pow(k, modes.cells.z == 1 ? 3 : 2) * std::exp(-2 * k * k);
  }

  Complex<double> component(Vec3<int> n, int wanted_axis) const {
    const double wanted = wanted_square(n);
    if (wanted == 0) return {};
    SeededRandom random(seed * 0x9e3779b97f4a7c15 + (std::int64_t{n.z} * 0x20000 + n.y) * 0x20000 +
                        n.x);
    Complex<double> mode[3]{};
    for (int axis = 0; axis <= last_axis(modes); ++axis) {
      const double size = std::sqrt(-std::log(1 - random.uniform()));
      mode[axis] =
          turn(2 * std::numbers::pi * random.uniform() + phase_at_first_cell(modes, n)) * size;
    }
    project(modes.wave(n), mode);
    const double squared =
        overlap(mode[0], mode[0]) + overlap(mode[1], mode[1]) + overlap(mode[2], mode[2]);
    return mode[wanted_axis] * std::sqrt(wanted / squared);
  }

  double energy() const {
    double sum = 0;
    const int last = modes.reach[last_axis(modes)];
    for (int number = -last; number <= last; ++number) {
      for (int place = 0; place < layer_size(modes) && !is_beyond(number); ++place) {
        const Vec3<int> n = numbers_in_layer(modes, place, number);
        sum += modes.weight(n) * wanted_square(n) / 2;
      }
    }
    return sum;
  }
};

}  // namespace

ModeSource regridded(std::shared_ptr<const Archive> checkpoint, int field, const Modes& from,
                     const Modes& to, double scale, double shift) {
  return [=, checkpoint = std::move(checkpoint)](int number) {
    const int reach = from.reach[last_axis(from)];
    if (std::abs(number) > reach) return Series();
    Series saved(layer_size(from)), layer(layer_size(to));
    const std::size_t bytes = saved.size() * sizeof(saved[0]);
    checkpoint->get_share(field_name(field),
                          {bytes * (2 * reach + 1), bytes * (number + reach), bytes}, saved.data());
    for (int place = 0; place < layer_size(to); ++place) {
      const Vec3<int> n = numbers_in_layer(to, place, number);
      if (!from.has(n)) continue;
      layer[place] = saved[from.cells.z == 1 ? n.x : from.place_in_plane(n)] *
                     turn(phase_at_first_cell(to, n) - phase_at_first_cell(from, n)) * scale;
      if (n == Vec3<int>{}) layer[place].real += shift;
    }
    return layer;
  };
}

std::vector<ModeSource> random_velocity(const Modes& modes, double energy, double peak,
                                        std::uint64_t seed) {
  const RandomVelocity random{modes, peak, seed};
  const double scale = std::sqrt(energy / random.energy());
  std::vector<ModeSource> components(3);
  for (int axis = 0; axis < 3; ++axis) {
    components[axis] = [=](int number) {
      Series layer(random.is_beyond(number) ? 0 : layer_size(modes));
#pragma omp parallel for schedule(dynamic, 256)
      for (int place = 0; place < std::ssize(layer); ++place)
        layer[place] = random.component(numbers_in_layer(modes, place, number), axis) * scale;
      return layer;
    };
  }
  return components;
}

}  // namespace roil::spectral
