#include "roil/flow/lbm/links/link_table.hpp"

#include <algorithm>
#include <bit>
#include <stdexcept>
#include <tuple>

#include "roil/flow/large_vector.hpp"
#include "roil/flow/lbm/boundaries/registry.hpp"

namespace roil::lbm {
namespace {

constexpr int bounce_back_rule = BoundaryRules::index_of<BounceBack>();

Link bounce_back_link(Vec3<int> cell, Vec3<int> c, int patch = 0) {
  const auto direction = static_cast<std::uint8_t>(neighbor_index(c));
  return {.cell = cell.as<std::uint16_t>(),
          .direction = direction,
          .to_partner = neighbor_index({}),
          .partner_direction = direction,
          .rule = bounce_back_rule,
          .patch = static_cast<std::uint16_t>(patch)};
}

auto sort_key(const Link& link) {
  return std::tuple(link.cell.z, link.cell.y, link.cell.x, link.direction);
}
bool precedes(const Link& a, const Link& b) { return sort_key(a) < sort_key(b); }

std::vector<Patch> patches_of(const Settings& settings) {
  std::vector<Patch> patches;
  patches.reserve(Patch::first_body + settings.bodies.size());
  for (int face = 0; face < Patch::first_body; ++face)
    patches.push_back({.name = {"xyz"[face / 2], "-+"[face % 2]}, .face = &settings.faces[face]});
  for (std::size_t body = 0; body < settings.bodies.size(); ++body)
    patches.push_back({.name = "body " + std::to_string(body), .body = &settings.bodies[body]});
  return patches;
}

int rule_for(const Patch& patch) {
  for (int rule = 0; rule < std::ssize(BoundaryRules::entries); ++rule) {
    if (BoundaryRules::entries[rule].applies_to(patch)) return rule;
  }
  throw std::logic_error("no boundary rule applies to the patch " + patch.name);
}

/// The links of one layer of the slab along z, which one thread sets up.
struct LayerLinks {
  std::vector<const fluid::CutLink*> cut;
  /// Their `moving` counts within the layer.
  std::vector<Link> links;
  std::vector<MovingLink> moving_links;
};

class LinkTableBuilder {
 public:
  LinkTableBuilder(const Settings& settings, const fluid::Slab& slab, Stencil stencil, bool padded)
      : settings_(settings), slab_(slab), stencil_(stencil), padded_(padded) {}

  LinkTable build() && {
    table_.patches = patches_of(settings_);
    rules_.resize(table_.patches.size());
    std::ranges::transform(table_.patches, rules_.begin(), rule_for);
    join(set_up_layers());
    group_by_cell();
    for (const BoundaryCell& cell : table_.boundary_cells) {
      for (int axis = 0; axis < 3; ++axis) damp_narrow_gap(cell, axis);
    }
    find_cell_types();
    const int first = slab_.first, end = slab_.end;
    if (slab_.is_global()) {
      add_layer_range(first, end);
    } else {
      add_layer_range(first, first + 1);
      add_layer_range(end - 1, end);
      add_layer_range(first + 1, end - 1);
    }
    return std::move(table_);
  }

 private:
  LinkSetup new_link(Vec3<int> cell, Vec3<int> c, int patch) const {
    return {settings_, stencil_, table_.patches[patch], bounce_back_link(cell, c, patch)};
  }

  void add(LinkSetup& setup, LayerLinks& layer, int rule) const {
    if (BoundaryRules::entries[rule].set_up(setup)) setup.link.rule = rule;
    if (setup.moving) {
      setup.link.moving = static_cast<int>(layer.moving_links.size());
      layer.moving_links.push_back(*setup.moving);
    }
    setup.link.cell = (setup.cell() - slab_.origin).as<std::uint16_t>();
    layer.links.push_back(setup.link);
  }

  std::vector<LayerLinks> set_up_layers() const {
    std::vector<LayerLinks> layers(settings_.grid.cells.z);
    for (const fluid::CutLink& cut : settings_.placement.links) {
      if (slab_.owns(cut.cell - slab_.origin)) layers[cut.cell.z].cut.push_back(&cut);
    }
#pragma omp parallel for schedule(dynamic)
    for (int z = 0; z < settings_.grid.cells.z; ++z) {
      add_body_links(layers[z]);
      add_coupled_links(z, true, layers[z]);
      add_face_links(z, layers[z]);
      add_coupled_links(z, false, layers[z]);
      // A link may have been added twice, as where a body's link crosses a periodic face. The first
      // is the one kept.
      std::vector<Link>& links = layers[z].links;
      std::stable_sort(links.begin(), links.end(), precedes);
      const auto same = [](const Link& a, const Link& b) { return sort_key(a) == sort_key(b); };
      links.erase(std::unique(links.begin(), links.end(), same), links.end());
      auto link = links.begin();
      for (const CoupledLink& coupled : coupled_links_in(z)) {
        while (sort_key(*link) < sort_key(local_link(coupled))) ++link;
        link->coupled_eighths = coupled.eighths;
      }
    }
    return layers;
  }

