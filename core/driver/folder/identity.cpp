#include "roil/driver/folder/identity.hpp"

#include <fmt/core.h>

#include "roil/driver/folder/resuming.hpp"
#include "roil/io/text/fingerprint.hpp"

namespace roil::driver {
namespace {

/// Counts the releases in which a default changed. A checkpoint without it has the first defaults.
constexpr const char* defaults_entry = "run/defaults";
constexpr std::int64_t todays_defaults = 2;
constexpr const char* first_deck_entry = "run/first_release_deck";

std::filesystem::file_time_type last_change(const std::filesystem::path& path) {
  std::error_code gone;
  return last_write_time(path, gone);
}

const std::string& first_deck_text(const Archive& checkpoint) {
  return checkpoint.get<std::string>(checkpoint.contains(first_deck_entry) ? first_deck_entry
                                                                           : "run/deck");
}

}  // namespace

bool began_in_first_release(const Archive& checkpoint) {
  return !checkpoint.contains(defaults_entry);
}

deck::Node first_release_deck(const Archive& checkpoint) {
  return deck::parse_yaml(first_deck_text(checkpoint), "the checkpoint's deck");
}

RunIdentity::RunIdentity(const Program& program, deck::Deck deck, const Options& options,
                         const Archive* checkpoint)
    : program_(program), options_(options), deck_(std::move(deck)) {
  if (checkpoint && began_in_first_release(*checkpoint)) first_deck_ = first_deck_text(*checkpoint);
  const std::filesystem::path start = copy_of_start(deck_, options, checkpoint);
  for (const deck::Value* file : files_of(deck_.root)) {
    const std::filesystem::path path =
        file->path == "start_from" && !start.empty() ? start : std::filesystem::path(file->text);
    stamps_.emplace_back(path, last_change(path));
    inputs_.push_back({file->path, file->text, file->blame([&] { return fingerprint(path); }),
                       file->located("")});
  }
  if (checkpoint) require_continuation_of(*checkpoint, deck::Defaults::skip);
}

void RunIdentity::complete(const deck::Deck& loaded,
                           const std::vector<std::filesystem::path>& included,
                           const Archive* checkpoint) {
  for (std::size_t i = 0; i < included.size(); ++i) {
    inputs_.push_back({fmt::format("included[{}]", i), included[i], fingerprint(included[i])});
  }
  require_unchanged_inputs();
  // Release 0.1 stored its deck as it was before loading.
  if (!first_deck_ || checkpoint->contains(first_deck_entry)) deck_ = loaded;
  if (checkpoint) require_continuation_of(*checkpoint, deck::Defaults::compare);
  deck_ = loaded;
  deck_text_ = deck_.to_yaml();
}

void RunIdentity::require_unchanged_inputs() const {
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    const auto& [key, path, hash, place] = inputs_[i];
    if (i < stamps_.size() && last_change(stamps_[i].first) != stamps_[i].second &&
        fingerprint(stamps_[i].first) != hash) {
      throw InputError(
          fmt::format("{}{} changed while it was being read; give the command again", place, path));
    }
    const auto& first = options_.fingerprints;
    if (first && first->contains(path) && first->at(path) != hash) {
      throw InputError(
          fmt::format("{}{} has changed since other runs of this ensemble read it; undo the "
                      "change, or start again with --overwrite or another --out",
                      place, path));
    }
  }
}

std::string RunIdentity::entry_of(std::size_t input) const {
  return input < stamps_.size() ? "run/inputs/" + inputs_[input].key
                                : fmt::format("run/included/{}", input - stamps_.size());
}

std::optional<std::string> RunIdentity::find_difference(const Archive& checkpoint,
                                                        deck::Defaults defaults) const {
  using deck::Compare;
  if (checkpoint.contains("run/reproducible") != options_.reproducible) {
    return options_.reproducible ? "--reproducible: was not given" : "--reproducible: was given";
  }
  const deck::Deck saved = saved_deck(program_, checkpoint);
  if (auto found =
          deck::find_difference(saved.root, deck_.root, Compare::all_but_adjustable, defaults)) {
    return found;
  }
  const Clock clock = Clock::restore(checkpoint);
  const deck::Value& stages = deck_["stages"];
  for (int index = 0; index <= clock.stage; ++index) {
    const deck::Value& before = saved["stages"].children.at(index);
    if (index == std::ssize(stages.children)) {
      return stages.located(fmt::format("has no '{}', which ran", before["name"].text));
    }
    const Compare compare = index < clock.stage ? Compare::everything : Compare::all_but_adjustable;
    if (auto found = deck::find_difference(before, stages.children[index], compare, defaults)) {
      return found;
    }
  }
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    const bool is_named = i < stamps_.size();
    const std::string name = entry_of(i);
    // A stage that was added may name a file of its own.
    if (checkpoint.contains(name) ? checkpoint.get<std::string>(name) == inputs_[i].fingerprint
                                  : is_named) {
      continue;
    }
    return is_named ? fmt::format("{}the contents of {} were different", inputs_[i].place,
                                  inputs_[i].path)
                    : inputs_[i].path + ": the contents of this included file were different";
  }
  return std::nullopt;
}

void RunIdentity::require_continuation_of(const Archive& checkpoint,
                                          deck::Defaults defaults) const {
  if (const auto difference = find_difference(checkpoint, defaults)) {
    throw InputError(*difference +
                     " in the run that the output folder holds; undo the change to resume, or "
                     "start again with --overwrite or another --out");
  }
}

void RunIdentity::save(Archive& archive) const {
  archive.put("run/program", program_.name);
  archive.put("run/version", std::string(ROIL_VERSION));
  if (first_deck_) {
    archive.put(first_deck_entry, *first_deck_);
  } else {
    archive.put(defaults_entry, Archive::Integers{todays_defaults});
  }
  if (options_.reproducible) archive.put("run/reproducible", Archive::Integers{1});
  archive.put("run/deck", deck_text_);
  for (std::size_t i = 0; i < inputs_.size(); ++i) archive.put(entry_of(i), inputs_[i].fingerprint);
}

Report RunIdentity::describe_inputs() const {
  Report described = Report::object();
  for (const Input& input : inputs_) {
    described[input.key]["path"] = input.path;
    described[input.key]["hash"] = input.fingerprint;
  }
  return described;
}

}  // namespace roil::driver
