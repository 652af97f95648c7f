#include "roil/flow/lbm/links/wall_terms.hpp"

#include <algorithm>

namespace roil::lbm {

WallTerms::WallTerms(Stream& stream, const Settings& settings, std::vector<MovingLink> links)
    : stream_(stream),
      settings_(settings),
      links_(std::move(links)),
      terms_{Buffer(stream, terms_at(0)), Buffer(stream, terms_at(0))},
      initial_terms_(stream, initial_terms()) {}

void WallTerms::prepare_batch(std::int64_t step) {
  const auto varies = [](const auto& surface) { return surface.motion.time_dependent; };
  if (step == prepared_step_ || !(std::ranges::any_of(settings_.faces, varies) ||
                                  std::ranges::any_of(settings_.bodies, varies)))
    return;
  if (step == prepared_step_ + batch_length()) {
    stream_.copy(terms_[0].data(), terms_[1].data(), terms_[0].size() * sizeof(double));
  } else {
    terms_[0].upload(stream_, terms_at(step));
  }
  terms_[1].upload(stream_, terms_at(step + batch_length()));
  prepared_step_ = step;
}

std::vector<double> WallTerms::terms_at(std::int64_t step) const {
  std::vector<double> terms(links_.size());
#pragma omp parallel for if (links_.size() > 1024)
  for (std::size_t k = 0; k < links_.size(); ++k) {
    for (const Motion* motion : links_[k].motions) {
      if (motion && motion->velocity)
        terms[k] +=
            dot(links_[k].factor, motion->velocity(links_[k].point, static_cast<double>(step)));
    }
  }
  return terms;
}

std::vector<double> WallTerms::initial_terms() const {
  std::vector<double> terms(links_.size());
  if (!settings_.initial_velocity || settings_.ramp_steps == 0) return terms;
#pragma omp parallel for if (links_.size() > 1024)
  for (std::size_t k = 0; k < links_.size(); ++k) {
    const auto& [point, factor, motions] = links_[k];
    const auto walls = static_cast<double>(motions.size() - std::ranges::count(motions, nullptr));
    terms[k] = walls * dot(factor, settings_.initial_velocity(point, 0));
  }
  return terms;
}

}  // namespace roil::lbm