  void join(const std::vector<LayerLinks>& layers) {
    std::vector<std::size_t> first_link = {0}, first_moving = {0};
    for (const LayerLinks& layer : layers) {
      first_link.push_back(first_link.back() + layer.links.size());
      first_moving.push_back(first_moving.back() + layer.moving_links.size());
    }
    table_.links = large_vector<Link>(first_link.back());
    table_.moving_links = large_vector<MovingLink>(first_moving.back());
#pragma omp parallel for schedule(dynamic)
    for (std::size_t z = 0; z < layers.size(); ++z) {
      std::ranges::copy(layers[z].moving_links, table_.moving_links.data() + first_moving[z]);
      std::ranges::transform(layers[z].links, table_.links.data() + first_link[z], [&](Link link) {
        if (link.moving != Link::at_rest) link.moving += static_cast<int>(first_moving[z]);
        return link;
      });
    }
  }

  void add_body_links(LayerLinks& layer) const {
    std::vector<Link> all_cut;
    all_cut.reserve(layer.cut.size());
    for (const fluid::CutLink* cut : layer.cut)
      all_cut.push_back(bounce_back_link(cut->cell, cut->step.as<int>()));
    std::ranges::sort(all_cut, precedes);

    for (const fluid::CutLink* cut : layer.cut) {
      const Vec3<int> c = cut->step.as<int>();
      if (!stencil_.has(c)) continue;
      LinkSetup setup = new_link(cut->cell, c, Patch::first_body + cut->body);
      setup.fraction = cut->fraction;
      setup.has_fluid_behind =
          is_fluid(settings_, cut->cell - c) &&
          !std::ranges::binary_search(all_cut, bounce_back_link(cut->cell, -c), precedes);
      add(setup, layer, rules_[setup.link.patch]);
    }
  }

  /// Those of a layer along z that this rank owns.
  std::span<const CoupledLink> coupled_links_in(int z) const {
    const std::vector<CoupledLink>& all = settings_.nesting.coupled_links;
    const auto first_from = [&](int layer) {
      return std::ranges::partition_point(all, [&](const CoupledLink& each) {
        const Vec3<int> cell = each.leaving.cell.as<int>();
        return cell.z != z ? cell.z < z : (cell - slab_.origin)[slab_.axis()] < layer;
      });
    };
    return {first_from(slab_.first), first_from(slab_.end)};
  }

  Link local_link(const CoupledLink& coupled) const {
    return bounce_back_link(coupled.leaving.cell.as<int>() - slab_.origin,
                            neighbor_offset(coupled.leaving.direction));
  }

  /// Adds either those that have a wall, or the others.
  void add_coupled_links(int z, bool with_wall, LayerLinks& layer) const {
    for (const CoupledLink& coupled : coupled_links_in(z)) {
      if ((coupled.wall != CoupledLink::no_wall) != with_wall) continue;
      const int patch = with_wall ? coupled.wall : 0;
      LinkSetup setup = new_link(coupled.leaving.cell.as<int>(),
                                 neighbor_offset(coupled.leaving.direction), patch);
      if (patch < Patch::first_body) setup.faces = {&patch, 1};
      add(setup, layer, with_wall ? rules_[patch] : BoundaryRules::index_of<Periodic>());
    }
  }

  void add_face_links(int z, LayerLinks& layer) const {
    const Grid& grid = settings_.grid;
    const auto at_face = [&](int k, int axis) {
      return axis < grid.dimensions() && !grid.periodic[axis] &&
             (k == 0 || k == grid.cells[axis] - 1);
    };
    for (int y = 0; y < grid.cells.y; ++y) {
      if (!slab_.owns(Vec3<int>{0, y, z} - slab_.origin)) continue;
      const int stride = at_face(y, 1) || at_face(z, 2) ? 1 : std::max(grid.cells.x - 1, 1);
      for (int x = 0; x < grid.cells.x; x += stride) add_face_links({x, y, z}, layer);
    }
  }

  void add_face_links(Vec3<int> cell, LayerLinks& layer) const {
    if (!is_fluid(settings_, cell)) return;
    const Grid& grid = settings_.grid;
    std::vector<int> faces;
    for (int index = 0; index < neighbor_count; ++index) {
      const Vec3<int> c = neighbor_offset(index), target = cell + c;
      if (!stencil_.has(c)) continue;
      const auto leaves = [&](int axis) {
        return target[axis] < 0 || target[axis] >= grid.cells[axis];
      };
      faces.clear();
      for (int axis = 0; axis < 3; ++axis) {
        if (leaves(axis) && !grid.periodic[axis]) faces.push_back(2 * axis + (c[axis] > 0));
      }
      std::erase_if(faces,
                    [&](int face) { return settings_.faces[face].type == Face::Type::coarser; });
      if (faces.empty() && padded_ && grid.periodic.x && leaves(0)) faces.push_back(c.x > 0);
      if (faces.empty()) continue;
      const int patch = std::ranges::min(faces, {}, [&](int face) { return rules_[face]; });
      LinkSetup setup = new_link(cell, c, patch);
      setup.faces = faces;
      add(setup, layer, rules_[patch]);
    }
  }

