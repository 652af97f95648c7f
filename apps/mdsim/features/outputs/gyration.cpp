// `output.gyration`: the radius of gyration and the end-to-end distance, each as a root mean square
// over the molecules, for each frame and for the stage so far.

#include <cmath>

#include "roil/mdsim/features/features.hpp"
#include "roil/mdsim/features/outputs/analysis.hpp"
#include "roil/mdsim/setup/values.hpp"

namespace roil::mdsim {
namespace {

using namespace deck;

Key gyration_key() {
  return analysis_key("gyration", "the size of molecules", {selection_key("the atoms that count")});
}

class GyrationAnalysis : public Analysis {
 public:
  GyrationAnalysis(const Value& keys, const Setup& setup)
      : units_(setup.deck.units),
        molecules_(read_selected_molecules(keys["select"], setup.system.topology)) {}

  std::vector<Column> columns() const override {
    std::vector<Column> all;
    for (const char* name :
         {"radius_of_gyration", "end_to_end", "mean_radius_of_gyration", "mean_end_to_end"}) {
      all.push_back(analysis_column(name, Quantity::length, units_));
    }
    return all;
  }

  Row add(double /*time*/, const Frame& frame) override {
    const auto [gyration, end_to_end] = molecules_.size(frame);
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
  analysis::SelectedMolecules molecules_;
  /// The sums of the squared radius and of the squared distance, and the number of frames.
  Archive::Reals sums_{0, 0, 0};
};

void add_gyration(const Setup& setup, std::vector<OutputRequest>& outputs) {
  add_analysis<GyrationAnalysis>("gyration", 100, setup, outputs);
}

}  // namespace

Feature gyration_feature() {
  return {.keys = {.output = {gyration_key()}},
          .add_outputs = add_gyration,
          .plots = {{"gyration", "time", "radius_of_gyration", "stage"}}};
}

}  // namespace roil::mdsim
