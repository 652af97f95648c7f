#include "roil/flow/lbm/levels/link_values.hpp"

namespace roil::lbm {
namespace {

LinkValues::Range needed_coarse_links(const Crossings& crossings, const fluid::Slab& fine) {
  const LinkValues::Range owned = LinkValues::owned_by(fine, crossings.fine_links);
  LinkValues::Range needed;
  for (int link = owned.first; link < owned.end; ++link) {
    for (const Crossings::Particle& particle : crossings.particles[link].of_step) {
      if (particle.coarse_link == Crossings::none) continue;
      needed.include(particle.coarse_link);
      for (const auto& ends : crossings.slopes[particle.coarse_link].ends) {
        for (const int end : ends) needed.include(end);
      }
    }
  }
  return needed;
}

LinkValues::Range needed_fine_links(const Crossings& crossings, const fluid::Slab& coarse) {
  const LinkValues::Range owned = LinkValues::owned_by(coarse, crossings.coarse_links);
  LinkValues::Range needed;
  for (int link = owned.first; link < owned.end; ++link) {
    for (const int way : crossings.ways[link].fine_links) {
      if (way != Crossings::none) needed.include(way);
    }
  }
  return needed;
}

}  // namespace

LinkValues LinkValues::of_coarse_links(Stream& stream, const Crossings& crossings,
                                       const fluid::Slab& coarse, const fluid::Slab& fine) {
  return {stream, coarse, crossings.coarse_links, needed_coarse_links(crossings, fine)};
}

LinkValues LinkValues::of_fine_links(Stream& stream, const Crossings& crossings,
                                     const fluid::Slab& coarse, const fluid::Slab& fine) {
  return {stream, fine, crossings.fine_links, needed_fine_links(crossings, coarse)};
}

LinkValues::Range LinkValues::owned_by(const fluid::Slab& slab,
                                       const std::vector<CoupledLink>& links) {
  const auto first_from = [&](int layer) {
    const auto found = std::ranges::partition_point(links, [&](const CoupledLink& link) {
      return link.leaving.cell[slab.axis()] < layer + slab.origin[slab.axis()];
    });
    return static_cast<int>(found - links.begin());
  };
  return {first_from(slab.first), first_from(slab.end)};
}

LinkValues::LinkValues(Stream& stream, const fluid::Slab& slab,
                       const std::vector<CoupledLink>& links, Range needed)
    : owned_(owned_by(slab, links)), values_(stream, links.size()), exchange_(stream) {
  std::vector<Population> populations;
  populations.reserve(owned_.size());
  for (int k = owned_.first; k < owned_.end; ++k) {
    const Population whole = links[k].leaving;
    populations.push_back(
        {(whole.cell.as<int>() - slab.origin).as<std::uint16_t>(), whole.direction});
  }
  populations_ = Buffer(stream, populations);

  const Communicator& ranks = stream.device().ranks();
  const std::vector<Range> all_owned = ranks.all_gather_one(owned_),
                           all_needed = ranks.all_gather_one(needed);
  const auto add_overlap = [&](BufferExchange::Messages& messages, int rank, Range a, Range b) {
    const Range both{std::max(a.first, b.first), std::min(a.end, b.end)};
    if (rank != ranks.rank() && both.size() > 0)
      messages.push_back({rank, values_.data() + both.first, both.size() * sizeof(double)});
  };
  for (int rank = 0; rank < ranks.size(); ++rank) {
    add_overlap(sent_, rank, owned_, all_needed[rank]);
    add_overlap(received_, rank, needed, all_owned[rank]);
  }
}

void LinkValues::share() {
  if (sent_.empty() && received_.empty()) return;
  exchange_.mark();
  exchange_.exchange(sent_, received_);
}

}  // namespace roil::lbm
