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
  bool is_ambiguous = false;
  for (const Product& product : shelf.products) {
    platforms.insert(describe(product.platform));
    if (fitness(product.platform, here) == 0) continue;
    if (const auto header = changed_header(product, want))
      return fmt::format("made from another text of {}", want.files.display_name(*header));
    is_ambiguous = true;
  }
  if (is_ambiguous)
    return "made from several texts of its headers, which are not here to say which is meant";
  return fmt::format("for {}, and this machine is {}", join(platforms, " or "), describe(here));
}

}  // namespace

std::string describe(const Want& want) {
  if (want.key.kind() != CacheKey::module) return std::string(want.key.description());
  const std::string& main = want.files.main();
  return main == Files::unnamed && !want.settings.entry.empty()
             ? "the source of " + want.settings.entry
             : main;
}

Difference difference_of(const Shelf& shelf, const Want& want) {
  const Lines held = split(shelf.key, '\n'), wanted = split(want.key.text(), '\n');
  const std::string& name = shelf.label;
  const bool is_same_kind = shelf.kind == want.key.kind();
  if (is_same_kind && held == wanted) return {0, name + ", but " + obstacle(shelf, want)};

  const Lines extra = only_in(held, wanted), missing = only_in(wanted, held);
  const bool is_edited = has_tag(missing, "source");
  const bool is_other_entry =
      has_tag(missing, "entries") || (shelf.kind == CacheKey::module && name != describe(want));
  std::vector<std::string> ways;
  if (is_edited) {
    // A Python function's text follows its arguments' types.
    const bool is_generated =
        want.files.read(want.files.main())->find("\n#line ") != std::string::npos;
    ways.emplace_back(is_generated ? "made from another source text, or for other argument types"
                                   : "made from another source text");
  }
  if (const std::string with = choices_in(extra); !with.empty()) ways.push_back("with " + with);
  if (const std::string without = choices_in(missing); !without.empty())
    ways.push_back("without " + without);
  if (ways.empty() && held[0] == wanted[0])
    ways.emplace_back("for other shapes, or other options of its decorator");
  if (has_tag(missing, "entries")) ways = {"that is another function"};

  // From what matters most to what matters least.
  int size = 0;
  for (const bool differs : {is_edited && is_other_entry, is_other_entry, !is_same_kind, is_edited,
                             held[0] != wanted[0]})
    size = (2 * size) + (differs ? 1 : 0);
  return {(size << 16) + 1 + static_cast<int>(extra.size() + missing.size()),
          ways.empty() ? name : name + ", but " + join(ways, " and ")};
}

}  // namespace jitrun::bundle
