// `refine`: boxes of finer cells around bodies and in given places, and the levels between them.

#include <algorithm>
#include <cmath>
#include <limits>

#include <fmt/format.h>
#include <unistd.h>

#include "roil/fluidsim/features/features.hpp"
#include "roil/fluidsim/setup/advice.hpp"
#include "roil/model/spelling.hpp"

namespace roil::fluidsim {
namespace {

/// By default, fine cells reach beyond a body by this many cells, or by this share of its smallest
/// extent if that is more.
constexpr double min_margin_cells = 12, margin_share = 0.25;
/// Boxes are joined and searched pair by pair.
constexpr std::size_t max_refinements = 1000;

deck::Key refine_key() {
  return deck::list_of(
             deck::record(
                 "refine", "parts of the domain with finer cells",
                 {deck::text("around", "the name of a body").or_else("box"),
                  corners_key("box", "a part of the domain").optional(),
                  length_key("cell_size", "the edge of the cells there")
                      .about("It is rounded down to the domain's over a power of two.")
                      .positive(),
                  length_key("margin", "how far the fine cells reach beyond the body's bounds")
                      .about("By default a quarter of its smallest extent, and at least 12 cells.")
                      .at_least(0)
                      .optional()
                      .only_with("around")})
                 .about("Roil lays the levels between these and the domain's cells."))
      .or_single()
      .or_empty()
      .optional();
}

std::string show_cell_size(const Setup& setup, int level) {
  return setup.deck.units.show(std::ldexp(setup.domain.spacing, -level), Quantity::length);
}

int read_level(const Setup& setup, const deck::Value& size, Warnings& warnings) {
  // A size that a deck has rounded to three digits still counts as a power of two.
  constexpr double slack = 0.01;
  const double halvings = std::log2(setup.domain.spacing / size.number);
  if (halvings <= slack) {
    size.fail(fmt::format("is no finer than the domain's cells of {}; give {} or less",
                          show_cell_size(setup, 0), show_cell_size(setup, 1)));
  }
  if (halvings > lbm::max_level + slack) {
    size.fail(
        fmt::format("is more than {} times finer than the domain's cells; give {} or more, or "
                    "make those finer",
                    1 << lbm::max_level, show_cell_size(setup, lbm::max_level)));
  }
  const auto level = static_cast<int>(std::ceil(halvings - slack));
  if (level - halvings > slack) {
    warnings.push_back(size.located(
        fmt::format("is rounded down to {}, since each level halves the domain's cells of {}",
                    show_cell_size(setup, level), show_cell_size(setup, 0))));
  }
  return level;
}

fluid::Bounds read_bounds_around(const Setup& setup, const deck::Value& keys, int level) {
  const deck::Value& name = keys["around"];
  std::vector<std::string> names;
  names.reserve(setup.bodies.size());
  for (const Setup::Body& body : setup.bodies) names.push_back(body.name);
  const auto found = std::ranges::find(names, name.text);
  if (found == names.end()) {
    name.fail(
        fmt::format("no body is called '{}'{}", name.text,
                    names.empty() ? "; there are no 'bodies'" : suggestion(name.text, names)));
  }
  const fluid::Bounds body = bounds(setup.solids[found - names.begin()].shape);
  const Vec3d size = body.size();
  const double smallest = std::min({size.x, size.y, setup.domain.grid.flat ? size.x : size.z});
  const deck::Value* given = keys.find("margin");
  const double margin =
      given ? given->number / setup.domain.spacing
            : std::max(std::ldexp(min_margin_cells, -level), margin_share * smallest);
  return {body.min - Vec3d{margin, margin, margin}, body.max + Vec3d{margin, margin, margin}};
}

std::vector<fluid::LevelRequest> read_requests(const Setup& setup, Warnings& warnings) {
  std::vector<fluid::LevelRequest> requests;
  for (const deck::Value& keys : setup.deck["refine"].children) {
    const int level = read_level(setup, keys["cell_size"], warnings);
    requests.push_back({keys.find("box") ? setup.domain.read_region(keys, "box")
                                         : read_bounds_around(setup, keys, level),
                        level});
  }
  return requests;
}

/// The periodic axes along which a body wraps around. A box sees its images only if it spans them.
Vec3<bool> axes_with_wrapped_bodies(const Setup& setup) {
  const fluid::Grid& grid = setup.domain.grid;
  Vec3<bool> wrapped{};
  for (const fluid::Solid& solid : setup.solids) {
    const fluid::Bounds body = bounds(solid.shape);
    for (int axis = 0; axis < grid.dimensions(); ++axis)
      wrapped[axis] |=
          grid.periodic[axis] && (body.min[axis] < 0 || body.max[axis] > grid.cells[axis]);
  }
  return wrapped;
}

std::vector<lbm::Refinement> refinements_of(const std::vector<fluid::LevelBox>& boxes) {
  std::vector<lbm::Refinement> refinements;
  for (std::size_t index = 1; index < boxes.size(); ++index) refinements.push_back({boxes[index]});
  return refinements;
}

struct DeviceMemory {
  std::string name;
  double bytes;
};

/// That of the largest GPU, or else the host's. A job's devices are not known yet.
DeviceMemory find_device_memory(const Setup& setup) {
  if (setup.device.empty()) return {"", std::numeric_limits<double>::infinity()};
  DeviceMemory largest{};
  if (setup.device != "cpu") {
    for (const GpuInfo& gpu : survey_gpus().gpus) {
      const auto bytes = static_cast<double>(gpu.memory_bytes);
      if (gpu.problem.empty() && bytes > largest.bytes) largest = {"the " + gpu.name, bytes};
    }
  }
  if (largest.bytes > 0) return largest;
  return {"this machine", static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE))};
}

