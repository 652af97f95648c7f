#include "roil/driver/ensemble/members.hpp"

#include <algorithm>
#include <array>
#include <random>
#include <set>

#include <fmt/core.h>

#include "roil/driver/folder/folder.hpp"

namespace roil::driver {
namespace {

/// Splits at the commas that are in no YAML list, map or quotes.
std::vector<std::string> split_items(const std::string& text) {
  std::vector<std::string> items(1);
  int depth = 0;
  char quote = 0;
  for (const char c : text) {
    if (quote != 0) {
      quote = c == quote ? '\0' : quote;
    } else if ((c == '"' || c == '\'') && (depth > 0 || items.back().empty())) {
      quote = c;
    } else if (c == ',' && depth == 0) {
      items.emplace_back();
      continue;
    } else {
      depth += (c == '[' || c == '{') - (c == ']' || c == '}');
    }
    if (c != ' ' || !items.back().empty()) items.back() += c;
  }
  return items;
}

Members::Sweep read_sweep(const std::string& text) {
  const std::size_t equals = text.find('=');
  const std::string name = text.substr(0, equals);
  Members::Sweep sweep{name, split_items(name),
                       split_items(equals == std::string::npos ? "" : text.substr(equals + 1))};
  if (std::ranges::count(sweep.keys, "") + std::ranges::count(sweep.values, "") > 0) {
    throw InputError(fmt::format("--sweep {}: expected KEY=A,B,C", text));
  }
  return sweep;
}

}  // namespace

std::string member_name(int index) { return fmt::format("{:03}", index); }

Members::Members(const Options& options, std::int64_t seed)
    : options_(options), seed_(seed), replicas_(std::max(options.replicas, 1)) {
  // A report on an ensemble has no deck.
  if (!options.deck.empty()) {
    options_.document = std::make_shared<const deck::Node>(deck::read_document(options.deck, {}));
  }
  options_.fingerprints = fingerprints_;
  std::set<std::string> swept;
  for (const std::string& text : options.sweeps) {
    const Sweep& sweep = sweeps_.emplace_back(read_sweep(text));
    const auto refuse = [&](const std::string& cause) {
      throw InputError(fmt::format("--sweep {}: {}", text, cause));
    };
    for (const std::string& key : sweep.keys) {
      if (key == "seed") refuse("each run gets a seed of its own; for more, give --replicas");
      if (!swept.insert(key).second) refuse(fmt::format("'{}' is swept twice", key));
    }
    if (size() * std::ssize(sweep.values) > max_members) {
      refuse(fmt::format("that makes more than {} runs", max_members));
    }
    points_ *= static_cast<int>(sweep.values.size());
  }
}

/// The seed is hashed, so that ensembles with consecutive seeds share no member. The C++ standard
/// specifies this hash.
std::int64_t Members::seed_of(int index) const {
  std::seed_seq mixer{seed_, seed_ >> 32, std::int64_t{index}};
  std::array<std::uint32_t, 2> words{};
  mixer.generate(words.begin(), words.end());
  // With 48 bits, it survives a spreadsheet.
  return std::int64_t{words[0]} << 16 | words[1] >> 16;
}

std::vector<std::string> Members::values_of(int index) const {
  std::vector<std::string> values(sweeps_.size());
  for (std::size_t k = sweeps_.size(); k-- > 0;) {
    const auto count = static_cast<int>(sweeps_[k].values.size());
    values[k] = sweeps_[k].values[index % count];
    index /= count;
  }
  return values;
}

Options Members::options_of(int index) const {
  Options own = options_;
  own.replicas = 0;
  own.sweeps.clear();
  own.ranks = {};
  own.simulation_ranks = 1;
  own.out = output_path(options_) / member_name(index);
  const std::vector<std::string> values = values_of(index);
  for (std::size_t k = 0; k < sweeps_.size(); ++k) {
    for (const std::string& key : sweeps_[k].keys) own.overrides.push_back(key + "=" + values[k]);
  }
  own.overrides.push_back(fmt::format("seed={}", seed_of(index)));
  return own;
}

}  // namespace roil::driver
