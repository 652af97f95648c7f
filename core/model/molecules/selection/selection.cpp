#include "roil/model/molecules/selection/selection.hpp"

#include <algorithm>
#include <charconv>
#include <functional>
#include <map>
#include <set>
#include <string>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <fnmatch.h>

#include "roil/model/errors.hpp"
#include "roil/model/limits.hpp"
#include "roil/model/molecules/elements.hpp"
#include "roil/model/molecules/selection/atom_classes.hpp"
#include "roil/model/molecules/water.hpp"
#include "roil/model/spelling.hpp"

namespace roil {
namespace {

using Mask = std::vector<bool>;
/// A view into the selection's text. Its address gives the column for messages.
using Token = std::string_view;

/// The words that can start a selection.
const std::vector<std::string> keywords = {"all",   "none",    "protein", "backbone", "nucleic",
                                           "water", "ion",     "ions",    "hydrogen", "element",
                                           "name",  "resname", "resid",   "resindex", "chain",
                                           "index", "serial",  "type",    "group",    "not"};

/// Splits `text` into words and parentheses, with an empty token at the end. Commas count as
/// spaces.
std::vector<Token> tokenize(std::string_view text) {
  constexpr std::string_view spaces = " \t\r\n,", word_ends = " \t\r\n,()";
  std::vector<Token> words;
  for (auto start = text.find_first_not_of(spaces); start != Token::npos;) {
    const auto end = std::max(text.find_first_of(word_ends, start), start + 1);
    words.push_back(text.substr(start, end - start));
    start = text.find_first_not_of(spaces, end);
  }
  words.push_back(text.substr(text.size()));
  return words;
}

template <class Operator>
Mask combine(Mask left, const Mask& right, Operator apply) {
  std::transform(left.begin(), left.end(), right.begin(), left.begin(), apply);
  return left;
}

/// A recursive-descent parser that evaluates as it reads.
class SelectionParser {
 public:
  SelectionParser(const Topology& topology, std::string_view text)
      : topology_(topology), text_(text), tokens_(tokenize(text)) {}

  Mask select() {
    Mask mask = parse_or(0);
    if (peek() == ")") fail(peek(), "this parenthesis closes nothing");
    if (!peek().empty()) fail_for_operator();
    return mask;
  }

 private:
  Mask parse_or(std::size_t depth) {
    Mask mask = parse_and(depth);
    while (accept("or")) mask = combine(mask, parse_and(depth), std::logical_or());
    return mask;
  }

  Mask parse_and(std::size_t depth) {
    Mask mask = parse_unary(depth);
    while (accept("and")) mask = combine(mask, parse_unary(depth), std::logical_and());
    return mask;
  }

  Mask parse_unary(std::size_t depth) {
    const Token word = peek();
    if (word.empty()) fail(word, "expected a selection, such as 'protein' or 'resid 1-10'");
    if (depth > limits::depth)
      fail(word, fmt::format("it nests deeper than the limit of {}", limits::depth));
    ++next_;
    if (word == "not") {
      Mask mask = parse_unary(depth + 1);
      mask.flip();
      return mask;
    }
    if (word != "(") return parse_keyword(word);
    Mask mask = parse_or(depth + 1);
    if (peek().empty()) fail(word, "this parenthesis is never closed");
    if (!accept(")")) fail_for_operator();
    return mask;
  }