bool has_short_axes(const lbm::Settings& flow) {
  return std::ranges::all_of(flow.refinements, [](const lbm::Refinement& each) {
    const Vec3<int> cells = each.box.grid.cells;
    return std::max({cells.x, cells.y, cells.z}) <= lbm::max_cells_per_axis;
  });
}

/// Refuses levels that are too large, and names the finest cell that would do.
void require_fit(const Setup& setup) {
  const DeviceMemory memory = find_device_memory(setup);
  const auto bytes_of = [&](const lbm::Settings& flow) {
    return static_cast<double>(lbm::Engine::device_bytes(flow, setup.storage, setup.ranks));
  };
  const auto fits = [&](const lbm::Settings& flow) {
    return has_short_axes(flow) && bytes_of(flow) <= memory.bytes;
  };
  if (fits(setup.flow)) return;

  Warnings repeated;
  std::vector<fluid::LevelRequest> requests = read_requests(setup, repeated);
  const auto finest = std::ranges::max_element(requests, {}, &fluid::LevelRequest::level);
  const deck::Value& key = setup.deck["refine"].children[finest - requests.begin()]["cell_size"];
  lbm::Settings coarser{setup.flow, setup.flow.collision};
  int level = finest->level - 1;
  for (; level > 0; --level) {
    for (fluid::LevelRequest& request : requests) request.level = std::min(request.level, level);
    coarser.refinements =
        refinements_of(lay_levels(coarser.grid, requests, axes_with_wrapped_bodies(setup)));
    if (fits(coarser)) break;
  }
  const std::string cause =
      has_short_axes(setup.flow)
          ? fmt::format("needs {:.1f} GB, and {} has {:.1f} GB", bytes_of(setup.flow) / 1e9,
                        memory.name, memory.bytes / 1e9)
          : fmt::format("makes a box of more than {} cells along an axis", lbm::max_cells_per_axis);
  key.fail(level > 0 ? fmt::format("{}; the finest cell that fits is {}", cause,
                                   show_cell_size(setup, level))
                     : cause + "; no finer cell than the domain's fits, so refine a smaller part");
}

void check_refinement_keys(const deck::Deck& deck) {
  const deck::Value* list = deck.root.find("refine");
  if (!list || list->children.empty()) return;
  require_lattice(deck, list);
  if (list->children.size() > max_refinements)
    list->fail(fmt::format("there may be {} at most; join them in larger boxes", max_refinements));
  // Covered cells take the type of the last body.
  const deck::Value* bodies = deck.root.find("bodies");
  if (bodies && bodies->children.size() >= lbm::max_bodies)
    bodies->fail(fmt::format("there may be {} at most on a refined grid; join them in one mesh",
                             lbm::max_bodies - 1));
}

void read_refinement(Setup& setup) {
  const deck::Value* list = setup.deck.root.find("refine");
  const std::vector<fluid::LevelRequest> requests =
      list ? read_requests(setup, setup.warnings) : std::vector<fluid::LevelRequest>{};
  // A run keeps the boxes with which it began.
  setup.flow.refinements = refinements_of(
      setup.checkpoint ? lbm::Engine::saved_boxes(*setup.checkpoint, setup.domain.grid)
                       : lay_levels(setup.domain.grid, requests, axes_with_wrapped_bodies(setup)));
  // This is checked again once all is read, but the bodies must not be voxelized on a huge grid.
  if (!requests.empty()) require_fit(setup);
}

void check_refinement(const Setup& setup, Warnings& /*warnings*/) {
  if (setup.flow.refinements.empty()) return;
  require_fit(setup);
  for (std::size_t k = 0; k < setup.scalars.size(); ++k) {
    const double diffusivity = setup.flow.scalars[k].diffusivity * setup.flow.finest_scale();
    if (diffusivity <= lbm::max_refined_diffusivity * (1 + 1e-5)) continue;
    setup.timestep_key->fail(
        fmt::format("in a step, '{}' diffuses too far to pass between the levels of the grid; {}",
                    setup.scalars[k].name, advise_automatic_timestep(setup)));
  }
}

void report_levels(const Setup& setup, Report& report) {
  if (setup.flow.refinements.empty()) return;
  const std::vector<fluid::LevelBox> boxes = setup.flow.boxes();
  report["updates_per_step"] = setup.updates_per_step();
  for (int index = 0; index < std::ssize(boxes); ++index) {
    const fluid::LevelBox& box = boxes[index];
    const fluid::Bounds extent{box.to_domain({}), box.to_domain(box.grid.cells.as<double>())};
    Report& entry = report["blocks"][std::to_string(index)];
    entry["cell_size"] =
        Report::measure(setup.domain.spacing / box.scale(), Quantity::length, setup.deck.units);
    entry["cells"] = uncovered_cells(boxes, index);
    entry["reaches"] = setup.domain.show(extent);
  }
}

void describe_refinement(const deck::Node& deck, driver::Methods& methods) {
  if (!deck["refine"] || deck["refine"].children.empty()) return;
  methods.say(fmt::format(
      "The grid was refined in nested boxes, by factors of two in space and time, which traded "
      "populations conservatively {}.",
      methods.cite("M. Rohde et al., Int. J. Numer. Meth. Fluids 51, 439 (2006)")));
}

}  // namespace

Feature refinement_feature() {
  return {.only_for = SolverType::lattice,
          .keys = {.top = {refine_key()}},
          .check_keys = check_refinement_keys,
          .read = read_refinement,
          .check = check_refinement,
          .report_sizes = report_levels,
          .describe_methods = describe_refinement};
}

}  // namespace roil::fluidsim
