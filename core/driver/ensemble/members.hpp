#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "roil/driver/program.hpp"

namespace roil::driver {

constexpr int max_members = 100000;

/// The name of a member's folder, such as "007".
std::string member_name(int index);

/// The runs that `--replicas` and `--sweep` ask for. Each replica goes through all points of the
/// sweeps, so that further replicas leave the earlier members' numbers as they are.
class Members {
 public:
  struct Sweep {
    /// `name` is the text before the `=`. All of its `keys` take each value together.
    std::string name;
    std::vector<std::string> keys, values;
  };

  /// Reads the deck, once for all members. Throws InputError.
  Members(const Options& options, std::int64_t seed);

  using Fingerprints = std::map<std::string, std::string>;
  /// The fingerprint that every member must find for each shared input file, by path.
  Fingerprints& fingerprints() { return *fingerprints_; }

  int size() const { return points_ * replicas_; }
  int points() const { return points_; }
  const std::vector<Sweep>& sweeps() const { return sweeps_; }

  std::int64_t seed() const { return seed_; }
  std::int64_t seed_of(int index) const;
  /// The member's value in each sweep. The last sweep varies fastest.
  std::vector<std::string> values_of(int index) const;
  /// The options of the single run that is this member.
  Options options_of(int index) const;

 private:
  Options options_;
  std::shared_ptr<Fingerprints> fingerprints_ = std::make_shared<Fingerprints>();
  std::int64_t seed_;
  std::vector<Sweep> sweeps_;
  int points_ = 1, replicas_;
};

}  // namespace roil::driver
