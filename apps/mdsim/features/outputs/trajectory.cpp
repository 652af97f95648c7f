// `output.trajectory`: frames in one or more formats, with optional values for each atom.

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "roil/io/output/trajectory/writer.hpp"
#include "roil/mdsim/features/features.hpp"
#include "roil/mdsim/setup/outputs.hpp"
#include "roil/mdsim/setup/values.hpp"
#include "roil/model/molecules/analysis/centrosymmetry.hpp"
#include "roil/model/molecules/analysis/common_neighbors.hpp"
#include "roil/model/molecules/molecules.hpp"
#include "roil/model/molecules/selection/subset.hpp"

namespace roil::mdsim {
namespace {

using namespace deck;
using Format = TrajectoryFormat;

/// The stem of the PDB file that names the written atoms.
constexpr const char* atom_names_stem = "trajectory";

Key trajectory_key() {
  return record(
      "trajectory", "frames to view and analyse",
      {interval("every", "the time between frames").adjustable(),
       integer("per_decade", "space the frames of each stage logarithmically")
           .about("They come after `every`, then so many times in each decade, and at the stage's "
                  "end. Not for DCD.")
           .positive()
           .at_most(1000)
           .optional(),
       selection_key("the atoms to write").about("They keep their input order."),
       flag("velocities", "write velocities too").by_default("false"),
       flag("wrap", "move whole molecules into the box; false keeps their paths")
           .about("Chains that touch, such as the strands of a duplex, move together. Diffusion "
                  "needs `false`.")
           .by_default("true"),
       text("center", "the atoms to keep in the middle of the box")
           .about("The other molecules are wrapped around them.")
           .optional(),
       list_of(choice("format", {"hdf5", "vtk-xml", "dcd", "xtc", "xyz", "trr", "netcdf"},
                      "the files to write")
                   .about("`vtk-xml` is for ParaView 5.11 and older, and `netcdf` is Amber's."))
           .or_single()
           .by_default("hdf5"),
       list_of(
           choice("per_atom", {"energy", "stress", "centrosymmetry", "cna"}, "further values")
               .about("Energy and stress need a system without charges. `cna` is the structure by "
                      "common-neighbour analysis: 0 other, 1 fcc, 2 hcp, 3 bcc, 4 icosahedral."))
           .or_single()
           .or_empty()
           .optional(),
       integer("centrosymmetry_neighbors", "the nearest atoms that it counts")
           .about("By default those of the deck's lattice, or else 12.")
           .at_least(2)
           .at_most(32)
           .optional()
           .only_with("per_atom")});
}

TrajectoryUnit trajectory_unit(Quantity quantity, const UnitSystem& units) {
  return {std::string(units.unit(quantity)), units.scale(quantity)};
}

/// H5MD writes a unit as a product of a number and of SI units with signed powers.
std::string h5md_unit(double factor, const std::string& si_units) {
  const std::string number = fmt::format("{:.10g}", factor);
  return number == "1" ? si_units : number + " " + si_units;
}

/// The number of nearest neighbours in the deck's lattice, or else in a close-packed one.
int nearest_neighbor_count(const deck::Deck& deck) {
  const Value* lattice = deck["system"].find("lattice");
  const Value* name = lattice ? lattice->find("type") : nullptr;
  if (const Value* build = deck["system"].find("build")) {
    const Value& first_step = (*build)["steps"].item(0);
    if (!first_step.find("basis")) name = first_step.find("lattice");
  }
  if (!name) return 12;
  return name->pick<int>({{"sc", 6},
                          {"bcc", 8},
                          {"fcc", 12},
                          {"hcp", 12},
                          {"diamond", 4},
                          {"sq", 4},
                          {"sq2", 4},
                          {"hex", 6}});
}

/// What the deck's `output.trajectory` asks for.
struct TrajectoryRequest {
  TrajectoryRequest(const Value& keys, const Setup& source)
      : setup(source),
        atoms(read_selection(keys["select"], setup.system.topology)),
        selected(subset(setup.system.topology, atoms)),
        settings{.length = trajectory_unit(Quantity::length, setup.deck.units),
                 .time = trajectory_unit(Quantity::time, setup.deck.units),
                 .periodic = setup.system.has_physical_box,
                 .velocities = keys["velocities"].flag,
                 .periodic_axes = setup.system.periodic},
        wraps(keys["wrap"].flag) {
    read_formats(keys);
    if (const Value* center = keys.find("center")) {
      if (!wraps) center->fail("moves the atoms, so it does not go with 'wrap: false'");
      centered = read_selection(*center, setup.system.topology);
    }
    if (const Value* list = keys.find("per_atom")) {
      if (std::ranges::all_of(formats, holds_vectors_only))
        list->fail("DCD, XTC, TRR and NetCDF hold no further values; add 'hdf5' or 'xyz'");
      for (const Value& name : list->children) add_column(name);
    }
    const Value* count = keys.find("centrosymmetry_neighbors");
    neighbors = count ? static_cast<int>(count->integer) : nearest_neighbor_count(setup.deck);
    if (neighbors % 2 != 0) count->fail("must be even");
  }

