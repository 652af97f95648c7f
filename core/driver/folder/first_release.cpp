#include "roil/driver/folder/first_release.hpp"

#include "roil/driver/archive_scalars.hpp"
#include "roil/driver/folder/resuming.hpp"
#include "roil/driver/json_file.hpp"
#include "roil/io/output/checkpoint.hpp"
#include "roil/io/text/text_file.hpp"

namespace roil::driver {
namespace {

void adopt_if(bool is_own, OutputFolder& folder, const char* name) {
  if (is_own) folder.inventory().adopt(name);
}

/// The files that any deck leaves.
void adopt_common(OutputFolder& folder) {
  const auto begins = [&](const char* name, std::string_view start) {
    adopt_if(file_starts_with(folder.path() / name, start), folder, name);
  };
  constexpr std::string_view hdf5_signature = "\211HDF";
  begins(file_names::checkpoint, hdf5_signature);
  begins(file_names::previous_checkpoint, hdf5_signature);
  begins(file_names::deck, deck_heading);
  begins(file_names::log, "step,time");
  begins(file_names::page, page_heading);
  adopt_if(read_json(folder.summary()).contains("device_bytes"), folder, file_names::summary);
  adopt_if(read_json(folder.progress()).contains("process"), folder, file_names::progress);
}

/// An output that each stage replaces is there once a stage has ended, and its key may have
/// changed.
bool was_written(const OutputPlan& output, const Archive& checkpoint, const deck::Deck& deck) {
  if (!output.is_replaced) return true;
  const std::string key = std::filesystem::path(output.name).filename();
  const std::string records = "output/" + output.name + "/records";
  const deck::Node saved = saved_document(checkpoint);
  return saved["output"][key].text == deck["output"][key].text && checkpoint.contains(records) &&
         (read_integer(checkpoint, records) > 0 || Clock::restore(checkpoint).stage > 0);
}

void adopt_outputs(OutputFolder& folder, const Archive& checkpoint, const deck::Deck& deck,
                   const Simulation& simulation) {
  for (const OutputPlan& output : simulation.outputs()) {
    if (!was_written(output, checkpoint, deck)) continue;
    for (const std::string& pattern : output.files) {
      for (const std::filesystem::path& name : folder.inventory().find(pattern)) {
        if (is_regular_file(folder.path() / name)) folder.inventory().adopt(name);
      }
    }
  }
}

}  // namespace

void adopt_resumed_run(OutputFolder& folder, const Archive& checkpoint, const deck::Deck& deck,
                       const Simulation& simulation) {
  if (folder.inventory().has_record()) return;
  adopt_common(folder);
  adopt_outputs(folder, checkpoint, deck, simulation);
}

void adopt_results(OutputFolder& folder, const Program& program, const Options& options) {
  if (folder.inventory().has_record()) return;
  const std::filesystem::path& path = folder.path();
  if (read_json(path / file_names::ensemble).contains("sweeps")) {
    folder.inventory().adopt(file_names::ensemble);
    adopt_if(file_starts_with(path / file_names::table, "folder,replica,seed,"), folder,
             file_names::table);
    adopt_if(file_starts_with(path / file_names::page, page_heading), folder, file_names::page);
    return;
  }
  if (!file_starts_with(path / file_names::deck, deck_heading)) return;
  adopt_common(folder);
  if (!options.overwrite) return;
  try {
    const Archive checkpoint = read_checkpoint(folder.checkpoint(), Loading::lazy_unchecked);
    deck::Deck deck = saved_deck(program, checkpoint);
    const Options plain{.out = path, .precision = options.precision, .resumed = &checkpoint};
    adopt_outputs(folder, checkpoint, deck, *program.load(deck, plain));
  } catch (const InputError&) {
    // Without its checkpoint or its inputs, nothing says which outputs the run had. They stay.
  }
}

}  // namespace roil::driver
