#include "roil/device/parallel_for.hpp"
#include "roil/flow/lbm/levels/interface.hpp"

namespace roil::lbm {
namespace {

struct Explode {
  const Crossings::Particles* particles;
  const Crossings::Slopes* slopes;
  const double* coarse;
  const int* targets;
  double* incoming;

  ROIL_HD void operator()(int link) const {
    double sum = 0;
    ROIL_UNROLL
    for (const Crossings::Particle particle : particles[link].of_step) {
      if (particle.coarse_link == Crossings::none) continue;
      double slope = 0;
      ROIL_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        const int* ends = slopes[particle.coarse_link].ends[axis];
        if (particle.weights[axis] != 0)
          slope += particle.weights[axis] * (coarse[ends[1]] - coarse[ends[0]]);
      }
      sum +=
          coarse[particle.coarse_link] + slope * (0.125F / static_cast<float>(particle.particles));
    }
    incoming[targets[link]] = sum / 2;
  }
};

struct Coalesce {
  const Crossings::Ways* ways;
  const double* fine;
  const int* targets;
  double* incoming;

  ROIL_HD void operator()(int link) const {
    double sum = 0;
    ROIL_UNROLL
    for (const int way : ways[link].fine_links) {
      if (way != Crossings::none) sum += fine[way];
    }
    // Each of eight particles has the mean over two steps.
    incoming[targets[link]] = sum / 16;
  }
};

/// The index of each owned link among all links of its block. Both are in the same order.
Buffer<int> find_link_targets(Stream& stream, const std::vector<CoupledLink>& coupled,
                              Interface::Side side) {
  std::vector<Link> links(side.boundary.links().size());
  stream.copy(links.data(), side.boundary.links().data(), side.boundary.links().size_bytes());
  stream.synchronize();
  const LinkValues::Range owned = LinkValues::owned_by(side.slab, coupled);
  std::vector<int> targets;
  targets.reserve(owned.size());
  for (int k = owned.first, target = 0; k < owned.end; ++k) {
    while (links[target].direction != coupled[k].leaving.direction ||
           links[target].cell.as<int>() + side.slab.origin != coupled[k].leaving.cell.as<int>())
      ++target;
    targets.push_back(target);
  }
  return {stream, targets};
}

}  // namespace

Interface::Interface(Stream& stream, const Crossings& crossings, Side coarse, Side fine)
    : stream_(stream),
      coarse_boundary_(coarse.boundary),
      fine_boundary_(fine.boundary),
      coarse_(LinkValues::of_coarse_links(stream, crossings, coarse.slab, fine.slab)),
      fine_(LinkValues::of_fine_links(stream, crossings, coarse.slab, fine.slab)),
      slopes_(stream, crossings.slopes),
      ways_(coarse_.upload_owned(stream, crossings.ways)),
      particles_(fine_.upload_owned(stream, crossings.particles)),
      coarse_targets_(find_link_targets(stream, crossings.coarse_links, coarse)),
      fine_targets_(find_link_targets(stream, crossings.fine_links, fine)) {}

std::size_t Interface::device_bytes(const fluid::LevelBox& box, const Grid& domain,
                                    Stencil stencil) {
  std::size_t fine_links = 0;
  for (int face = 0; face < 2 * domain.dimensions(); ++face) {
    if (!box.touches(domain, face))
      fine_links += box.grid.size() / box.grid.cells[face / 2] * (stencil.size / 3);
  }
  constexpr std::size_t of_either = sizeof(Population) + sizeof(int) + 2 * sizeof(double);
  constexpr std::size_t of_coarse =
      sizeof(Crossings::Slopes) + sizeof(Crossings::Ways) + sizeof(Link) + 2 * sizeof(double);
  return fine_links * (of_either + sizeof(Crossings::Particles)) +
         fine_links / (domain.flat ? 2 : 4) * (of_either + of_coarse);
}

void Interface::explode() {
  coarse_.share();
  parallel_for(stream_, "explode", fine_.owned().size(),
               Explode{particles_.data(), slopes_.data(), coarse_.values(), fine_targets_.data(),
                       fine_boundary_.from_other_levels()});
}

void Interface::coalesce() {
  fine_.share();
  parallel_for(stream_, "coalesce", coarse_.owned().size(),
               Coalesce{ways_.data(), fine_.values(), coarse_targets_.data(),
                        coarse_boundary_.from_other_levels()});
}

}  // namespace roil::lbm