  Mask parse_keyword(Token keyword) {
    const auto& atoms = topology_.atoms;
    const auto& residues = topology_.residue_names;
    if (keyword == "all" || keyword == "none")
      return mask_where([&](int) { return keyword == "all"; });
    if (keyword == "protein") return protein_atoms(topology_);
    if (keyword == "backbone") return backbone();
    if (keyword == "nucleic") return nucleic_atoms(topology_);
    if (keyword == "water") return water_atoms(topology_);
    if (keyword == "ion" || keyword == "ions") return ion_atoms(topology_);
    if (keyword == "hydrogen") return of_elements({"H"});
    if (keyword == "element") return of_elements(parse_values(keyword));
    if (keyword == "name")
      return match_names(keyword, "atom", [&](int i) { return atoms[i].name; });
    if (keyword == "resname") {
      return match_names(keyword, "residue", [&](int i) { return residues[atoms[i].residue]; });
    }
    if (keyword == "type") {
      if (topology_.type_names.empty()) fail(keyword, "this system's types have no names");
      return match_names(keyword, "type",
                         [&](int i) { return topology_.type_names[atoms[i].type]; });
    }
    if (keyword == "group") return parse_group(keyword);
    if (keyword == "resid") return parse_residue_numbers(keyword);
    if (keyword == "resindex") {
      const Mask listed = parse_indices(keyword, 0, residues.size());
      return mask_where([&](int i) { return listed[atoms[i].residue]; });
    }
    if (keyword == "chain") {
      const std::string& chains = topology_.residue_chains;
      if (chains.empty()) fail(keyword, "this system's files name no chains");
      return match_names(keyword, "chain",
                         [&](int i) { return chains.substr(atoms[i].residue, 1); });
    }
    if (keyword == "index") return parse_indices(keyword, 0, atoms.size());
    if (keyword == "serial") return parse_indices(keyword, 1, atoms.size());

    const std::string hint = suggestion(keyword, keywords);
    if (!hint.empty()) fail(keyword, fmt::format("unknown word '{}'{}", keyword, hint));
    fail(keyword,
         fmt::format("found '{}', but expected one of {}", keyword, fmt::join(keywords, ", ")));
  }

  Mask backbone() const {
    const Mask protein = protein_atoms(topology_);
    return mask_where([&](int i) {
      const std::string& name = topology_.atoms[i].name;
      return protein[i] && (name == "N" || name == "CA" || name == "C" || name == "O");
    });
  }

  /// Reads exactly one name, which may also be a keyword, as in "group water".
  Mask parse_group(Token keyword) {
    const Token name = peek();
    if (name.empty()) fail(name, "'group' needs a name after it");
    ++next_;
    if (topology_.groups.empty()) fail(keyword, "there are no groups; they come from an .ndx file");
    auto group = topology_.groups.find(std::string(name));
    std::vector<std::string> names;
    for (const auto& [known, atoms] : topology_.groups) {
      names.push_back(known);
      if (group == topology_.groups.end() && lower_case(known) == lower_case(name)) {
        group = topology_.groups.find(known);
      }
    }
    if (group == topology_.groups.end()) {
      fail(name, fmt::format("no group is named '{}'{}", name, suggestion(name, names)));
    }
    Mask mask(topology_.atoms.size());
    for (const int atom : group->second) mask[atom] = true;
    return mask;
  }

  Mask of_elements(const std::vector<Token>& symbols) const {
    Mask listed(element::last + 1);
    for (const Token symbol : symbols) {
      const int number = element_from_symbol(symbol);
      if (number == element::none) {
        fail(symbol, fmt::format("'{}' is not an element's symbol", symbol));
      }
      listed[number] = true;
    }
    return mask_where([&](int i) { return listed[topology_.atoms[i].element]; });
  }

  /// Names that match nothing are refused: "not resname HOH" would quietly keep Amber's WAT.
  Mask match_names(Token keyword, std::string_view what,
                   const std::function<std::string(int)>& name_of) {
    const std::vector<Token> words = parse_values(keyword);
    const std::vector<std::string> patterns(words.begin(), words.end());
    std::set<std::string> others;
    Mask mask = mask_where([&](int i) {
      const std::string name = name_of(i);
      for (const std::string& pattern : patterns) {
        if (fnmatch(pattern.c_str(), name.c_str(), 0) == 0) return true;
      }
      others.insert(name);
      return false;
    });
    if (std::find(mask.begin(), mask.end(), true) == mask.end()) {
      fail(words[0], fmt::format("no {} is named '{}'{}", what, fmt::join(words, "' or '"),
                                 suggestion(words[0], {others.begin(), others.end()})));
    }
    return mask;
  }

  struct Range {
    Token word;
    int first, last;
  };

