// `output.samples`: the flow at given points or along a line, as CSV tables.

#include <cmath>
#include <cstdint>
#include <memory>
#include <utility>

#include <fmt/core.h>

#include "roil/driver/deck/common_keys.hpp"
#include "roil/driver/time/clock.hpp"
#include "roil/fluidsim/features/features.hpp"
#include "roil/fluidsim/output/level_probes.hpp"
#include "roil/fluidsim/output/table_output.hpp"
#include "roil/fluidsim/output/variables.hpp"

namespace roil::fluidsim {
namespace {

/// In all tables together. A point next to a wall stores a weight for each of about 100 cells.
constexpr std::int64_t max_sample_points = 2'000'000;

deck::Key samples_key() {
  const deck::Key line = deck::record(
      "line", "evenly spaced points",
      {point_key("from", "the first point"), point_key("to", "the last point"),
       deck::integer("count", "the number of points").at_least(2).at_most(1e6).by_default("101")});
  return deck::table_of(
             deck::record("samples", "the flow at points",
                          {driver::every_key(),
                           deck::list_of(point_key("points", "the places")).or_else("line"),
                           line.optional(), write_key()}))
      .optional();
}

/// One table's points, variables and headings.
struct SampleRequest {
  SampleRequest(const deck::Value& keys, Setup& source)
      : setup(source),
        name("samples/" + keys.name),
        variables(choose_variables(source, keys)),
        probes(setup.flow) {
    if (const deck::Value* line = keys.find("line")) {
      add_line(*line);
    } else {
      add_points(keys["points"], source.warnings);
    }
    for (const Variable& variable : variables) {
      for (int c = 0; c < variable.components; ++c) {
        headings.push_back(variable.name);
        if (variable.components > 1) headings.back().append("_").append(axis_names[c]);
      }
    }
  }

  /// Returns false for a point inside a body.
  bool add_point(Vec3d point) {
    if (!setup.spectral) return probes.add_point(point);
    spectral_points.push_back(point);
    return true;
  }

  void add_line(const deck::Value& keys) {
    const Domain& domain = setup.domain;
    const Vec3d from = domain.read_point(keys["from"]), to = domain.read_point(keys["to"]);
    const Vec3d start = domain.read_vector(keys["from"]), end = domain.read_vector(keys["to"]);
    const std::int64_t count = keys["count"].integer;
    for (std::int64_t k = 0; k < count; ++k) {
      const double fraction = static_cast<double>(k) / static_cast<double>(count - 1);
      add_point(from + (to - from) * fraction);
      positions.push_back({std::lerp(start.x, end.x, fraction), std::lerp(start.y, end.y, fraction),
                           std::lerp(start.z, end.z, fraction)});
    }
  }

  void add_points(const deck::Value& list, std::vector<std::string>& warnings) {
    const std::vector<Vec3d> points = setup.domain.read_points(list);
    bool has_warned = false;
    for (std::size_t k = 0; k < points.size(); ++k) {
      positions.push_back(setup.domain.read_vector(list.children[k]));
      if (add_point(points[k]) || std::exchange(has_warned, true)) continue;
      warnings.push_back(list.children[k].located("is inside a body, where nothing flows"));
    }
  }

  const Setup& setup;
  std::string name;
  std::vector<Variable> variables;
  LevelProbes probes;
  /// The spectral solver evaluates its modes at the points themselves, and so needs no probes.
  std::vector<Vec3d> spectral_points;
  std::vector<Vec3d> positions;  ///< In the deck's units.
  std::vector<std::string> headings = {"time", "x", "y", "z"};
};

class SamplesOutput : public TableOutput {
 public:
  SamplesOutput(const SampleRequest& request, flow::Readout& engine)
      : TableOutput(request.name, request.headings), request_(request), engine_(engine) {}

  std::function<void()> capture(std::int64_t step, double time) override {
    const auto read = [&](int box, const auto& positions) {
      Values values =
          read_variables<double>(request_.setup, engine_, request_.variables, positions, box);
      driver::require_finite(values, request_.variables, step);
      return values;
    };
    std::vector<Values> values = request_.setup.spectral
                                     ? std::vector<Values>{read(0, request_.spectral_points)}
                                     : request_.probes.read(read);
    return [this, time, values = std::move(values)] { write(time, values); };
  }

 private:
  /// By variable.
  using Values = std::vector<std::vector<double>>;

  /// `values` are by box.
  void write(double time, const std::vector<Values>& values) {
    std::string lines;
    for (std::size_t point = 0; point < request_.positions.size(); ++point) {
      const Vec3d position = request_.positions[point];
      std::vector<double> row = {driver::round_for_output(time), position.x, position.y,
                                 position.z};
      for (std::size_t v = 0; v < request_.variables.size(); ++v) {
        const int components = request_.variables[v].components;
        for (int c = 0; c < components; ++c) {
          const auto value = [&](int box, std::size_t item) {
            return values[box][v][item * components + c];
          };
          row.push_back(request_.setup.spectral ? value(0, point)
                                                : request_.probes.interpolate(point, value));
        }
      }
      lines += CsvTable::line({}, row);
    }
    append(lines);
  }

  const SampleRequest& request_;
  flow::Readout& engine_;
};

OutputRequest request_samples(const deck::Value& keys, Setup& setup) {
  constexpr std::int64_t bytes_per_number = 16;
  const auto request = std::make_shared<const SampleRequest>(keys, setup);
  return {
      plan_output(request->name, keys,
                  bytes_per_number * std::ssize(request->positions) * std::ssize(request->headings),
                  {request->name + ".csv"}),
      [request](flow::Readout& engine) {
        return std::make_unique<SamplesOutput>(*request, engine);
      }};
}

void limit_sample_points(const deck::Deck& deck) {
  const deck::Value* samples = deck["output"].find("samples");
  if (!samples) return;
  std::int64_t total = 0;
  for (const deck::Value& keys : samples->children) {
    const deck::Value* line = keys.find("line");
    total += line ? (*line)["count"].integer : std::ssize(keys["points"].children);
    if (total <= max_sample_points) continue;
    keys.fail(fmt::format(
        "makes {} points in all, and the limit is {} million; lower the counts, or write a view",
        total, max_sample_points / 1'000'000));
  }
}

void add_sample_outputs(Setup& setup, OutputRequests& requests) {
  const deck::Value* samples = setup.deck["output"].find("samples");
  if (!samples) return;
  for (const deck::Value& keys : samples->children) {
    require_plain_name(keys, keys.name);
    requests.push_back(request_samples(keys, setup));
  }
}

}  // namespace

Feature samples_feature() {
  return {.keys = {.output = {samples_key()}},
          .check_keys = limit_sample_points,
          .add_outputs = add_sample_outputs};
}

}  // namespace roil::fluidsim
