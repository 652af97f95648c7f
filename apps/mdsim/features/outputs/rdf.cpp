// `output.rdf`: radial distribution functions g(r) and coordination numbers, averaged over a stage.

#include "roil/model/molecules/analysis/rdf.hpp"

#include <fmt/core.h>

#include "roil/md/analysis/pair_counter.hpp"
#include "roil/mdsim/features/features.hpp"
#include "roil/mdsim/features/outputs/analysis.hpp"
#include "roil/mdsim/setup/values.hpp"

namespace roil::mdsim {
namespace {

using namespace deck;

Key rdf_key() {
  return analysis_key(
      "rdf", "radial distribution functions",
      {length_key("max_distance", "where they end")
           .about("At most the box's least height. An atom's own images don't count."),
       integer("bins", "their number of points").positive().at_most(1e5).by_default("100"),
       table_of(list_of(text("pairs", "two selections")
                            .about("They are the centres and the atoms around them. Bonded "
                                   "atoms count too."))
                    .of_length(2))
           .by_default("{all: [all, all]}")});
}

class RdfAnalysis : public Analysis {
 public:
  RdfAnalysis(const Value& keys, const Setup& setup)
      : units_(setup.deck.units), pairs_(keys["pairs"]) {
    const PreparedSystem& system = setup.system;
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
    std::vector<Column> all = {analysis_column("distance", Quantity::length, units_)};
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

void add_rdf(const Setup& setup, std::vector<OutputRequest>& outputs) {
  add_analysis<RdfAnalysis>("rdf", 0, setup, outputs);
}

}  // namespace

Feature rdf_feature() {
  return {.keys = {.output = {rdf_key()}},
          .add_outputs = add_rdf,
          .plots = {{"rdf", "distance", "g_", "stage"}}};
}

}  // namespace roil::mdsim
