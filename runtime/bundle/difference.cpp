#include "runtime/bundle/difference.h"

#include <set>

#include "runtime/support/text.h"

namespace jitrun::bundle {
namespace {

// A key's lines: its description, and then "tag = value" or "tag # digest".
using Lines = std::vector<std::string_view>;

std::string_view tag_of(std::string_view line) { return line.substr(0, line.find(' ')); }

Lines only_in(const Lines& these, const Lines& those) {
  Lines lines;
  std::ranges::copy_if(these | std::views::drop(1), std::back_inserter(lines),
                       [&](std::string_view line) { return std::ranges::count(those, line) == 0; });
  return lines;
}

bool has_tag(const Lines& lines, std::string_view tag) {
  return std::ranges::count(lines, tag, tag_of) != 0;
}

std::string choices_in(const Lines& lines) {
  std::vector<std::string> choices;
  for (std::string_view line : lines) {
    const std::string_view tag = tag_of(line);
    if (tag != "option" && tag != "constant") continue;
    const bool is_shown = line[tag.size() + 1] == '=';
    choices.push_back(is_shown ? std::string(line.substr(tag.size() + 3))
                               : fmt::format("a long {}", tag));
  }
  return join(choices);
}

// The key is the one wanted, so it is the headers or the hardware.
std::string obstacle(const Shelf& shelf, const Want& want) {
  const Platform here = want.platform();
  std::set<std::string> platforms;
  for (const Product& product : shelf.products) {
    platforms.insert(describe(product.platform));
    if (fitness(product.platform, here) == 0) continue;
    if (const auto header = changed_header(product, want))
      return fmt::format("made from another text of {}", want.files.display_name(*header));
  }
  return fmt::format("for {}, and this machine is {}", join(platforms, " or "), describe(here));
}

}  // namespace

std::string describe(const Want& want) {
  return want.key.kind() == CacheKey::module ? want.files.display_name(want.files.main())
                                             : std::string(want.key.description());
}

Difference difference_of(const Shelf& shelf, const Want& want) {
  const Lines held = split(shelf.key, '\n'), wanted = split(want.key.text(), '\n');
  const std::string& main = shelf.products.at(0).main;
  const std::string name(shelf.kind == CacheKey::module ? main : held.at(0));
  const bool is_same_kind = shelf.kind == want.key.kind();
  if (is_same_kind && held == wanted) return {0, name + ", but " + obstacle(shelf, want)};

  const Lines extra = only_in(held, wanted), missing = only_in(wanted, held);
  const bool is_edited = has_tag(missing, "source");
  std::vector<std::string> ways;
  if (is_edited) ways.emplace_back("made from another source text");
  if (const std::string with = choices_in(extra); !with.empty()) ways.push_back("with " + with);
  if (const std::string without = choices_in(missing); !without.empty())
    ways.push_back("without " + without);
  if (ways.empty() && held[0] == wanted[0])
    ways.emplace_back("for other argument types or shapes, or other options of its decorator");

  // From what matters most to what matters least.
  int size = 0;
  for (const bool differs : {is_edited && main != want.files.main(), !is_same_kind, is_edited,
                             has_tag(missing, "entries"), held[0] != wanted[0]}) {
    size = (2 * size) + (differs ? 1 : 0);
  }
  return {(size << 16) + 1 + static_cast<int>(extra.size() + missing.size()),
          ways.empty() ? name : name + ", but " + join(ways, " and ")};
}

}  // namespace jitrun::bundle