  /// A list such as "3 5-7 9:11 13 to 15", of numbers from `least` to `greatest`.
  std::vector<Range> parse_ranges(Token keyword, int least, int greatest) {
    const std::vector<Token> words = parse_values(keyword);
    std::vector<Range> found;
    for (std::size_t k = 0; k < words.size(); ++k) {
      const Token word = words[k];
      const auto dash = word.find_first_of("-:", 1);
      const int first = number(word.substr(0, dash));
      int last = first;
      if (dash != Token::npos) {
        last = number(word.substr(dash + 1));
      } else if (k + 2 < words.size() && words[k + 1] == "to") {
        last = number(words[k += 2]);
      }
      if (last < first) fail(word, "this range ends before it starts");
      if (first < least || last > greatest) {
        fail(word, fmt::format("'{}' runs from {} to {} in this system", keyword, least, greatest));
      }
      found.push_back({word, first, last});
    }
    return found;
  }

  /// Reads a list of ranges, and flags the listed ones among `count` items that are numbered from
  /// `origin`.
  Mask parse_indices(Token keyword, int origin, std::size_t count) {
    Mask listed(count);
    for (const Range& range : parse_ranges(keyword, origin, origin + static_cast<int>(count) - 1)) {
      std::fill(listed.begin() + (range.first - origin), listed.begin() + (range.last - origin + 1),
                true);
    }
    return listed;
  }

  /// A file's residue numbers may have gaps, and may repeat from chain to chain.
  Mask parse_residue_numbers(Token keyword) {
    std::multimap<int, int> residues;
    const auto count = static_cast<int>(topology_.residue_names.size());
    if (count == 0) fail(keyword, "this system has no residues");
    for (int r = 0; r < count; ++r) residues.emplace(topology_.residue_number(r), r);
    Mask listed(count);
    for (const Range& range :
         parse_ranges(keyword, residues.begin()->first, residues.rbegin()->first)) {
      const auto begin = residues.lower_bound(range.first), end = residues.upper_bound(range.last);
      if (begin == end) fail(range.word, "no residue has such a number");
      for (auto residue = begin; residue != end; ++residue) listed[residue->second] = true;
    }
    return mask_where([&](int i) { return listed[topology_.atoms[i].residue]; });
  }

  int number(Token word) const {
    int value = 0;
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
    if (error != std::errc() || end != word.data() + word.size()) {
      fail(word, "expected a number, or a range such as 1-10, 1:10 or 1 to 10");
    }
    return value;
  }

  /// Reads the tokens after `keyword`, up to the next keyword, operator or parenthesis.
  std::vector<Token> parse_values(Token keyword) {
    const auto is_value = [](Token word) {
      return !word.empty() && word != "(" && word != ")" && word != "and" && word != "or" &&
             std::count(keywords.begin(), keywords.end(), word) == 0;
    };
    std::vector<Token> found;
    while (is_value(peek())) found.push_back(tokens_[next_++]);
    if (found.empty()) fail(peek(), fmt::format("'{}' needs a value after it", keyword));
    return found;
  }

  template <class Predicate>
  Mask mask_where(Predicate holds) const {
    Mask mask(topology_.atoms.size());
    for (int i = 0; i < static_cast<int>(mask.size()); ++i) mask[i] = holds(i);
    return mask;
  }

  Token peek() const { return tokens_[next_]; }

  bool accept(Token word) {
    if (peek() != word) return false;
    ++next_;
    return true;
  }

  [[noreturn]] void fail_for_operator() const {
    fail(peek(), fmt::format("expected 'and' or 'or' before '{}'{}", peek(),
                             suggestion(peek(), {"and", "or"})));
  }

  [[noreturn]] void fail(Token at, std::string_view cause) const {
    throw InputError(
        fmt::format("column {} of '{}': {}", at.data() - text_.data() + 1, text_, cause));
  }

  const Topology& topology_;
  std::string_view text_;
  std::vector<Token> tokens_;
  std::size_t next_ = 0;
};

}  // namespace

std::vector<int> select_atoms(const Topology& topology, std::string_view text) {
  const Mask mask = SelectionParser(topology, text).select();
  std::vector<int> atoms;
  for (int i = 0; i < static_cast<int>(mask.size()); ++i) {
    if (mask[i]) atoms.push_back(i);
  }
  return atoms;
}

}  // namespace roil
