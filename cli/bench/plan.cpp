#include "cli/bench/plan.h"

#include <algorithm>

#include "cli/data/numbers.h"
#include "cli/data/values.h"

namespace jitrun::cli {
namespace {

constexpr auto none = std::string::npos;
constexpr std::size_t most_cases = 10'000;
constexpr double most_threads_in_block = 1024;

Words words_of(std::string_view text, std::string_view separators) {
  Words words;
  for (const std::string_view word : split_list(text, separators)) words.emplace_back(trim(word));
  return words;
}

Words read_targets(const std::string& list) {
  Words all{"cpu", "parallel", "cuda"};
  if (list.empty()) return all;
  all.emplace_back("auto");
  Words targets;
  for (const std::string& target : words_of(lowercase(list), ",")) {
    if (!contains(all, target)) {
      refuse("'{}' is not a target.{} They are: {}.", target,
             suggestion(target == "gpu" ? "cuda" : target, all), join(all));
    }
    if (!contains(targets, target)) targets.push_back(target);
  }
  return targets;
}

// A macro's values, which commas within brackets or quotes do not part.
Words alternatives_of(const std::string& define) {
  const std::size_t equals = define.find('=');
  if (equals == none) return {define};
  const std::string name = define.substr(0, equals + 1);
  Words alternatives{name};
  int depth = 0;
  bool in_quotes = false;
  for (const char c : define.substr(equals + 1)) {
    if (c == '"') in_quotes = !in_quotes;
    if (!in_quotes && std::string_view("([{<").find(c) != none) ++depth;
    if (!in_quotes && std::string_view(")]}>").find(c) != none) depth = std::max(depth - 1, 0);
    if (c == ',' && depth == 0 && !in_quotes) {
      alternatives.push_back(name);
    } else {
      alternatives.back() += c;
    }
  }
  return alternatives;
}

// "16,16" is one block, as it is for `run`. Commas make a list wherever they cannot mean that.
bool is_block_list(const std::string& text, const CommandLine& line) {
  const Words parts = words_of(text, ",");
  double threads = 1;
  for (const std::string& part : parts) {
    threads *= parse_exactly<double>(part).value_or(1);
    if (words_of(part, "x").size() > 1) return true;
  }
  const bool is_flat = !line.threads.empty() && line.threads.find_first_of(",x") == none;
  return is_flat || parts.size() > 3 || threads > most_threads_in_block;
}

Words read_blocks(const CommandLine& line, const BenchLine& extra) {
  Words blocks;
  for (const std::string& text : extra.blocks) {
    for (const std::string& block : is_block_list(text, line) ? words_of(text, ",") : Words{text}) {
      blocks.push_back(block);
    }
  }
  return blocks;
}

// "1000,5000", or "1e3..1e6" with an optional factor, as in "64..1024:2".
std::vector<std::int64_t> read_sizes(const std::string& text) {
  const auto count = [](std::string_view part) { return read_count(part, "Each size of --sweep"); };
  std::vector<std::int64_t> sizes;
  if (const std::size_t dots = text.find(".."); dots == none) {
    for (const std::string& part : words_of(text, ",")) sizes.push_back(count(part));
  } else if (const Words rest = words_of(text.substr(dots + 2), ":"); !rest.empty()) {
    const std::int64_t last = count(rest[0]);
    const std::int64_t factor = rest.size() > 1 ? count(rest.back()) : 10;
    for (std::int64_t size = count(text.substr(0, dots)); size > 0 && size <= last && factor > 1;) {
      sizes.push_back(size);
      if (size != last && size > last / factor) sizes.push_back(last);
      size = size > last / factor ? 0 : size * factor;
    }
  }
  if (sizes.empty()) {
    refuse("--sweep takes sizes as N=1000,5000 or N=1e3..1e6, or with a factor as N=64..1024:2.");
  }
  std::ranges::sort(sizes);
  sizes.erase(std::ranges::unique(sizes).begin(), sizes.end());
  return sizes;
}

// Puts the size wherever `name` stands for a number, and in any parameter of that name.
CommandLine with_size(CommandLine line, const std::string& name, const std::string& size) {
  bool is_used = false;
  const auto set = [&](std::string& text, const std::string& to) {
    is_used |= text != to;
    text = to;
  };
  for (std::string* flag : {&line.grid, &line.block, &line.shared, &line.threads}) {
    set(*flag, substitute(*flag, name, size));
  }
  for (std::string& define : line.defines) {
    if (define.ends_with("=" + name)) set(define, define.substr(0, define.find('=') + 1) + size);
  }
  for (std::string& text : line.expects) {
    const auto [array, value] = split_assignment(text, "--expect NAME=FILE");
    if (is_generator(value)) text = fmt::format("{}={}", array, substitute(value, name, size));
  }
  for (std::string& text : line.values) {
    auto [parameter, value] = split_assignment(text, "NAME=VALUE");
    if (is_generator(value)) {
      Words parts = words_of(value, ":");
      const std::string shape = substitute(parts[1], name, size);
      parts[1] = parameter == name && shape == parts[1] ? size : shape;
      value = join(parts, ":");
    } else if (value == name || parameter == name) {
      value = size;
    }
    is_used |= parameter == name;
    set(text, fmt::format("{}={}", parameter, value));
  }
  // A name that is used nowhere must be a parameter's, or it is a slip that has to be reported.
  (is_used ? line.spare_values : line.values).push_back(fmt::format("{}={}", name, size));
  return line;
}

// Replaces each case by one for each of `choices`.
template <class Choices, class Apply>
void multiply(std::vector<Case>& cases, const Choices& choices, Apply apply) {
  if (choices.empty()) return;
  if (cases.size() * choices.size() > most_cases) refuse("That is over {} cases.", most_cases);
  std::vector<Case> product;
  for (const Case& base : cases) {
    for (const auto& choice : choices) apply(product.emplace_back(base), choice);
  }
  cases = std::move(product);
}

void add_flag(Case& to, std::string_view flag, const std::string& value) {
  to.variant += fmt::format("{}{} {}", to.variant.empty() ? "" : " ", flag, value);
}

}  // namespace

Plan make_plan(const CommandLine& line, const BenchLine& extra) {
  CommandLine base = line;
  base.defines.clear();
  const auto as_option = std::ranges::find_if(
      base.options, [](const std::string& text) { return text.starts_with("target="); });
  if (base.target.empty() && as_option != base.options.end()) {
    base.target = split_assignment(*as_option, "-o KEY=VALUE").second;
    base.options.erase(as_option);
  }
  Plan plan{.cases = {Case{.line = base}},
            .targets = read_targets(base.target),
            .targets_were_named = !base.target.empty(),
            .repeat = extra.repeat};

  std::vector<std::int64_t> sizes;
  if (!extra.sweep.empty()) {
    const auto [name, list] = split_assignment(extra.sweep, "--sweep NAME=SIZES, as in N=1e3..1e8");
    plan.swept = name;
    sizes = read_sizes(list);
  }
  multiply(plan.cases, sizes, [](Case& c, std::int64_t size) { c.size = size; });
  multiply(plan.cases, plan.targets, [](Case& c, const std::string& to) { c.line.target = to; });
  for (const std::string& define : line.defines) {
    const Words values = alternatives_of(define);
    multiply(plan.cases, values, [&](Case& c, const std::string& value) {
      c.line.defines.push_back(value);
      if (values.size() == 1) return;
      c.varied.push_back(value);
      add_flag(c, "-D", value);
    });
  }
  const Words blocks = read_blocks(line, extra);
  multiply(plan.cases, blocks, [&](Case& c, const std::string& block) {
    c.line.block = block;
    if (blocks.size() > 1) add_flag(c, "--block", block);
  });
  for (Case& c : plan.cases) {
    if (c.size) c.line = with_size(c.line, plan.swept, std::to_string(*c.size));
  }
  plan.cases_per_size = plan.cases.size() / std::max<std::size_t>(sizes.size(), 1);
  return plan;
}

}  // namespace jitrun::cli
