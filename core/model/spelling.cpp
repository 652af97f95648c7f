#include "roil/model/spelling.hpp"

#include <algorithm>

namespace roil {
namespace {

/// The restricted Damerau-Levenshtein distance: the fewest insertions, deletions, substitutions and
/// swaps of adjacent letters that turn `a` into `b`.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector distance(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  for (std::size_t i = 0; i <= a.size(); ++i) {
    for (std::size_t j = 0; j <= b.size(); ++j) {
      std::size_t& least = distance[i][j];
      if (i == 0 || j == 0) {
        least = i + j;
        continue;
      }
      least = std::min({distance[i - 1][j] + 1, distance[i][j - 1] + 1,
                        distance[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        least = std::min(least, distance[i - 2][j - 2] + 1);
      }
    }
  }
  return distance[a.size()][b.size()];
}

}  // namespace

std::optional<std::string> closest_word(std::string_view word,
                                        const std::vector<std::string>& candidates) {
  const std::string typed = lower_case(word);
  std::optional<std::string> closest;
  std::size_t least = std::string::npos;
  for (const std::string& candidate : candidates) {
    const std::string meant = lower_case(candidate);
    const std::size_t distance = edit_distance(typed, meant);
    const bool misspelled = 3 * distance <= std::max(typed.size(), meant.size());
    const bool abbreviated = typed.size() >= 3 && meant.starts_with(typed);
    if ((misspelled || abbreviated) && distance < least) {
      closest = candidate;
      least = distance;
    }
  }
  return closest;
}

std::string suggestion(std::string_view word, const std::vector<std::string>& candidates) {
  const auto closest = closest_word(word, candidates);
  return closest ? "; did you mean '" + *closest + "'?" : "";
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return lower;
}

}  // namespace roil
