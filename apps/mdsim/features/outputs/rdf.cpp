#include "roil/model/molecules/analysis/rdf.hpp"

#include <cmath>
#include <optional>

#include <fmt/core.h>

#include "roil/driver/time/clock.hpp"
#include "roil/md/analysis/pair_counter.hpp"
#include "roil/mdsim/features/outputs/analysis.hpp"
#include "roil/model/molecules/analysis/msd.hpp"
#include "roil/model/molecules/analysis/selected_molecules.hpp"

namespace roil::mdsim {
namespace {

using deck::Value;

Column column(const std::string& name, Quantity quantity, const UnitSystem& units) {
  return {name, std::string(units.unit(quantity))};
}

analysis::SelectedMolecules read_parts(const Value& selection, const Topology& topology) {
  if (topology.connections.empty()) selection.fail("the system has no molecules");
  analysis::SelectedMolecules parts(topology, read_selection(selection, topology));
  if (parts.empty()) selection.fail("selects only virtual sites, which have no mass");
  return parts;
}

class Rdf : public Analysis {
 public:
  Rdf(const Value& keys, const Setup& setup) : units_(setup.deck.units), pairs_(keys["pairs"]) {
    const System& system = setup.system;
    if (system.periodic != all_periodic) keys.fail("needs all axes to be periodic");
    const Value& range = keys["max_distance"];
    if (range.number > system.frame.box->least_height()) {
      range.fail(fmt::format("must be at most the box's least height of {}",
                             units_.show(system.frame.box->least_height(), Quantity::length)));
    }
    if (pairs_.children.empty()) pairs_.fail("is empty");
    for (const Value& pair : pairs_.children) {
      functions_.emplace_back(read_selection(pair.item(0), system.topology),
                              read_selection(pair.item(1), system.topology), range.number,
                              static_cast<int>(keys["bins"].integer));
    }
  }

  void attach(Device& device) override { count_pairs_ = analysis::make_pair_counter(device); }

  std::vector<Column> columns() const override {
    std::vector<Column> all = {column("distance", Quantity::length, units_)};
    for (const Value& pair : pairs_.children) {
      all.insert(all.end(), {{"g_" + pair.name}, {"coordination_" + pair.name}});
    }
    return all;
  }

  Row add(double /*time*/, const Frame& frame) override {
    for (auto& function : functions_) function.add(frame, count_pairs_);
    return {};
  }

  std::vector<Row> summary() const override {
    std::vector<Row> rows;
    for (const auto& function : functions_) {
      const auto bins = function.result();
      for (std::size_t i = 0; i < bins.size(); ++i) {
        if (rows.size() == i) rows.push_back({bins[i].distance * units_.scale(Quantity::length)});
        rows[i].insert(rows[i].end(), {bins[i].g, bins[i].coordination});
      }
    }
    return rows;
  }

  void clear() override {
    for (auto& function : functions_) function.clear();
  }

  void save(Archive& archive, const std::string& group) const override {
    for (std::size_t i = 0; i < functions_.size(); ++i) {
      functions_[i].save(archive, fmt::format("{}/{}", group, i));
    }
  }

  void restore(const Archive& archive, const std::string& group) override {
    for (std::size_t i = 0; i < functions_.size(); ++i) {
      functions_[i].restore(archive, fmt::format("{}/{}", group, i));
    }
  }

 private:
  UnitSystem units_;
  const Value& pairs_;
  std::vector<analysis::RadialDistribution> functions_;
  analysis::PairCounter count_pairs_;
};

class Msd : public Analysis {
 public:
  Msd(const Value& keys, const Setup& setup)
      : units_(setup.deck.units),
        system_(setup.system),
        atoms_(read_selection(keys["select"], system_.topology)) {
    if (keys["of"].text == "molecules") parts_ = read_parts(keys["select"], system_.topology);
  }

  std::vector<Column> columns() const override {
    const std::string area =
        units_.is_reduced() ? "" : fmt::format("{}^2", units_.unit(Quantity::length));
    return {column("lag", Quantity::time, units_),
            {"msd", area},
            {"msd_x", area},
            {"msd_y", area},
            {"msd_z", area},
            {"windows"}};
  }

