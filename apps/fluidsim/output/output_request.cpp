#include "roil/fluidsim/output/output_request.hpp"

namespace roil::fluidsim {

OutputRequest request_dataset(const std::string& stem, const deck::Value& keys,
                              frames::Contents contents, const PieceReader& read) {
  contents.format = driver::read_format(keys["format"]);
  const auto kept = std::make_shared<const frames::Contents>(std::move(contents));
  return {plan_output(stem, keys, kept->frame_bytes(), frames::dataset_files(stem, *kept)),
          [=](flow::Readout& engine) {
            return driver::make_dataset_output(
                stem, *kept, [&read, &engine](std::int64_t first) { return read(engine, first); });
          }};
}

}  // namespace roil::fluidsim
