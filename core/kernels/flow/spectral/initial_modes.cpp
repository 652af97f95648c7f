#include "roil/flow/spectral/initial_modes.hpp"

#include <array>

#include "roil/model/seeded_random.hpp"

namespace roil::spectral {
namespace {

/// The phase of a mode at the first cell's centre, if its phase is zero at the box's corner.
double phase_at_first_cell(const Modes& modes, Vec3<int> n) {
  double turns = 0;
  for (int axis = 0; axis < 3; ++axis) turns += 0.5 * n[axis] / modes.cells[axis];
  return 2 * std::numbers::pi * turns;
}

int last_axis(const Modes& modes) { return modes.cells.z == 1 ? 1 : 2; }
int layer_size(const Modes& modes) {
  return modes.cells.z == 1 ? modes.width() : modes.plane_size();
}

/// A mode's numbers, from its index among the modes that have `number` along the last axis.
Vec3<int> numbers_in_layer(const Modes& modes, int place, int number) {
  Vec3<int> n = modes.in_plane(place);
  n[last_axis(modes)] = number;
  return n;
}

struct RandomVelocity {
  /// Beyond this multiple of the peak's wavenumber, a mode's energy is lost in the rounding of the
  /// sum.
  static constexpr double max_over_peak = 6;

  Modes modes;
  double peak;
  std::uint64_t seed;

  bool is_beyond(int number) const {
    return std::abs(number) * modes.fundamental[last_axis(modes)] > max_over_peak * peak;
  }

  /// |u|² of one mode: the spectrum k⁴ exp(-2 k²), over a shell's number of modes, which goes as k²
  /// or in a 2D flow as k.
  double wanted_square(Vec3<int> n) const {
    const double k = norm(modes.wavevector(n)) / peak;
    if (k > max_over_peak || modes.multiplicity(n) == 0) return 0;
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
          unit_phasor(2 * std::numbers::pi * random.uniform() + phase_at_first_cell(modes, n)) *
          size;
    }
    project(modes.wavevector(n), mode);
    const double squared = inner_product(mode[0], mode[0]) + inner_product(mode[1], mode[1]) +
                           inner_product(mode[2], mode[2]);
    return mode[wanted_axis] * std::sqrt(wanted / squared);
  }

  double energy() const {
    double sum = 0;
    const int last = modes.cutoff[last_axis(modes)];
    for (int number = -last; number <= last; ++number) {
      for (int place = 0; place < layer_size(modes) && !is_beyond(number); ++place) {
        const Vec3<int> n = numbers_in_layer(modes, place, number);
        sum += modes.multiplicity(n) * wanted_square(n) / 2;
      }
    }
    return sum;
  }
};

}  // namespace

ModeSource regridded(std::shared_ptr<const Archive> checkpoint, int field, const Modes& from,
                     const Modes& to, double scale, double shift) {
  return [=, checkpoint = std::move(checkpoint)](int number) {
    const int cutoff = from.cutoff[last_axis(from)];
    if (std::abs(number) > cutoff) return Series();
    Series saved(layer_size(from)), layer(layer_size(to));
    const std::size_t bytes = saved.size() * sizeof(saved[0]);
    checkpoint->get_share(field_name(field),
                          {bytes * (2 * cutoff + 1), bytes * (number + cutoff), bytes},
                          saved.data());
    for (int place = 0; place < layer_size(to); ++place) {
      const Vec3<int> n = numbers_in_layer(to, place, number);
      if (!from.has(n)) continue;
      layer[place] = saved[from.cells.z == 1 ? n.x : from.index_in_plane(n)] *
                     unit_phasor(phase_at_first_cell(to, n) - phase_at_first_cell(from, n)) * scale;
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
