// Gravity between all pairs of stars, as a whole program on Roil.

#include <cmath>
#include <random>

#include <roil/device/parallel_for.hpp>
#include <roil/driver/application.hpp>

namespace nbody {

using namespace roil;

/// The sum of r / |r|^3 and of 1 / |r| over the other stars.
struct Pull {
  Vec3d field{};
  double potential = 0;

  ROIL_HD void add(Vec3d offset, double softening) {
    const double inverse = 1 / std::sqrt(norm_squared(offset) + softening * softening);
    field += offset * (inverse * inverse * inverse);
    potential += inverse;
  }
};

#ifdef __CUDACC__
constexpr int tile = 128;

/// A block takes the stars tile by tile, so that it reads each from memory once.
__global__ void pull_by_tiles(const Vec3d* positions, int count, double softening, Pull* pulls) {
  __shared__ Vec3d others[tile];
  const int star = blockIdx.x * tile + threadIdx.x;
  const Vec3d own = positions[min(star, count - 1)];
  Pull pull;
  for (int first = 0; first < count; first += tile) {
    others[threadIdx.x] = positions[min(first + static_cast<int>(threadIdx.x), count - 1)];
    __syncthreads();
    for (int k = 0; k < min(tile, count - first); ++k) pull.add(others[k] - own, softening);
    __syncthreads();
  }
  if (star < count) pulls[star] = pull;
}
#endif

class Cluster : public app::Solver {
 public:
  explicit Cluster(const app::Task& task)
      : stream_(task.device),
        count_(static_cast<int>(task.deck["stars"]["count"].integer)),
        mass_(task.deck["stars"]["mass"].number / count_),
        gm_(task.deck["units"].text == "si" ? 6.6743e-11 * mass_ : mass_),
        softening_(task.deck["softening"].number),
        pulls_(stream_, count_) {
    // A uniform ball has the potential energy -3 G M^2 / 5 R.
    const double radius = task.deck["stars"]["radius"].number;
    const double ratio = task.deck["stars"]["virial_ratio"].number;
    const double speed = std::sqrt(2 * ratio * gm_ * count_ / radius);
    std::mt19937_64 random(task.deck["seed"].integer);
    positions_ = Buffer(stream_, ball(random, radius));
    velocities_ = Buffer(stream_, ball(random, speed));
    find_pulls();
  }

  void advance(std::int64_t steps, const deck::Value& stage) override {
    const double timestep = stage["timestep"].number;
    for (std::int64_t step = 0; step < steps; ++step) {
      kick_and_drift(timestep / 2, timestep);
      find_pulls();
      kick_and_drift(timestep / 2, 0);
    }
    stream_.synchronize();
  }

  std::vector<double> observe() override {
    double kinetic = 0, potential = 0;
    for (const Vec3d v : velocities_.download(stream_)) kinetic += mass_ * norm_squared(v) / 2;
    // Each star has counted itself too.
    for (const Pull& pull : pulls_.download(stream_))
      potential -= gm_ * mass_ * (pull.potential - 1 / softening_) / 2;
    return {kinetic, potential, kinetic + potential};
  }

  std::vector<std::vector<double>> frame() override {
    std::vector<std::vector<double>> arrays;
    for (const Buffer<Vec3d>* buffer : {&positions_, &velocities_}) {
      std::vector<double>& values = arrays.emplace_back();
      for (const Vec3d v : buffer->download(stream_)) values.insert(values.end(), {v.x, v.y, v.z});
    }
    return arrays;
  }

  void checkpoint(app::State& state) override {
    state.keep("positions", positions_, stream_);
    state.keep("velocities", velocities_, stream_);
    state.keep("pulls", pulls_, stream_);
  }

  // nvcc wants a function that holds a device lambda to be public.

  void find_pulls() {
    const Vec3d* positions = positions_.data();
    Pull* pulls = pulls_.data();
    const int count = count_;
    const double softening = softening_;
#ifdef __CUDACC__
    if (stream_.on_gpu()) {
      const auto native = static_cast<cudaStream_t>(stream_.native());
      pull_by_tiles<<<(count + tile - 1) / tile, tile, 0, native>>>(positions, count, softening,
                                                                    pulls);
      return;
    }
#endif
    parallel_for(stream_, "pull", count, [=] ROIL_HD(int star) {
      Pull pull;
      for (int k = 0; k < count; ++k) pull.add(positions[k] - positions[star], softening);
      pulls[star] = pull;
    });
  }

  void kick_and_drift(double kick_time, double drift_time) {
    Vec3d *positions = positions_.data(), *velocities = velocities_.data();
    const Pull* pulls = pulls_.data();
    const double kick = gm_ * kick_time;
    parallel_for(stream_, "kick and drift", count_, [=] ROIL_HD(int star) {
      velocities[star] += pulls[star].field * kick;
      positions[star] += velocities[star] * drift_time;
    });
  }

 private:
  std::vector<Vec3d> ball(std::mt19937_64& random, double radius) const {
    std::uniform_real_distribution<double> uniform(-1, 1);
    std::vector<Vec3d> points;
    while (std::ssize(points) < count_) {
      const Vec3d point{uniform(random), uniform(random), uniform(random)};
      if (norm_squared(point) < 1) points.push_back(point * radius);
    }
    return points;
  }

  Stream stream_;
  int count_;
  double mass_, gm_, softening_;  ///< `gm_` is a star's mass times Newton's constant.
  Buffer<Vec3d> positions_, velocities_;
  Buffer<Pull> pulls_;
};

std::vector<deck::Key> keys() {
  using namespace deck;
  return {record("stars", "a uniform ball of equal stars",
                 {integer("count", "their number").at_least(2).at_most(1e7),
                  quantity("mass", Quantity::mass, "that of all together").positive(),
                  quantity("radius", Quantity::length, "that of the ball").positive(),
                  quantity("virial_ratio", Quantity::number, "kinetic over binding energy")
                      .at_least(0)
                      .by_default("0.5")}),
          quantity("softening", Quantity::length, "where forces stop growing").positive()};
}

app::Outline outline(const deck::Value& deck) {
  return {.geometry = app::Particles{deck["stars"]["count"].integer},
          .columns = {{"kinetic_energy", Quantity::energy},
                      {"potential_energy", Quantity::energy},
                      {"total_energy", Quantity::energy}},
          .arrays = {{"position", Quantity::length, 3}, {"velocity", Quantity::velocity, 3}}};
}

}  // namespace nbody

int main(int argc, char** argv) {
  const roil::app::Application program{
      .name = "nbody",
      .description = "Gravity between all pairs of stars",
      .keys = nbody::keys(),
      .outline = nbody::outline,
      .make_solver = [](const auto& task) { return std::make_unique<nbody::Cluster>(task); },
      .methods = "Forces were summed over all pairs with Plummer's softening, in leapfrog steps."};
  return roil::app::run(program, argc, argv);
}
