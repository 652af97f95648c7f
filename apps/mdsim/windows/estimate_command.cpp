#include "roil/mdsim/windows/estimate_command.hpp"

#include <fmt/core.h>

#include "roil/driver/folder/folder.hpp"
#include "roil/driver/json_file.hpp"
#include "roil/mdsim/features/features.hpp"
#include "roil/mdsim/windows/conclusion.hpp"
#include "roil/mdsim/windows/sampled_stages.hpp"

namespace roil::mdsim {
namespace {

/// The deck that a folder's run had, without what may differ between the windows' jobs.
deck::Deck read_common_deck(const std::filesystem::path& folder, const deck::Key& schema) {
  if (!exists(folder / samples_file)) {
    throw InputError(
        fmt::format("{}: has no {}, so it holds no run of windows", folder.string(), samples_file));
  }
  deck::Node document = deck::read_document(folder / driver::file_names::deck, {"seed=0"});
  if (document["alchemy.state"]) deck::apply_override(document, "alchemy.state=null");
  if (document["umbrella.window"]) deck::apply_override(document, "umbrella.window=null");
  return deck::resolve(document, schema, folder);
}

/// The hash of each input, or nothing while the run has no summary.
std::vector<std::string> input_hashes(const std::filesystem::path& folder) {
  std::vector<std::string> hashes;
  driver::Json summary = driver::read_json(folder / driver::file_names::summary);
  for (driver::Json& input : summary["inputs"]) hashes.push_back(input["hash"].dump());
  return hashes;
}

void require_same_windows(const deck::Deck& first, const deck::Deck& other, std::size_t stage) {
  const auto compare = [](const deck::Value& a, const deck::Value& b) {
    if (const auto difference = deck::find_difference(a, b, deck::Compare::all_but_adjustable))
      throw InputError(*difference + " in the first folder, so their samples don't go together");
  };
  compare(first.root, other.root);
  if (other["stages"].children.size() <= stage) other["stages"].fail("lacks the sampled stage");
  compare(first["stages"].children[stage], other["stages"].children[stage]);
}

std::string run_estimate(const Features& features, WindowFinder find_windows,
                         const driver::Options& options, driver::Console& console) {
  const std::vector<std::string>& folders = options.repeated.at("FOLDER");
  const deck::Key schema = deck_schema(features);
  const deck::Deck first = read_common_deck(folders.front(), schema);
  deck::Deck settled = first;
  const Setup setup = make_setup(settled, features, options, Setup::Purpose::dynamics);
  const std::optional<Windows> windows = find_windows(setup);
  const int stage = windows && windows->size() > 1 ? SampledStages(setup, *windows).last : -1;
  if (stage < 0) throw InputError(folders.front() + ": its deck samples no windows");

  StageSamples samples(windows->size());
  const std::vector<std::string> hashes = input_hashes(folders.front());
  for (const std::string& folder : folders) {
    require_same_windows(first, read_common_deck(folder, schema), stage);
    if (const auto own = input_hashes(folder); !own.empty() && !hashes.empty() && own != hashes)
      throw InputError(
          fmt::format("{}: ran on other input files than {}", folder, folders.front()));
    samples.read(folder, *windows, setup.stage_keys(stage)["name"].text);
  }
  for (int window = 0; window < windows->size(); ++window) {
    if (!samples.times[window].empty()) continue;
    throw InputError(fmt::format("no folder has samples of window {} in stage '{}'", window,
                                 setup.stage_keys(stage)["name"].text));
  }

  Report summary;
  console.note(conclude_windows(*windows, samples, SampledStages(setup, *windows).kt[stage],
                                settled.units, {}, summary, console));
  summary["warnings"] = Report::list(console.warnings());
  return summary.to_json();
}

}  // namespace

driver::Converter estimate_command(const Features& features, WindowFinder find_windows) {
  return {"estimate",
          "Print the free energy from the samples of windows that ran apart, or are still running",
          {{"FOLDER", "", "Output folders that together have each window once"}},
          [&features, find_windows](const driver::Options& options, driver::Console& console) {
            return run_estimate(features, find_windows, options, console);
          }};
}

}  // namespace roil::mdsim
