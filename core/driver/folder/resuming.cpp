#include "roil/driver/folder/resuming.hpp"

#include <utility>

#include <fmt/core.h>

#include "roil/driver/deck/loading.hpp"
#include "roil/driver/folder/folder.hpp"
#include "roil/io/deck/defaults.hpp"

namespace roil::driver {
namespace {

void keep_defaults(const Program& program, deck::Node& document, const Archive& checkpoint) {
  if (began_in_first_release(checkpoint) && program.keep_first_defaults) {
    program.keep_first_defaults(document, first_release_deck(checkpoint));
  }
}

}  // namespace

deck::Node saved_document(const Archive& checkpoint) {
  return deck::parse_yaml(checkpoint.get<std::string>("run/deck"), "the checkpoint's deck");
}

deck::Deck saved_deck(const Program& program, const Archive& checkpoint) {
  const auto& writer = checkpoint.get<std::string>("run/program");
  if (writer != program.name) {
    throw InputError(fmt::format("the output folder holds a run of {}", writer));
  }
  // Resolving it again gives it the defaults of keys that were added since it was written.
  deck::Node document = saved_document(checkpoint);
  keep_defaults(program, document, checkpoint);
  return resolve(document, program.schema, {});
}

deck::Deck read_run_deck(const Program& program, const Options& options, const Archive* checkpoint,
                         std::optional<std::int64_t> seed) {
  if (!checkpoint) return read_deck(program, options, seed);
  deck::Node document = read_document(options, saved_deck(program, *checkpoint)["seed"].integer);
  keep_defaults(program, document, *checkpoint);
  return resolve(document, program.schema, options.deck.parent_path());
}

std::filesystem::path copy_of_start(const deck::Deck& deck, const Options& options,
                                    const Archive* checkpoint) {
  const deck::Value* start = deck.root.find("start_from");
  const std::filesystem::path copy = output_path(options) / file_names::start;
  if (!start || !checkpoint || !exists(copy)) return {};
  // If the deck now names another file, that file is read, and must have the same contents.
  const bool names_another = std::filesystem::exists(start->text) &&
                             start->text != saved_document(*checkpoint)["start_from"].text;
  return names_another ? std::filesystem::path() : copy;
}

std::unique_ptr<Simulation> load_run(const Program& program, deck::Deck& deck,
                                     const Options& options, Console& console,
                                     const Archive* checkpoint) {
  Options loading = options;
  loading.resumed = checkpoint;
  const std::filesystem::path copy = copy_of_start(deck, options, checkpoint);
  if (copy.empty()) return load(program, deck, loading, console);
  // Loading may edit the deck, which invalidates references, so the key is looked up each time.
  const auto start = [&]() -> std::string& { return child_to_edit(deck.root, "start_from").text; };
  const std::string original = std::exchange(start(), copy.string());
  std::unique_ptr<Simulation> simulation = load(program, deck, loading, console);
  start() = original;
  return simulation;
}

}  // namespace roil::driver
