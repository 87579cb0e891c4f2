#include "runtime/bundle/bundles.h"

#include <algorithm>

#include "runtime/bundle/difference.h"
#include "runtime/contract/backend.h"
#include "runtime/support/text.h"

namespace jitrun::bundle {
namespace {

namespace fs = std::filesystem;

// A larger file would delay the start, so each of its parts is checked only when it is used.
constexpr std::size_t most_bytes_checked_at_once = 1 << 20;

// Where else a search for this header could now end.
std::vector<fs::path> namesakes(const fs::path& header, const Settings& settings) {
  std::vector<fs::path> folders{Files::memory_folder, "."};
  folders.insert(folders.end(), settings.include_dirs.begin(), settings.include_dirs.end());
  std::vector<fs::path> paths;
  for (const fs::path& home : folders) {
    const fs::path name = header.lexically_normal().lexically_relative(home.lexically_normal());
    if (name.empty() || *name.begin() == "..") continue;
    for (const fs::path& folder : folders) paths.push_back(folder / name);
  }
  return paths;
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
    for (const fs::path& other : namesakes(path, want.settings)) {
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
  std::optional<std::string> found;
  int best = 0;
  for_each([&](const Bundle&, const Archive& archive) {
    const auto part = archive.find(part_for(want.key));
    if (!part) return;
    const Platform here = want.platform();
    const auto fit = [&](const Product& product) { return fitness(product.platform, here); };
    std::vector<Product> products = decode<Shelf>(*part).products;
    std::ranges::sort(products, std::greater(), fit);
    for (const Product& product : products) {
      if (fit(product) <= best || changed_header(product, want)) continue;
      found = with_file_renamed(archive.at(product.part), product.main, want.files.main());
      best = fit(product);
    }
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
      nearest = fmt::format(" The nearest entry, in {}, is {}. To add to it, run 'jitrun bundle'.",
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
  std::optional<std::string> found;
  int best = 0;
  for_each([&](const Bundle&, const Archive& archive) {
    const auto part = archive.find(part_for(path));
    if (!part) return;
    for (auto& [bundled, text] : decode<Files::Texts>(*part)) {
      const int likeness = components_in_common(path, bundled);
      if (likeness == best && found != text) found.reset();  // There is no telling which is meant.
      if (likeness > best) found = std::move(text);
      best = std::max(best, likeness);
    }
  });
  return found;
}

}  // namespace jitrun::bundle
