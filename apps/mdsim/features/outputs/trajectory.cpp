#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "roil/io/output/trajectory/writer.hpp"
#include "roil/mdsim/setup/outputs.hpp"
#include "roil/model/molecules/analysis/centrosymmetry.hpp"
#include "roil/model/molecules/molecules.hpp"
#include "roil/model/molecules/selection/subset.hpp"

namespace roil::mdsim {
namespace {

using deck::Value;
using Format = TrajectoryFormat;

TrajectoryUnit unit_of(Quantity quantity, const UnitSystem& units) {
  return {std::string(units.unit(quantity)), units.scale(quantity)};
}

/// H5MD writes a unit as a product of a number and of SI units with signed powers.
std::string h5md_unit(double factor, const std::string& si_units) {
  const std::string number = fmt::format("{:.10g}", factor);
  return number == "1" ? si_units : number + " " + si_units;
}

/// The number of nearest neighbours in the deck's lattice, or else in a close-packed one.
int usual_neighbors(const deck::Deck& deck) {
  const Value* lattice = deck["system"].find("lattice");
  if (!lattice) return 12;
  return (*lattice)["type"].pick<int>(
      {{"sc", 6}, {"bcc", 8}, {"fcc", 12}, {"hcp", 12}, {"diamond", 4}});
}

/// What the deck's `output.trajectory` asks for.
struct Request {
  Request(const Value& keys, const Setup& source)
      : setup(source),
        atoms(read_selection(keys["select"], setup.system.topology)),
        selected(subset(setup.system.topology, atoms)),
        settings{.length = unit_of(Quantity::length, setup.deck.units),
                 .time = unit_of(Quantity::time, setup.deck.units),
                 .periodic = setup.system.has_own_box,
                 .velocities = keys["velocities"].flag,
                 .periodic_axes = setup.system.periodic},
        wraps(keys["wrap"].flag) {
    read_formats(keys);
    if (const Value* center = keys.find("center")) {
      if (!wraps) center->fail("moves the atoms, so it does not go with 'wrap: false'");
      centered = read_selection(*center, setup.system.topology);
    }
    if (const Value* list = keys.find("per_atom")) {
      if (!has_full_format()) list->fail("DCD and XTC hold only positions; add 'hdf5' or 'xyz'");
      for (const Value& name : list->children) add_column(name);
    }
    const Value* count = keys.find("centrosymmetry_neighbors");
    neighbors = count ? static_cast<int>(count->integer) : usual_neighbors(setup.deck);
    if (neighbors % 2 != 0) count->fail("must be even");
  }

  static bool holds_positions_only(Format format) {
    return format == Format::dcd || format == Format::xtc;
  }

  bool has_full_format() const {
    return !std::all_of(formats.begin(), formats.end(), holds_positions_only);
  }

  /// Whether readers will want a PDB file beside the frames.
  bool needs_names() const {
    return setup.system.has_force_field() || std::ranges::any_of(formats, holds_positions_only);
  }

  void read_formats(const Value& keys) {
    for (const Value& name : keys["format"].children) {
      const auto format = name.pick<Format>({{"hdf5", Format::hdf5},
                                             {"vtk-xml", Format::vtk_xml},
                                             {"dcd", Format::dcd},
                                             {"xtc", Format::xtc},
                                             {"xyz", Format::xyz}});
      if (!is_available(format)) {
        name.fail("this build has no VTK library; configure Roil with -DROIL_VTK=ON");
      }
      if (std::count(formats.begin(), formats.end(), format) > 0) name.fail("is given twice");
      if (format == Format::dcd && keys.find("per_decade")) {
        name.fail("DCD frames are evenly spaced, so it does not go with 'per_decade'");
      }
      formats.push_back(format);
    }
    if (settings.velocities && !has_full_format()) {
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
    } else if (setup.system.has_charges()) {
      name.fail("is computed only for systems without charges");
    } else if (name.text == "energy") {
      column.unit = h5md_unit(1 / units.scale(Quantity::energy), "kJ mol-1");
    } else {
      column.components = 6;
      const double pascals = UnitSystem("molecular").scale(Quantity::pressure) * 1e5;
      column.unit = h5md_unit(
          pascals / (units.scale(Quantity::pressure) * units.scale(Quantity::volume)), "Pa nm+3");
    }
    needs_shares = needs_shares || name.text != "centrosymmetry";
    if (units.is_reduced()) column.unit.clear();
    settings.columns.push_back(column);
  }