  static bool holds_positions_only(Format format) {
    return format == Format::dcd || format == Format::xtc;
  }

  /// Such a format has no names, and no further values for each atom.
  static bool holds_vectors_only(Format format) {
    return holds_positions_only(format) || format == Format::trr || format == Format::netcdf;
  }

  /// Readers of such formats take the atoms' names from a PDB file, as do most viewers of proteins.
  bool needs_pdb_file() const {
    return setup.system.has_force_field() || std::ranges::any_of(formats, holds_vectors_only);
  }

  void read_formats(const Value& keys) {
    for (const Value& name : keys["format"].children) {
      const auto format = name.pick<Format>({{"hdf5", Format::hdf5},
                                             {"vtk-xml", Format::vtk_xml},
                                             {"dcd", Format::dcd},
                                             {"xtc", Format::xtc},
                                             {"xyz", Format::xyz},
                                             {"trr", Format::trr},
                                             {"netcdf", Format::netcdf}});
      if (!is_available(format)) {
        name.fail("this build has no VTK library; configure Roil with -DROIL_VTK=ON");
      }
      if (std::count(formats.begin(), formats.end(), format) > 0) name.fail("is given twice");
      if (format == Format::dcd && keys.find("per_decade")) {
        name.fail("DCD frames are evenly spaced, so it does not go with 'per_decade'");
      }
      formats.push_back(format);
    }
    if (settings.velocities && std::ranges::all_of(formats, holds_positions_only)) {
      keys["velocities"].fail("DCD and XTC hold only positions; add 'hdf5' or 'xyz'");
    }
  }

  void add_column(const Value& name) {
    const UnitSystem& units = setup.deck.units;
    for (const AtomColumn& column : settings.columns) {
      if (column.name == name.text) name.fail("is given twice");
    }
    if (!setup.system.frame.box) name.fail("needs a box or a cutoff, and this system is in vacuum");
    AtomColumn column{name.text};
    if (name.text == "centrosymmetry") {
      column.unit = h5md_unit(std::pow(units.scale(Quantity::length), -2), "nm+2");
    } else if (name.text == "cna") {
      column.unit.clear();
    } else if (setup.system.has_charges()) {
      name.fail("is computed only for systems without charges");
    } else if (setup.system.forces.alchemy) {
      name.fail("is computed only for systems without 'alchemy'");
    } else if (name.text == "energy") {
      column.unit = h5md_unit(1 / units.scale(Quantity::energy), "kJ mol-1");
    } else {
      column.components = 6;
      const double pascals = UnitSystem("molecular").scale(Quantity::pressure) * 1e5;
      column.unit = h5md_unit(
          pascals / (units.scale(Quantity::pressure) * units.scale(Quantity::volume)), "Pa nm+3");
    }
    needs_per_atom_values = needs_per_atom_values || name.text == "energy" || name.text == "stress";
    if (units.is_reduced()) column.unit.clear();
    settings.columns.push_back(column);
  }

  TrajectorySettings settings_for(Format format) const {
    TrajectorySettings adapted = settings;
    adapted.format = format;
    if (holds_positions_only(format)) adapted.velocities = false;
    if (holds_vectors_only(format)) adapted.columns.clear();
    for (AtomColumn& column : adapted.columns) {
      // ASE takes columns of these two names for the whole system's values.
      const bool is_reserved = column.name == "energy" || column.name == "stress";
      if (format == Format::xyz && is_reserved) column.name.insert(0, "atom_");
    }
    return adapted;
  }

  const Setup& setup;
  std::vector<int> atoms, centered;
  Topology selected;
  std::vector<Format> formats;
  TrajectorySettings settings;
  bool wraps, needs_per_atom_values = false;
  int neighbors;
};

class TrajectoryOutput : public driver::Output {
 public:
  TrajectoryOutput(const TrajectoryRequest& request, const Running& run)
      : request_(request),
        system_(request.setup.system),
        run_(run),
        molecules_(system_.topology, system_.periodic) {}

  void open(const std::filesystem::path& folder, std::int64_t kept) override {
    folder_ = folder;
    for (const Format format : request_.formats) {
      writers_.push_back(
          open_trajectory(folder, request_.selected, request_.settings_for(format), kept));
    }
  }