  Row add(double time, const Frame& frame) override {
    std::vector<Vec3d> points;
    if (parts_) {
      points = parts_->centres_of_mass(frame);
    } else {
      for (const int atom : atoms_) points.push_back(frame.positions[atom]);
    }
    Vec3d centre{};
    for (std::size_t i = 0; i < frame.positions.size(); ++i) {
      centre += system_.topology.atoms[i].mass * frame.positions[i];
    }
    centre = centre / system_.mass();
    // A box that breathes would move far-travelled atoms back and forth, so all frames are mapped
    // to the stage's first box.
    const Box box = frame.box.value_or(Box{});
    if (!first_box_) first_box_ = box;
    for (Vec3d& point : points) point = first_box_->cartesian(box.fractional(point - centre));
    displacement_.add(time, points);
    return {};
  }

  std::vector<Row> summary() const override {
    std::vector<Row> rows;
    for (const auto& [time, mean, windows] : displacement_.result()) {
      const auto [x, y, z] = mean * std::pow(units_.scale(Quantity::length), 2);
      rows.push_back({driver::round_for_output(time * units_.scale(Quantity::time)), x + y + z, x,
                      y, z, windows});
    }
    return rows;
  }

  void clear() override {
    displacement_.clear();
    first_box_.reset();
  }

  void save(Archive& archive, const std::string& group) const override {
    displacement_.save(archive, group);
    if (!first_box_) return;
    const auto [a, b, c] = *first_box_;
    archive.put(group + "/box", Archive::Reals{a.x, b.x, b.y, c.x, c.y, c.z});
  }

  void restore(const Archive& archive, const std::string& group) override {
    displacement_.restore(archive, group);
    if (!archive.contains(group + "/box")) return;
    const auto& box = archive.get<Archive::Reals>(group + "/box", 6);
    first_box_ = {{box[0], 0, 0}, {box[1], box[2], 0}, {box[3], box[4], box[5]}};
  }

 private:
  UnitSystem units_;
  const System& system_;
  std::vector<int> atoms_;
  std::optional<analysis::SelectedMolecules> parts_;
  std::optional<Box> first_box_;
  analysis::MeanSquaredDisplacement displacement_;
};

class Gyration : public Analysis {
 public:
  Gyration(const Value& keys, const Setup& setup)
      : units_(setup.deck.units), parts_(read_parts(keys["select"], setup.system.topology)) {}

  std::vector<Column> columns() const override {
    std::vector<Column> all;
    for (const char* name :
         {"radius_of_gyration", "end_to_end", "mean_radius_of_gyration", "mean_end_to_end"}) {
      all.push_back(column(name, Quantity::length, units_));
    }
    return all;
  }

  Row add(double /*time*/, const Frame& frame) override {
    const auto [gyration, end_to_end] = parts_.size(frame);
    sums_ = {sums_[0] + gyration, sums_[1] + end_to_end, sums_[2] + 1};
    Row row = {gyration, end_to_end, sums_[0] / sums_[2], sums_[1] / sums_[2]};
    for (double& value : row) value = std::sqrt(value) * units_.scale(Quantity::length);
    return row;
  }

  std::vector<Row> summary() const override { return {}; }
  void clear() override { sums_ = {0, 0, 0}; }
  void save(Archive& archive, const std::string& group) const override {
    archive.put(group, sums_);
  }

  void restore(const Archive& archive, const std::string& group) override {
    sums_ = archive.get<Archive::Reals>(group, 3);
  }

 private:
  UnitSystem units_;
  analysis::SelectedMolecules parts_;
  /// Of the two squares, and the number of frames.
  Archive::Reals sums_{0, 0, 0};
};

template <class Kind>
OutputRequest request(const Value& keys, const Setup& setup, std::int64_t record_bytes) {
  // GCC 12 would free the plan twice, if this threw from within the braces below.
  Kind checked(keys, setup);
  return {{.name = keys.name,
           .every = &keys["every"],
           .record_bytes = record_bytes,
           .files = {keys.name + ".csv"}},
          [fresh = std::move(checked), &keys, &setup](const Running& run) {
            return make_analysis_output(keys.name, std::make_unique<Kind>(fresh), setup, run);
          }};
}

}  // namespace

OutputRequest request_rdf(const Value& keys, const Setup& setup) {
  return request<Rdf>(keys, setup, 0);
}
OutputRequest request_msd(const Value& keys, const Setup& setup) {
  return request<Msd>(keys, setup, 0);
}

OutputRequest request_gyration(const Value& keys, const Setup& setup) {
  return request<Gyration>(keys, setup, 100);
}

}  // namespace roil::mdsim