  TrajectorySettings settings_for(Format format) const {
    TrajectorySettings own = settings;
    own.format = format;
    if (holds_positions_only(format)) {
      own.velocities = false;
      own.columns.clear();
    }
    for (AtomColumn& column : own.columns) {
      // ASE takes columns of these two names for the whole system's values.
      const bool is_reserved = column.name == "energy" || column.name == "stress";
      if (format == Format::xyz && is_reserved) column.name.insert(0, "atom_");
    }
    return own;
  }

  const Setup& setup;
  std::vector<int> atoms, centered;
  Topology selected;
  std::vector<Format> formats;
  TrajectorySettings settings;
  bool wraps, needs_shares = false;
  int neighbors;
};

class Trajectory : public driver::Output {
 public:
  Trajectory(const Request& request, md::Engine& engine)
      : request_(request),
        system_(request.setup.system),
        engine_(engine),
        molecules_(system_.topology, system_.periodic) {}

  void open(const std::filesystem::path& folder, std::int64_t kept) override {
    folder_ = folder;
    for (const Format format : request_.formats) {
      writers_.push_back(
          open_trajectory(folder, request_.selected, request_.settings_for(format), kept));
    }
  }

  std::function<void()> capture(std::int64_t step, double time) override {
    const auto shares = std::make_shared<md::AtomShares>();
    if (request_.needs_shares) *shares = engine_.atom_shares();
    return [this, step, time, shares, snapshot = engine_.capture(request_.settings.velocities)] {
      write(step, time, snapshot(), *shares);
    };
  }

  void sync() override {
    for (const auto& writer : writers_) writer->sync();
  }

  void finish() override {
    for (const auto& writer : writers_) writer->finish();
  }

 private:
  void write(std::int64_t step, double time, Frame frame, const md::AtomShares& shares) {
    AtomValues values;
    for (const AtomColumn& column : request_.settings.columns) {
      values.push_back(values_of(column.name, frame, shares));
    }
    if (!system_.has_own_box) frame.box.reset();
    if (!request_.centered.empty()) {
      molecules_.centre_on(request_.centered, frame);
    } else if (request_.wraps) {
      molecules_.wrap(frame);
    }
    if (request_.atoms.size() < frame.positions.size()) frame = subset(frame, request_.atoms);
    if (writers_[0]->frames() == 0 && request_.needs_names()) {
      write_coordinates(folder_ / written_atoms_stem, FileFormat::pdb, request_.selected, frame,
                        system_.options);
    }
    for (std::size_t i = 0; i < writers_.size(); ++i) {
      if (Request::holds_positions_only(request_.formats[i])) {
        writers_[i]->append(step, time, frame);
      } else {
        writers_[i]->append(step, time, frame, values);
      }
    }
  }

  std::vector<double> values_of(const std::string& name, const Frame& frame,
                                const md::AtomShares& shares) const {
    const UnitSystem& units = request_.setup.deck.units;
    std::vector<double> values;
    double scale = units.scale(Quantity::energy);
    if (name == "centrosymmetry") {
      values =
          analysis::centrosymmetry(frame, system_.periodic, request_.atoms, request_.neighbors);
      scale = units.scale(Quantity::length) * units.scale(Quantity::length);
    } else if (name == "energy") {
      for (const int atom : request_.atoms) values.push_back(shares.energy[atom]);
    } else {
      scale = -units.scale(Quantity::pressure) * units.scale(Quantity::volume);
      for (const int atom : request_.atoms) {
        const auto [xx, yy, zz, xy, xz, yz] = shares.pressure_volume[atom];
        values.insert(values.end(), {xx, yy, zz, xy, yz, xz});
      }
    }
    for (double& value : values) value *= scale;
    return values;
  }

  const Request& request_;
  const System& system_;
  md::Engine& engine_;
  Molecules molecules_;
  std::filesystem::path folder_;
  std::vector<std::unique_ptr<TrajectoryWriter>> writers_;
};

}  // namespace

OutputRequest request_trajectory(const Value& keys, const Setup& setup) {
  const auto request = std::make_shared<const Request>(keys, setup);
  driver::OutputPlan plan{"trajectory", &keys["every"], 0};
  for (const Format format : request->formats) {
    plan.record_bytes += trajectory_frame_bytes(request->selected, request->settings_for(format));
    plan.needs_even_spacing = plan.needs_even_spacing || format == Format::dcd;
    for (std::string& file : trajectory_files(format)) plan.files.push_back(std::move(file));
  }
  if (request->needs_names()) {
    plan.files.push_back(
        fmt::format("{}{}", written_atoms_stem, coordinate_ending(FileFormat::pdb)));
  }
  if (const Value* count = keys.find("per_decade")) {
    plan.per_decade = static_cast<int>(count->integer);
  }
  return {plan, [request](const Running& run) {
            return std::make_unique<Trajectory>(*request, *run.engine);
          }};
}

}  // namespace roil::mdsim
