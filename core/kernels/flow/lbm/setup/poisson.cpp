#include "roil/flow/lbm/setup/poisson.hpp"

#include <algorithm>
#include <numbers>

#include <fftw3.h>

#include "roil/device/fft/fftw_planner.hpp"

namespace roil::lbm {
namespace {

/// A transform in place and on one thread: a Fourier transform along periodic axes, and a cosine
/// transform along the others.
class RealTransform {
 public:
  /// The axes go from the slowest to the fastest.
  RealTransform(const fluid::Grid& grid, const std::vector<int>& axes, bool forward) {
    std::vector<int> sizes;
    std::vector<fftwf_r2r_kind> cell_types;
    for (const int axis : axes) {
      sizes.push_back(grid.cells[axis]);
      cell_types.push_back(grid.periodic[axis] ? (forward ? FFTW_R2HC : FFTW_HC2R)
                                               : (forward ? FFTW_REDFT10 : FFTW_REDFT01));
    }
    float sample = 0;
    const std::scoped_lock lock(fftw_planner);
    fftwf_init_threads();
    fftwf_plan_with_nthreads(1);
    plan_ = fftwf_plan_r2r(static_cast<int>(axes.size()), sizes.data(), &sample, &sample,
                           cell_types.data(), FFTW_ESTIMATE | FFTW_UNALIGNED);
  }
  RealTransform(const RealTransform&) = delete;
  RealTransform& operator=(const RealTransform&) = delete;
  ~RealTransform() {
    const std::scoped_lock lock(fftw_planner);
    fftwf_destroy_plan(plan_);
  }

  void operator()(float* values) const { fftwf_execute_r2r(plan_, values, values); }

 private:
  fftwf_plan plan_;
};

void transform_layers(const fluid::Slab& slab, std::vector<float>& values, bool forward) {
  const RealTransform transform(slab.global, slab.global.flat ? std::vector{0} : std::vector{1, 0},
                                forward);
#pragma omp parallel for
  for (int layer = 0; layer < slab.end - slab.first; ++layer)
    transform(&values[layer * slab.layer_cells()]);
}

/// Transforms along the slab's axis, divides by the Laplacian's eigenvalues, and transforms back.
/// `values` are laid out as [layer][column], for the columns from `first` on.
void solve_columns(const fluid::Slab& slab, std::vector<float>& values, int first) {
  const fluid::Grid& grid = slab.global;
  std::vector<double> eigenvalues[3];
  double normalization = 1;
  for (int axis = 0; axis < 3; ++axis) {
    const int period = grid.cells[axis] * (grid.periodic[axis] || axis > slab.axis() ? 1 : 2);
    normalization *= axis > slab.axis() ? 1 : period;
    for (int k = 0; k < grid.cells[axis]; ++k)
      eigenvalues[axis].push_back(std::pow(2 * std::sin(std::numbers::pi * k / period), 2));
  }
  const RealTransform forward(grid, {slab.axis()}, true), inverse(grid, {slab.axis()}, false);
  const std::int64_t layers = grid.cells[slab.axis()], columns = std::ssize(values) / layers;
  constexpr std::int64_t columns_per_task = 16;
#pragma omp parallel for
  for (std::int64_t start = 0; start < columns; start += columns_per_task) {
    const std::int64_t count = std::min(columns_per_task, columns - start);
    std::vector<float> lines(count * layers);
    const auto each_value = [&](auto visit) {
      for (std::int64_t layer = 0; layer < layers; ++layer) {
        for (std::int64_t k = 0; k < count; ++k)
          visit(lines[k * layers + layer], values[layer * columns + start + k]);
      }
    };
    each_value([](float& own, float value) { own = value; });
    for (std::int64_t k = 0; k < count; ++k) {
      float* line = &lines[k * layers];
      const Vec3<int> wave = grid.cell(first + start + k);
      forward(line);
      for (int layer = 0; layer < layers; ++layer) {
        const double sum =
            eigenvalues[0][wave.x] + eigenvalues[1][wave.y] + eigenvalues[slab.axis()][layer];
        line[layer] = sum > 0 ? line[layer] / (normalization * sum) : 0;
      }
      inverse(line);
    }
    each_value([](float own, float& value) { value = own; });
  }
}

/// Redistributes the values from this rank's layers with all columns to all layers with this rank's
/// columns, or back.
void transpose(const flow::Halo& halo, std::vector<float>& layers, std::vector<float>& columns,
               bool forward) {
  const fluid::Slab& slab = halo.slab();
  const Communicator& ranks = halo.ranks();
  const auto all = static_cast<int>(slab.layer_cells());
  const auto start = [&](int rank) { return fluid::start_of_part(all, rank, ranks.size()); };
  const std::size_t own = start(ranks.rank() + 1) - start(ranks.rank());
  columns.resize(own * slab.global.cells[slab.axis()]);
  std::vector<Communicator::Message> of_layers, of_columns;
  for (int rank = 0; rank < ranks.size(); ++rank) {
    for (std::int64_t cell = start(rank); cell < slab.owned_cells(); cell += all)
      of_layers.push_back({rank, &layers[cell], sizeof(float) * (start(rank + 1) - start(rank))});
    const fluid::Slab other(slab.global, rank, ranks.size());
    for (int layer = other.first; layer < other.end; ++layer) {
      of_columns.push_back(
          {rank, columns.data() + own * (layer + other.origin[slab.axis()]), sizeof(float) * own});
    }
  }
  forward ? ranks.exchange(of_layers, of_columns) : ranks.exchange(of_columns, of_layers);
}

}  // namespace

void solve_poisson(const flow::Halo& halo, std::vector<float>& values) {
  const fluid::Slab& slab = halo.slab();
  transform_layers(slab, values, true);
  if (slab.is_global()) {
    solve_columns(slab, values, 0);
  } else {
    std::vector<float> columns;
    transpose(halo, values, columns, true);
    solve_columns(slab, columns,
                  fluid::start_of_part(static_cast<int>(slab.layer_cells()), halo.ranks().rank(),
                                       halo.ranks().size()));
    transpose(halo, values, columns, false);
  }
  transform_layers(slab, values, false);
}

}  // namespace roil::lbm
