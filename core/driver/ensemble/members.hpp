#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "roil/driver/program.hpp"

namespace roil::driver {

constexpr int most_members = 100000;

/// That of its folder.
std::string member_name(int index);

/// The runs that `--replicas` and `--sweep` ask for. Each replica goes through all points of the
/// sweeps, so that further replicas leave the earlier members' numbers as they are.
class Members {
 public:
  struct Sweep {
    /// As it was given, and split into the keys that take each value together.
    std::string name;
    std::vector<std::string> keys, values;
  };

  /// Reads the deck, once for all members. Throws InputError.
  Members(const Options& options, std::int64_t seed);

  using Fingerprints = std::map<std::string, std::string>;
  /// By path: what each member must find in the inputs that it shares with others.
  Fingerprints& fingerprints() { return *fingerprints_; }

  int size() const { return points_ * replicas_; }
  int points() const { return points_; }
  const std::vector<Sweep>& sweeps() const { return sweeps_; }

  std::int64_t seed() const { return seed_; }
  std::int64_t seed_of(int index) const;
  /// By sweep. The last varies fastest.
  std::vector<std::string> values_of(int index) const;
  /// Those of a single run.
  Options options_of(int index) const;

 private:
  Options options_;
  std::shared_ptr<Fingerprints> fingerprints_ = std::make_shared<Fingerprints>();
  std::int64_t seed_;
  std::vector<Sweep> sweeps_;
  int points_ = 1, replicas_;
};

}  // namespace roil::driver
