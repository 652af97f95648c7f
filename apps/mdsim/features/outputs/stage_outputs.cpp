// A stage's `output`: its own intervals for the log and the trajectory. driver::Schedule keeps
// them.

#include "roil/mdsim/features/features.hpp"

namespace roil::mdsim {
namespace {

using namespace deck;

Key stage_output_key() {
  const auto every = [](const std::string& help) {
    return interval("every", help).about("It counts from the stage's start.");
  };
  return record("output", "what this stage writes, where that differs from the deck's `output`",
                {record("log", "log.csv", {every("the time between rows")}).optional(),
                 record("trajectory", "the frames of `output.trajectory`",
                        {every("the time between frames").optional(),
                         flag("write", "with false, the stage adds no frame").optional()})
                     .optional()})
      .optional()
      .adjustable();
}

void check_stage_outputs(const Deck& deck) {
  const Value* shared = deck["output"].find("trajectory");
  for (const Value& stage : deck["stages"].children) {
    const Value* outputs = stage.find("output");
    const Value* own = outputs ? outputs->find("trajectory") : nullptr;
    if (!own) continue;
    if (!shared) own->fail("needs the deck's output.trajectory, which says what to write");
    for (const Value& format : (*shared)["format"].children) {
      if (format.text != "dcd") continue;
      own->fail(
          "a DCD file has one spacing for all frames; take the format 'xtc', which stores "
          "each frame's time");
    }
  }
}

}  // namespace

Feature stage_outputs_feature() {
  return {.keys = {.stage = {stage_output_key()}}, .check_keys = check_stage_outputs};
}

}  // namespace roil::mdsim
