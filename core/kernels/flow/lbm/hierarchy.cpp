#include "roil/flow/lbm/hierarchy.hpp"

#include <algorithm>

#include "roil/flow/lbm/levels/block_settings.hpp"

namespace roil::lbm {
namespace {

/// Enough of a finer block's settings to estimate its memory.
Settings settings_for_estimate(const Settings& whole, const Refinement& refinement) {
  Settings block{whole, whole.collision};
  block.grid = refinement.box.grid;
  block.nesting.whole = &whole;
  return block;
}

void add_coupled(std::vector<CoupledLink>& links, const std::vector<CoupledLink>& more) {
  const auto added = links.insert(links.end(), more.begin(), more.end());
  std::ranges::inplace_merge(links, added, {}, &CoupledLink::key);
}

/// Converts a block's totals to the units of the domain's grid.
Totals in_domain_units(Totals totals, const fluid::LevelBox& box) {
  const double scale = box.scale(), area = box.cell_volume() * scale;
  totals.dissipation *= scale;
  totals.enstrophy *= scale * scale;
  totals.mass *= box.cell_volume();
  totals.volume *= box.cell_volume();
  for (Totals::Load& load : totals.loads)
    load = {load.force * area, load.torque * box.cell_volume()};
  for (Totals::Budget& budget : totals.budgets) {
    for (double& inflow : budget.inflows) inflow *= area;
  }
  return totals;
}

void add_block_totals(Totals& sum, const Totals& part) {
  // The means of a block with no fluid of its own are not numbers.
  if (part.volume == 0) return;
  const double share = part.volume / (sum.volume + part.volume);
  const auto mix = [&](double& mean, double other) {
    mean = share == 1 ? other : mean + (other - mean) * share;
  };
  mix(sum.kinetic_energy, part.kinetic_energy);
  mix(sum.dissipation, part.dissipation);
  mix(sum.enstrophy, part.enstrophy);
  sum.mass += part.mass;
  sum.volume += part.volume;
  sum.max_speed = std::max(sum.max_speed, part.max_speed);
  for (std::size_t body = 0; body < sum.loads.size(); ++body) {
    sum.loads[body].force += part.loads[body].force;
    sum.loads[body].torque += part.loads[body].torque;
  }
  for (std::size_t k = 0; k < sum.budgets.size(); ++k) {
    mix(sum.budgets[k].mean, part.budgets[k].mean);
    for (std::size_t patch = 0; patch < sum.budgets[k].inflows.size(); ++patch)
      sum.budgets[k].inflows[patch] += part.budgets[k].inflows[patch];
  }
}

}  // namespace

Hierarchy::Hierarchy(Stream& stream, const Settings& settings, Storage storage)
    : boxes_(settings.boxes()) {
  const Stencil stencil = FieldLayout(settings, storage).stencil;
  hydrostatic_loads_ = hydrostatic_loads(settings, stencil);
  if (settings.refinements.empty()) {
    blocks_.emplace_back(stream, settings, storage, nullptr);
    return;
  }

  std::vector<Crossings> crossings;
  for (int index = 0; index < std::ssize(boxes_); ++index) {
    block_settings_.push_back(block_settings(settings, index));
    if (index == 0) continue;
    crossings.push_back(find_crossings(settings, index, stencil));
    add_coupled(block_settings_[index].nesting.coupled_links, crossings.back().fine_links);
    add_coupled(block_settings_[boxes_[index].parent].nesting.coupled_links,
                crossings.back().coarse_links);
  }
  for (const Settings& each : block_settings_)
    blocks_.emplace_back(stream, each, storage, blocks_.empty() ? nullptr : &blocks_.front());
  for (std::size_t index = 1; index < blocks_.size(); ++index) {
    const Block &coarse = blocks_[boxes_[index].parent], &fine = blocks_[index];
    interfaces_.emplace_back(stream, crossings[index - 1],
                             Interface::Side{coarse.slab(), coarse.boundary()},
                             Interface::Side{fine.slab(), fine.boundary()});
    std::deque<ScalarInterface>& of_scalars = scalar_interfaces_.emplace_back();
    if (settings.scalars.empty()) continue;
    const Crossings sides = sides_among(crossings[index - 1]);
    for (std::size_t k = 0; k < settings.scalars.size(); ++k) {
      of_scalars.emplace_back(stream, sides,
                              ScalarInterface::Side{coarse.slab(), coarse.scalar_sources(k)},
                              ScalarInterface::Side{fine.slab(), fine.scalar_sources(k)},
                              fine.settings().scalars[k].diffusivity);
    }
  }
}

std::size_t Hierarchy::device_bytes(const Settings& settings, Storage storage, int ranks) {
  const Stencil stencil = FieldLayout(settings, storage).stencil;
  std::size_t bytes =
      Block::device_bytes(settings, settings.placement.links.size(), storage, ranks);
  for (const Refinement& each : settings.refinements) {
    bytes += Block::device_bytes(settings_for_estimate(settings, each), each.placement.links.size(),
                                 storage, ranks) +
             Interface::device_bytes(each.box, settings.grid, stencil);
  }
  return bytes;
}

std::size_t Hierarchy::state_bytes(const Settings& settings, Storage storage) {
  std::size_t bytes = Block::state_bytes(settings, storage);
  for (const Refinement& each : settings.refinements)
    bytes += Block::state_bytes(settings_for_estimate(settings, each), storage);
  return bytes;
}

void Hierarchy::start() {
  for (Settings& each : block_settings_) inherit_initial_fields(each);
  std::deque<InitialState> states;
  for (std::size_t index = 0; index < blocks_.size(); ++index) {
    Block& block = blocks_[index];
    block.start(states.emplace_back(block.settings(), block.halo(),
                                    index == 0 ? nullptr : &states[boxes_[index].parent]));
  }
}

void Hierarchy::enqueue_step(int block, int step_in_batch, bool records_loads) {
  const auto read_leaving = [&](int from, int step, const LinkValues& links, bool adds) {
    blocks_[from].read_outgoing(step, links.populations(), links.owned_values(), adds);
  };
  for (int finer = block + 1; finer < std::ssize(blocks_); ++finer) {
    if (boxes_[finer].parent != block) continue;
    Interface& interface = interfaces_[finer - 1];
    read_leaving(block, step_in_batch, interface.leaving_coarse(), false);
    interface.explode();
    std::deque<ScalarInterface>& of_scalars = scalar_interfaces_[finer - 1];
    for (std::size_t k = 0; k < of_scalars.size(); ++k)
      of_scalars[k].read_coarse(blocks_[block].scalar_values(k, step_in_batch));
    for (const int half : {0, 1}) {
      read_leaving(finer, 2 * step_in_batch + half, interface.leaving_fine(), half == 1);
      enqueue_step(finer, 2 * step_in_batch + half, records_loads && half == 1);
    }
    interface.coalesce();
    for (ScalarInterface& each : of_scalars) each.set_coarse_sources();
  }
  Block& own = blocks_[block];
  if (records_loads) own.record_loads(step_in_batch);
  own.enqueue_flow_step(step_in_batch);
  for (std::size_t k = 0; block > 0 && k < own.settings().scalars.size(); ++k)
    scalar_interfaces_[block - 1][k].set_fine_sources(own.scalar_values(k, step_in_batch),
                                                      own.velocity(), step_in_batch % 2 == 1);
  own.enqueue_scalar_step(step_in_batch);
}

Totals Hierarchy::totals() {
  Totals sum = blocks_.front().totals();
  for (std::size_t index = 1; index < blocks_.size(); ++index)
    add_block_totals(sum, in_domain_units(blocks_[index].totals(), boxes_[index]));
  for (std::size_t body = 0; body < hydrostatic_loads_.size(); ++body) {
    sum.loads[body].force += hydrostatic_loads_[body].force;
    sum.loads[body].torque += hydrostatic_loads_[body].torque;
  }
  return sum;
}

std::vector<flow::Change> Hierarchy::change() {
  std::vector<flow::Change> largest = blocks_.front().change();
  for (std::size_t index = 1; index < blocks_.size(); ++index) {
    const std::vector<flow::Change> changes = blocks_[index].change();
    for (std::size_t k = 0; k < largest.size(); ++k)
      largest[k] = {std::max(largest[k].change, changes[k].change),
                    std::max(largest[k].size, changes[k].size)};
  }
  return largest;
}

}  // namespace roil::lbm