  void group_by_cell() {
    const std::vector<Link>& links = table_.links;
    std::vector<BoundaryCell>& cells = table_.boundary_cells;
    for (int index = 0; index < std::ssize(links); ++index) {
      const Link& link = links[index];
      if (cells.empty() || cells.back().cell != link.cell) cells.push_back({link.cell, 0, index});
      cells.back().directions |= 1U << link.direction;
    }
  }

  /// In a gap of one cell, momentum would bounce between the walls for ever, and grow at low
  /// viscosity. So the two populations that cross the gap are averaged, which keeps their mass.
  void damp_narrow_gap(const BoundaryCell& cell, int axis) {
    const auto wall_towards = [&](int sign) -> Link* {
      Vec3<int> c{};
      c[axis] = sign;
      const std::uint32_t bit = 1U << neighbor_index(c);
      if ((cell.directions & bit) == 0) return nullptr;
      Link& link = table_.links[cell.first_link + std::popcount(cell.directions & (bit - 1))];
      const bool is_open = BoundaryRules::entries[link.rule].traits.is_open;
      return is_open || link.coupled_eighths > 0 ? nullptr : &link;
    };
    const std::array walls = {wall_towards(-1), wall_towards(1)};
    if (!walls[0] || !walls[1]) return;
    for (Link* link : walls) {
      if (link->moving != Link::at_rest)
        table_.moving_links[link->moving].factor *= 0.5 / (1 - link->partner_weight);
      if (BoundaryRules::only_redirects(*link)) link->rule = bounce_back_rule;
      link->set_partner(0.5, {}, -link->c());
    }
  }

  void find_cell_types() {
    const fluid::SolidCells& solid = settings_.placement.solid;
    if (table_.links.empty() && solid.empty()) return;
    const Grid& grid = slab_.grid;
    std::vector<std::uint8_t>& types = table_.cell_types;
    types = large_vector<std::uint8_t>(grid.size());
#pragma omp parallel for
    for (std::int64_t row = 0; row < (solid.empty() ? 0 : grid.size()); row += grid.cells.x) {
      const std::uint8_t* bodies = solid.row(slab_.global.index(slab_.to_global(grid.cell(row))));
      for (int x = 0; x < grid.cells.x; ++x)
        types[row + x] =
            bodies[x] > 0 ? std::min(bodies[x] - 1 + CellTypes::solid, 255) : CellTypes::bulk;
    }
    for (const BoundaryCell& each : table_.boundary_cells)
      types[grid.index(each.cell.as<int>())] = CellTypes::boundary;
  }

  /// Also puts the layers' boundary cells into the order that suits the cache.
  void add_layer_range(int first, int end) {
    std::vector<BoundaryCell>& cells = table_.boundary_cells;
    const auto first_from = [&](int layer) {
      return std::ranges::partition_point(
          cells, [&](const BoundaryCell& each) { return each.cell[slab_.axis()] < layer; });
    };
    const auto is_isolated = [&](const BoundaryCell& each) {
      const std::uint8_t* type = &table_.cell_types[slab_.grid.index(each.cell.as<int>())];
      return (each.cell.x == 0 || type[-1] != CellTypes::boundary) &&
             (each.cell.x == slab_.grid.cells.x - 1 || type[1] != CellTypes::boundary);
    };
    // The cells of a strip in a plane of constant x have most of their neighbours in common.
    const auto in_strips = [](const BoundaryCell& each) {
      return std::tuple(each.cell.z / 8, each.cell.x, each.cell.y, each.cell.z);
    };
    const auto begin = first_from(first), stop = first_from(end);
    const auto isolated_end = std::stable_partition(begin, stop, is_isolated);
    std::ranges::sort(begin, isolated_end, {}, in_strips);
    table_.layer_ranges.push_back({first, end, static_cast<int>(begin - cells.begin()),
                                   static_cast<int>(stop - begin),
                                   static_cast<int>(isolated_end - begin)});
  }

  const Settings& settings_;
  const fluid::Slab& slab_;
  Stencil stencil_;
  bool padded_;
  LinkTable table_;
  /// By patch.
  std::vector<int> rules_;
};

}  // namespace

LinkTable build_link_table(const Settings& settings, const fluid::Slab& slab, Stencil stencil,
                           bool padded) {
  return LinkTableBuilder(settings, slab, stencil, padded).build();
}

}  // namespace roil::lbm
