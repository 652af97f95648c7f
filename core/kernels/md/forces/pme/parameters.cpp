#include "roil/md/forces/pme/parameters.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "roil/device/rounding.hpp"
#include "roil/md/forces/pme/influence.hpp"
#include "roil/md/state/math.hpp"
#include "roil/model/errors.hpp"

namespace roil::md {
namespace {

using std::numbers::pi;

struct ChargeMoments {
  double pair_strength;  ///< density <q^2>^2.
  double mean_fourth;
  bool is_dispersion;
  /// The form factor at even steps of the wave number.
  double per_wave_number;
  std::array<double, 64> form_factors;
};

/// Along one axis, the aliases of a wave number k, relative to the wave itself.
struct Aliases {
  double k, power = 0, gradient_power = 0, neighbours = 0;

  Aliases(double wave_number, double spacing, int order) : k(wave_number) {
    for (const int m : {-2, -1, 1, 2}) {
      const double alias = k + 2 * pi * m / spacing;
      const double amplitude = std::pow(k / alias, order);
      power += square(amplitude);
      gradient_power += square(amplitude * alias);
      if (std::abs(m) == 1) neighbours += amplitude;
    }
  }
};

/// The Fourier transform of the potential that the mesh sums, at a squared wave number.
double mesh_transform(bool is_dispersion, double splitting, double k2) {
  const double b_squared = k2 / square(2 * splitting);
  return is_dispersion ? std::pow(splitting, 3) * DispersionTransform<double>(b_squared).value
                       : 4 * pi * std::exp(-b_squared) / k2;
}

/// The integral of (k times the transform)^2 d^3k / (2 pi)^3, beyond the wave number `least`.
double power_beyond(bool is_dispersion, double splitting, double least) {
  if (!is_dispersion)
    return 8 * splitting * std::sqrt(pi / 2) * std::erfc(least / (std::numbers::sqrt2 * splitting));
  constexpr int points = 40;
  const double step = 4 * splitting / points;
  double sum = 0;
  for (int point = 0; point < points; ++point) {
    const double k2 = square(least + (point + 0.5) * step);
    sum += step * square(k2 * mesh_transform(true, splitting, k2)) / (2 * pi * pi);
  }
  return sum;
}

/// The mesh's squared force error, to leading order in the aliases of the splines. It has three
/// parts: aliases between pairs, waves that the mesh can't hold, and each charge's force on itself.
double mesh_error_squared(const ChargeMoments& charges, double splitting, double spacing,
                          int order) {
  constexpr int points = 12;
  const double step = std::min(pi / spacing, 9 * splitting) / points;
  std::vector<Aliases> waves;
  waves.reserve(points);
  for (int i = 0; i < points; ++i) waves.emplace_back((i + 0.5) * step, spacing, order);

  double aliased = 0, self_force = 0;
  const double measure = std::pow(step / pi, 3);
  for (const Aliases& x : waves) {
    for (const Aliases& y : waves) {
      for (const Aliases& z : waves) {
        const double k2 = square(x.k) + square(y.k) + square(z.k);
        const double green = mesh_transform(charges.is_dispersion, splitting, k2);
        // The three axes contribute alike.
        const double source =
            charges.form_factors[static_cast<int>(std::sqrt(k2) * charges.per_wave_number)];
        aliased += 3 * measure * square(green) *
                   (x.power * k2 + source * (x.power * (k2 - x.k * x.k) + x.gradient_power));
        self_force += measure * green * x.neighbours;
      }
    }
  }
  const double truncated = power_beyond(charges.is_dispersion, splitting, pi / spacing);
  return charges.pair_strength * (aliased + truncated) +
         1.5 * charges.mean_fourth * square(2 * pi / spacing * self_force);
}

/// The coarsest grid spacing whose error is below `error`, by bisection.
double widest_spacing(const ChargeMoments& charges, double splitting, int order, double error) {
  double fine = 0, coarse = 0.7 / splitting;
  for (int round = 0; round < 14; ++round) {
    const double spacing = (fine + coarse) / 2;
    const bool enough = mesh_error_squared(charges, splitting, spacing, order) < square(error);
    (enough ? fine : coarse) = spacing;
  }
  return fine;
}

/// The first multiple from `least` on with no prime factor above 7, for which FFTs are fast.
int fast_size(double least, int multiple) {
  for (int size = round_up(static_cast<int>(std::ceil(least)), multiple);; size += multiple) {
    int rest = size;
    for (const int prime : {2, 3, 5, 7}) {
      while (rest % prime == 0) rest /= prime;
    }
    if (rest == 1) return size;
  }
}

/// Users ask for a tight tolerance in order to compare energies. The energy's error is systematic,
/// and falls more slowly than that of the forces, so such a tolerance gets a margin.
double with_margin(double force_error) {
  return force_error * std::min(1.0, std::pow(force_error / 0.05, 0.45));
}

PmeParameters cheapest_mesh(const ChargeStatistics& charges, ChargeMoments moments, const Box& box,
                            double splitting, double mesh_error) {
  moments.per_wave_number = static_cast<double>(moments.form_factors.size()) / (16 * splitting);
  for (std::size_t k = 0; k < moments.form_factors.size(); ++k) {
    moments.form_factors[k] =
        charges.form_factor(static_cast<double>(k + 1) / moments.per_wave_number);
  }

  PmeParameters best{};
  double least_cost = std::numeric_limits<double>::infinity();
  for (const int order : pme_orders) {
    const double spacing = widest_spacing(moments, splitting, order, mesh_error);
    const Vec3d sizes = Vec3d{norm(box.a), norm(box.b), norm(box.c)} / spacing;
    if (!(sizes.x * sizes.y * sizes.z < std::numeric_limits<int>::max() / 2.0)) continue;
    PmeParameters candidate{splitting, {}, order, moments.is_dispersion};
    double cells = 1;
    for (int axis = 0; axis < 3; ++axis) {
      // The GPU moves four points of a row at once.
      candidate.grid[axis] = fast_size(std::max<double>(sizes[axis], 2 * order), axis == 2 ? 4 : 2);
      cells *= candidate.grid[axis];
    }
    // On an H100, a cell of the transforms takes as long as this many points of the stencils.
    constexpr double cell_cost = 12;
    const double cost = charges.atoms * std::pow(order, 3) + cell_cost * cells;
    if (cost < least_cost) {
      least_cost = cost;
      best = candidate;
    }
  }
  if (best.order == 0) {
    throw InputError(
        "the PME grid would have over a billion points; use a larger tolerance, a longer cutoff "
        "or a smaller box");
  }
  return best;
}

}  // namespace

ChargeStatistics::ChargeStatistics(const std::vector<double>& charges,
                                   const std::vector<AtomPair>& exclusions, const Frame& frame)
    : atoms(static_cast<double>(charges.size())) {
  for (const double charge : charges) {
    mean_square += square(charge) / atoms;
    mean_fourth += square(square(charge)) / atoms;
  }
  const auto distance = [&](AtomPair pair) {
    return norm(frame.box->minimum_image(frame.positions[pair[0]] - frame.positions[pair[1]]));
  };
  const double last = static_cast<double>(products_.size()) - 1;
  for (const AtomPair& pair : exclusions) bin_width_ = std::max(bin_width_, distance(pair) / last);
  if (bin_width_ == 0) return;
  for (const AtomPair& pair : exclusions) {
    products_[std::lround(distance(pair) / bin_width_)] += charges[pair[0]] * charges[pair[1]];
  }
}

double ChargeStatistics::form_factor(double wave_number) const {
  double sum = products_[0], phase = 0;
  for (std::size_t bin = 1; bin < products_.size() && bin_width_ > 0; ++bin) {
    phase += wave_number * bin_width_;
    sum += products_[bin] * std::sin(phase) / phase;
  }
  return std::max(0.02, 1 + 2 * sum / (atoms * mean_square));
}

PmeParameters choose_pme_parameters(const ChargeStatistics& charges, const Box& box, double density,
                                    double cutoff, double force_error) {
  const ChargeMoments moments{density * square(charges.mean_square), charges.mean_fourth};
  force_error = with_margin(force_error);

  // The real-space error is 2 sqrt(pair_strength / cutoff) exp(-(splitting cutoff)^2), after Kolafa
  // and Perram, Mol. Simul. 9, 351. It falls so steeply that it gets the smaller share.
  const double real_error = force_error / 2, mesh_error = force_error * std::sqrt(0.75);
  const double exponent = std::log(2 * std::sqrt(moments.pair_strength / cutoff) / real_error);
  const double splitting = std::sqrt(std::max(exponent, 5.0)) / cutoff;

  return cheapest_mesh(charges, moments, box, splitting, mesh_error);
}

PmeParameters choose_dispersion_mesh(const ChargeStatistics& weights, const Box& box,
                                     double density, double splitting, double force_error) {
  const ChargeMoments moments{density * square(weights.mean_square), weights.mean_fourth, true};
  // The weights all have one sign, so the errors of energy and pressure add up. With this share of
  // the force error, they stay below those of the cutoff.
  return cheapest_mesh(weights, moments, box, splitting, with_margin(force_error) / 10);
}

}  // namespace roil::md
