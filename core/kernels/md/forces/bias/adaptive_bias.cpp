#include "roil/md/forces/bias/adaptive_bias.hpp"

#include <algorithm>
#include <cmath>

#include "roil/device/loops/parallel_sum.hpp"

namespace roil::md {
namespace {

OpesBias make_opes(const Bias& bias, const Opes& opes, BiasSpace space) {
  const double factor = opes.explores ? bias.bias_factor - 1 : 1 - 1 / bias.bias_factor;
  const double barrier = opes.barrier / bias.thermal_energy;
  // A kernel ends where it has fallen by the whole barrier.
  const double cutoff = opes.cutoff.value_or(std::sqrt(2 * barrier / (opes.explores ? 1 : factor)));
  OpesBias made{.space = space,
                .thermal_energy = bias.thermal_energy,
                .bias_factor = bias.bias_factor,
                .prefactor = factor * bias.thermal_energy,
                .epsilon = opes.epsilon.value_or(std::exp(-barrier / factor)),
                .pace = static_cast<double>(bias.pace),
                .cutoff_squared = square(cutoff),
                .compression_squared = square(opes.compression),
                .shift = std::exp(-square(cutoff) / 2),
                .measures_sigma = bias.sigma.empty(),
                .explores = opes.explores,
                .merges_recursively = opes.merges_recursively,
                .shrinks = opes.shrinks,
                .normalizes = opes.normalizes};
  for (int k = 0; k < std::ssize(bias.sigma); ++k)
    made.sigma[k] = bias.sigma[k] * (opes.explores ? std::sqrt(bias.bias_factor) : 1);
  return made;
}

MetadynamicsBias make_metadynamics(const Bias& bias, const Metadynamics& hills, BiasSpace space) {
  MetadynamicsBias made{.space = space,
                        .thermal_energy = bias.thermal_energy,
                        .bias_factor = bias.bias_factor,
                        .height = hills.height};
  for (HillAxis& axis : made.axes) axis.points = 1;
  for (int k = 0; k < space.dimensions; ++k) {
    const auto [low, high] = hills.ranges[k];
    const int cells = std::max(4, static_cast<int>(std::ceil((high - low) / bias.sigma[k] *
                                                             Metadynamics::points_per_sigma)));
    made.axes[k] = {low, (high - low) / cells, cells, cells + (space.is_periodic[k] != 0 ? 0 : 3)};
    made.inverse_sigma[k] = 1 / std::sqrt(square(bias.sigma[k]) - square(made.axes[k].spacing) / 3);
    made.height *= bias.sigma[k] * made.inverse_sigma[k];
  }
  return made;
}

/// The first `count` elements, which are structs of doubles.
template <class T>
Archive::Reals download_reals(Stream& stream, const Buffer<T>& buffer, double count) {
  Archive::Reals values(static_cast<std::size_t>(count) * Components<T>::count);
  if (!values.empty()) stream.copy(values.data(), buffer.data(), values.size() * sizeof(double));
  stream.synchronize();
  return values;
}

template <class T>
void upload_reals(Stream& stream, Buffer<T>& buffer, const Archive& saved, const std::string& name,
                  double count) {
  if (count == 0) return;
  const std::size_t size = std::min(static_cast<std::size_t>(count), buffer.size());
  const auto& values = saved.get<Archive::Reals>(name, size * Components<T>::count);
  stream.copy(buffer.data(), values.data(), values.size() * sizeof(double));
}

}  // namespace

AdaptiveBias::AdaptiveBias(Stream& stream, const Biasing& biasing, const Archive& saved)
    : samples_(stream, AdaptiveBiasView::max_samples) {
  const Bias& bias = *biasing.bias;
  BiasSpace space{static_cast<int>(bias.variables.size())};
  for (int k = 0; k < space.dimensions; ++k)
    space.is_periodic[k] = (*biasing.variables)[bias.variables[k]].is_periodic();
  view_.thermal_energy = bias.thermal_energy;
  view_.pace = bias.pace;

  BiasHistory history{.sample_interval = 10, .count = 1};
  if (const auto* opes = std::get_if<Opes>(&bias.method)) {
    view_.is_opes = true;
    view_.opes = make_opes(bias, *opes, space);
    kernels_ = {stream, OpesBias::capacity};
    view_.opes.kernels = kernels_.data();
    // The fictitious first kernel has the weight of a place that was never visited. Without
    // normalisation it has that of one that has, so that the bias rises slowly.
    const double least_energy = view_.opes.prefactor * std::log(view_.opes.epsilon);
    history.offset = opes->normalizes ? least_energy : 0;
    history.weights = std::exp(history.offset / bias.thermal_energy);
    history.squared_weights = square(history.weights);
  } else {
    view_.metadynamics = make_metadynamics(bias, std::get<Metadynamics>(bias.method), space);
    coefficients_ = {stream, static_cast<std::size_t>(view_.metadynamics.size())};
    view_.metadynamics.coefficients = coefficients_.data();
  }

  if (!saved.entries().empty()) {
    using Parts = Components<BiasHistory>;
    std::ranges::copy(saved.get<Archive::Reals>("history", Parts::count), Parts::of(history));
    upload_reals(stream, samples_, saved, "samples", history.samples);
    upload_reals(stream, kernels_, saved, "kernels", view_.is_opes ? history.kernels : 0);
    upload_reals(stream, coefficients_, saved, "grid", static_cast<double>(coefficients_.size()));
  }
  history_ = {stream, std::vector{history}};
  view_.history = history_.data();
  view_.samples = samples_.data();
}

Archive AdaptiveBias::save(Stream& stream) const {
  const BiasHistory history = history_.download(stream).front();
  Archive archive;
  archive.put("history", download_reals(stream, history_, 1));
  archive.put("samples", download_reals(stream, samples_, history.samples));
  if (view_.is_opes) {
    archive.put("kernels", download_reals(stream, kernels_, history.kernels));
  } else {
    archive.put("grid", coefficients_.download(stream));
  }
  return archive;
}

void AdaptiveBias::report(Stream& stream, std::map<std::string, double>& values) const {
  const BiasHistory history = history_.download(stream).front();
  values["bias.offset"] = history.offset;
  values["bias.kernels"] = history.kernels;
  if (view_.is_opes) values["bias.effective_samples"] = history.effective_samples();
}

std::vector<BiasSample> AdaptiveBias::samples(Stream& stream) const {
  std::vector<BiasSample> all = samples_.download(stream);
  all.resize(static_cast<std::size_t>(history_.download(stream).front().samples));
  return all;
}

}  // namespace roil::md
