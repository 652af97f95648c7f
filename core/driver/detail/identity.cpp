#include "roil/driver/detail/identity.hpp"

#include <fmt/core.h>

#include "roil/io/detail/fingerprint.hpp"

namespace roil::driver {

Identity::Identity(const Program& program, deck::Deck deck, bool reproducible)
    : program_(program), deck_(std::move(deck)), reproducible_(reproducible) {
  for (const deck::Value* file : files_of(deck_.root)) {
    fingerprints_[file->path] = file->blame([&] { return fingerprint(file->text); });
  }
}

void Identity::include(const std::vector<std::filesystem::path>& files) {
  for (const auto& file : files) included_.emplace_back(file.string(), fingerprint(file));
}

deck::Deck Identity::saved_deck(const Program& program, const Archive& checkpoint) {
  const auto& writer = checkpoint.get<std::string>("run/program");
  if (writer != program.name) {
    throw InputError(fmt::format("the output folder holds a run of {}", writer));
  }
  // Resolving it again gives it the defaults of keys that were added since it was written.
  const auto& yaml = checkpoint.get<std::string>("run/deck");
  return resolve(deck::parse_yaml(yaml, "the checkpoint's deck"), program.schema, {});
}

std::optional<std::string> Identity::find_difference(const Archive& checkpoint) const {
  using deck::Compare;
  if (checkpoint.contains("run/reproducible") != reproducible_) {
    return reproducible_ ? "--reproducible: was not given" : "--reproducible: was given";
  }
  const deck::Deck saved = saved_deck(program_, checkpoint);
  if (auto found = deck::find_difference(saved.root, deck_.root, Compare::all_but_adjustable)) {
    return found;
  }
  const Clock clock = Clock::restore(checkpoint);
  const deck::Value& stages = deck_["stages"];
  for (int index = 0; index <= clock.stage; ++index) {
    const deck::Value& before = saved["stages"].children.at(index);
    const deck::Value* now = stages.find(before.name);
    if (!now) return stages.located(fmt::format("has no '{}', which ran", before["name"].text));
    const Compare compare = index < clock.stage ? Compare::everything : Compare::all_but_adjustable;
    if (auto found = deck::find_difference(before, *now, compare)) return found;
  }
  for (const deck::Value* file : files_of(deck_.root)) {
    const std::string name = "run/inputs/" + file->path;
    if (checkpoint.contains(name) &&
        checkpoint.get<std::string>(name) != fingerprints_.at(file->path)) {
      return file->located(fmt::format("the contents of {} were different", file->text));
    }
  }
  for (std::size_t i = 0; i < included_.size(); ++i) {
    const std::string name = fmt::format("run/included/{}", i);
    if (!checkpoint.contains(name) || checkpoint.get<std::string>(name) != included_[i].second) {
      return fmt::format("{}: the contents of this included file were different",
                         included_[i].first);
    }
  }
  return std::nullopt;
}

void Identity::require_continuation_of(const Archive& checkpoint) const {
  if (const auto difference = find_difference(checkpoint)) {
    throw InputError(*difference +
                     " in the run that the output folder holds; undo the change to resume, or "
                     "start again with --overwrite or another --out");
  }
}

void Identity::save(Archive& archive) const {
  archive.put("run/program", program_.name);
  archive.put("run/version", std::string(ROIL_VERSION));
  if (reproducible_) archive.put("run/reproducible", Archive::Integers{1});
  archive.put("run/deck", deck_.to_yaml());
  for (const auto& [key, hash] : fingerprints_) archive.put("run/inputs/" + key, hash);
  for (std::size_t i = 0; i < included_.size(); ++i) {
    archive.put(fmt::format("run/included/{}", i), included_[i].second);
  }
}

Report Identity::describe_inputs() const {
  Report inputs = Report::object();
  for (const deck::Value* file : files_of(deck_.root)) {
    inputs[file->path]["path"] = file->text;
    inputs[file->path]["hash"] = fingerprints_.at(file->path);
  }
  for (std::size_t i = 0; i < included_.size(); ++i) {
    Report& entry = inputs[fmt::format("included[{}]", i)];
    entry["path"] = included_[i].first;
    entry["hash"] = included_[i].second;
  }
  return inputs;
}

}  // namespace roil::driver