  std::function<void()> capture(std::int64_t step, double time) override {
    const auto per_atom = std::make_shared<md::PerAtomValues>();
    if (request_.needs_per_atom_values) *per_atom = run_.context->per_atom_values();
    return [this, step, time, per_atom,
            snapshot = run_.context->capture(request_.settings.velocities)] {
      write(step, time, snapshot(), *per_atom);
    };
  }

  void sync() override {
    for (const auto& writer : writers_) writer->sync();
  }

  void finish() override {
    for (const auto& writer : writers_) writer->finish();
  }

 private:
  void write(std::int64_t step, double time, Frame frame, const md::PerAtomValues& per_atom) {
    AtomValues values;
    for (const AtomColumn& column : request_.settings.columns) {
      values.push_back(column_values(column.name, frame, per_atom));
    }
    if (!system_.has_physical_box) frame.box.reset();
    if (!request_.centered.empty()) {
      molecules_.centre_on(request_.centered, frame);
    } else if (request_.wraps) {
      molecules_.wrap(frame);
    }
    if (request_.atoms.size() < frame.positions.size()) frame = subset(frame, request_.atoms);
    if (writers_[0]->frames() == 0 && request_.needs_pdb_file()) {
      write_coordinates(folder_ / atom_names_stem, FileFormat::pdb, request_.selected, frame,
                        request_.setup.files.options);
    }
    for (std::size_t i = 0; i < writers_.size(); ++i) {
      if (TrajectoryRequest::holds_vectors_only(request_.formats[i])) {
        writers_[i]->append(step, time, frame);
      } else {
        writers_[i]->append(step, time, frame, values);
      }
    }
  }

  std::vector<double> column_values(const std::string& name, const Frame& frame,
                                    const md::PerAtomValues& per_atom) const {
    const UnitSystem& units = request_.setup.deck.units;
    std::vector<double> values;
    double scale = units.scale(Quantity::energy);
    if (name == "centrosymmetry") {
      values =
          analysis::centrosymmetry(frame, system_.periodic, request_.atoms, request_.neighbors);
      scale = units.scale(Quantity::length) * units.scale(Quantity::length);
    } else if (name == "cna") {
      for (const analysis::Structure structure :
           analysis::common_neighbor_analysis(frame, system_.periodic, request_.atoms))
        values.push_back(static_cast<int>(structure));
      scale = 1;
    } else if (name == "energy") {
      for (const int atom : request_.atoms) values.push_back(per_atom.energy[atom]);
    } else {
      // A stress is the negative of a pressure, and ParaView orders it xx, yy, zz, xy, yz, xz.
      scale = -units.scale(Quantity::pressure) * units.scale(Quantity::volume);
      for (const int atom : request_.atoms) {
        const auto [xx, yy, zz, xy, xz, yz] = per_atom.pressure_volume[atom];
        values.insert(values.end(), {xx, yy, zz, xy, yz, xz});
      }
    }
    for (double& value : values) value *= scale;
    return values;
  }

  const TrajectoryRequest& request_;
  const PreparedSystem& system_;
  const Running& run_;
  Molecules molecules_;
  std::filesystem::path folder_;
  std::vector<std::unique_ptr<TrajectoryWriter>> writers_;
};

void add_trajectory(const Setup& setup, std::vector<OutputRequest>& outputs) {
  if (!setup.deck["output"].find("trajectory")) return;
  const Value& keys = setup.deck["output"]["trajectory"];
  const auto request = std::make_shared<const TrajectoryRequest>(keys, setup);
  driver::OutputPlan plan{"trajectory", &keys["every"], 0};
  for (const Format format : request->formats) {
    plan.record_bytes += trajectory_frame_bytes(request->selected, request->settings_for(format));
    plan.needs_even_spacing = plan.needs_even_spacing || format == Format::dcd;
    for (std::string& file : trajectory_files(format)) plan.files.push_back(std::move(file));
  }
  if (request->needs_pdb_file()) {
    plan.files.push_back(fmt::format("{}{}", atom_names_stem, coordinate_ending(FileFormat::pdb)));
  }
  if (const Value* count = keys.find("per_decade")) {
    plan.per_decade = static_cast<int>(count->integer);
  }
  outputs.push_back({plan, [request](const Running& run) {
                       return std::make_unique<TrajectoryOutput>(*request, run);
                     }});
}

}  // namespace

Feature trajectory_feature() {
  return {.keys = {.output = {trajectory_key().optional()}}, .add_outputs = add_trajectory};
}

}  // namespace roil::mdsim
