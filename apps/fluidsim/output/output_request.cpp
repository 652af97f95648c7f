#include "roil/fluidsim/output/output_request.hpp"

#include <utility>

namespace roil::fluidsim {

driver::OutputPlan plan_output(const std::string& name, const deck::Value& keys,
                               std::int64_t record_bytes, std::vector<std::string> files) {
  return {.name = name,
          .every = keys.find("every"),
          .record_bytes = record_bytes,
          .checks_itself = true,
          .files = std::move(files)};
}

OutputRequest request_dataset(const std::string& stem, const deck::Value& keys,
                              frames::Contents contents, const PieceReader& read) {
  contents.format = driver::read_format(keys["format"]);
  const auto shared = std::make_shared<const frames::Contents>(std::move(contents));
  return {plan_output(stem, keys, shared->frame_bytes(), frames::dataset_files(stem, *shared)),
          [=](flow::Readout& engine) {
            return driver::make_dataset_output(stem, *shared, [&read, &engine](std::int64_t first) {
              return read(engine, first);
            });
          }};
}

}  // namespace roil::fluidsim
