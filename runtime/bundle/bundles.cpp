#include "runtime/bundle/bundles.h"

#include <algorithm>
#include <set>

#include "runtime/bundle/difference.h"
#include "runtime/contract/backend.h"
#include "runtime/support/text.h"

namespace jitrun::bundle {
namespace {

namespace fs = std::filesystem;

// A larger file would delay the start, so each of its parts is checked only when it is used.
constexpr std::size_t most_bytes_checked_at_once = 1 << 20;

// Where else a search for this header could now end. The name that the source gives it is some tail
// of its path.
std::vector<fs::path> namesakes(const fs::path& header, const Product& product,
                                const Settings& settings) {
  std::set<fs::path> folders{Files::memory_folder, "."};
  folders.insert(settings.include_dirs.begin(), settings.include_dirs.end());
  std::vector<fs::path> paths;
  const std::vector<fs::path> components(header.begin(), header.end());
  fs::path tail;
  for (const fs::path& component : components | std::views::reverse) {
    if (component.is_absolute() || component == Files::memory_folder) break;
    tail = tail.empty() ? component : component / tail;
    for (const fs::path& folder : folders) paths.push_back(folder / tail);
  }
  // Those that the compile read, or looked for, are judged in their own right.
  std::erase_if(paths, [&](const fs::path& path) {
    return std::ranges::any_of(product.headers, [&](const Dependency& known) {
      return fs::path(known.path).lexically_normal() == path.lexically_normal();
    });
  });
  return paths;
}

std::set<std::string_view> texts_of(const Product& product) {
  std::set<std::string_view> digests{""};
  for (const Dependency& header : product.headers) digests.insert(header.digest);
  return digests;
}

int components_in_common(const fs::path& a, const fs::path& b) {
  const auto backwards = [](const fs::path& path) {
    std::vector<fs::path> components(path.begin(), path.end());
    std::ranges::reverse(components);
    return components;
  };
  const std::vector<fs::path> x = backwards(a.lexically_normal()), y = backwards(b);
  return static_cast<int>(std::ranges::mismatch(x, y).in1 - x.begin());
}

}  // namespace

Platform Want::platform() const {
  return backend(is_for_host ? Target::cpu : settings.target).platform(settings);
}

std::optional<std::string> changed_header(const Product& product, const Want& want) {
  // A header may move, as from a file on the build machine to add_header in the application.
  const auto is_only_moved = [&](const fs::path& path, const std::string& text) {
    auto of_that_name =
        product.headers | std::views::filter([&](const Dependency& header) {
          return !header.digest.empty() && fs::path(header.path).filename() == path.filename();
        });
    return !of_that_name.empty() &&
           std::ranges::all_of(of_that_name, std::bind_front(std::equal_to(), digest(text)),
                               &Dependency::digest);
  };
  for (const auto& [path, bundled, is_system] : product.headers) {
    if (const std::string* text = want.files.read(path)) {
      if (bundled.empty() ? !is_only_moved(path, *text) : digest(*text) != bundled) return path;
      continue;
    }
    if (bundled.empty()) continue;
    // Beside the very file that was bundled, a header is not unshipped but deleted.
    std::error_code absent;
    if (product.source == want.files.full_path() && fs::exists(product.source, absent) &&
        !path.starts_with(Files::memory_folder) && fs::path(path).is_relative()) {
      return path;
    }
    for (const fs::path& other : namesakes(path, product, want.settings)) {
      const std::string* text = want.files.read(other.native());
      if (text != nullptr && digest(*text) != bundled) return other;
    }
  }
  return std::nullopt;
}

Bundles::Bundles(const std::vector<fs::path>& paths, const Log& log) : log_(log) {
  for (const fs::path& path : paths) {
    Bundle& bundle = bundles_.emplace_back(Bundle{path});
    try {
      const Archive& archive = bundle.archive.emplace(path);
      if (archive.size() <= most_bytes_checked_at_once) archive.verify();
      if (const std::string release = archive.at(release_part); release != own_release()) {
        set_aside(bundle, fmt::format("is of another release: jitrun {0} made it, and this is {1}. "
                                      "Rebuild it with 'jitrun bundle {2} --output {2}'",
                                      release, own_release(), bundle.name));
      }
    } catch (const Unreadable& error) {
      set_aside(bundle, error);
    }
  }
}

void Bundles::set_aside(Bundle& bundle, std::string_view problem) const {
  bundle.archive.reset();
  bundle.problem = fmt::format("The bundle {} {}.", bundle.name, problem);
  log_.write(LogLevel::warning, "warning: {}", bundle.problem);
}

void Bundles::set_aside(Bundle& bundle, const Unreadable& error) const {
  set_aside(bundle, fmt::format("{}. Put a whole copy there, or make it again with 'jitrun bundle'",
                                error.what()));
}

template <class Visit>
void Bundles::for_each(Visit visit) const {
  const std::scoped_lock lock(mutex_);
  for (Bundle& bundle : bundles_) {
    try {
      if (bundle.archive) visit(bundle, *bundle.archive);
    } catch (const Unreadable& error) {
      set_aside(bundle, error);
    }
  }
}

std::optional<std::string> Bundles::find(const Want& want) const {
  struct Candidate {
    const Bundle* bundle;
    Product product;
    std::pair<int, int> rank;
  };
  // Sources with one text may have had different headers, so the likest path comes first.
  std::vector<Candidate> candidates;
  for_each([&](const Bundle& bundle, const Archive& archive) {
    const auto part = archive.find(part_for(want.key));
    if (!part) return;
    const Platform here = want.platform();
    std::vector<Product> products = decode<Shelf>(*part).products;
    for (Product& product : products) {
      const int fit = fitness(product.platform, here);
      if (fit == 0 || changed_header(product, want)) continue;
      const int likeness = product.headers.empty()
                               ? 0
                               : components_in_common(want.files.full_path(), product.source);
      candidates.push_back({&bundle, std::move(product), {likeness, fit}});
    }
  });
  if (candidates.empty()) return std::nullopt;
  const Candidate& best = *std::ranges::max_element(candidates, {}, &Candidate::rank);
  const auto is_as_good = [&](const Candidate& other) {
    return other.rank == best.rank && texts_of(other.product) != texts_of(best.product);
  };
  if (std::ranges::any_of(candidates, is_as_good)) return std::nullopt;

  std::optional<std::string> found;
  for_each([&](const Bundle& bundle, const Archive& archive) {
    if (&bundle != best.bundle) return;
    const Product& product = best.product;
    for (const Dependency& header : product.headers) {
      if (!header.digest.empty() && want.files.read(header.path) == nullptr)
        want.files.supply(header.path, archive.at(std::string(code_folder) + header.digest));
    }
    found = with_file_renamed(archive.at(product.part), fs::path(product.source).filename(),
                              want.files.main());
  });
  return found;
}

std::string Bundles::explain(const Want& want) const {
  std::string nearest;
  int least = std::numeric_limits<int>::max();
  for_each([&](const Bundle& bundle, const Archive& archive) {
    for (const std::string& name : archive.names_in(key_folder)) {
      const Difference difference = difference_of(decode<Shelf>(archive.at(name)), want);
      if (difference.size >= least) continue;
      least = difference.size;
      nearest = fmt::format(
          " The nearest entry, in {0}, is {1}. To add the call, run with JITRUN_RECORD=calls.json, "
          "and then 'jitrun bundle {0} calls.json --output {0}'.",
          bundle.name, difference.text);
    }
  });
  std::string text = fmt::format("No bundle holds {}.", describe(want));
  if (empty()) text += " None was given: set RuntimeOptions::bundles or JITRUN_BUNDLES.";
  return text + problems() + nearest;
}

std::string Bundles::problems() const {
  const std::scoped_lock lock(mutex_);
  std::string text;
  for (const Bundle& bundle : bundles_) {
    if (!bundle.problem.empty()) text += " " + bundle.problem;
  }
  return text;
}

std::optional<std::string> Bundles::source(const fs::path& path) const {
  std::multimap<int, std::pair<std::string, std::string>, std::greater<>> by_likeness;
  for_each([&](const Bundle& bundle, const Archive& archive) {
    const auto part = archive.find(part_for(path));
    if (!part) return;
    for (auto& [bundled, text] : decode<Files::Texts>(*part))
      by_likeness.insert(
          {components_in_common(path, bundled), {bundled + " in " + bundle.name, std::move(text)}});
  });
  if (by_likeness.empty()) return std::nullopt;
  const auto& [most, best] = *by_likeness.begin();
  for (const auto& [likeness, other] : by_likeness) {
    if (likeness != most || other.second == best.second) continue;
    raise<ArgumentError>("There is no file {}, and it may be {} or {}, which differ.",
                         path.string(), best.first, other.first);
  }
  return best.second;
}

}  // namespace jitrun::bundle
