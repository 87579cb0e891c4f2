// Finding code in a runtime's bundles.
#pragma once

#include <list>
#include <mutex>

#include "runtime/bundle/catalogue.h"
#include "runtime/cache/key.h"
#include "runtime/support/log.h"

namespace jitrun::bundle {

/// Something that the compiler would make of a source.
struct Want {
  CacheKey key;  ///< It names no compiler, machine, header or path, so it holds on any machine.
  const Files& files;
  const Settings& settings;
  bool is_for_host = false;  ///< It is the same for every GPU.

  Platform platform() const;
};

/// One of the headers that `product` was made from, if the source would now include another text.
/// A header that is simply absent has not changed: an application need not ship it.
std::optional<std::string> changed_header(const Product& product, const Want& want);

/// A bundle that turns out to be unusable is one warning, and is then passed over.
class Bundles {
 public:
  Bundles(const std::vector<std::filesystem::path>& paths, const Log& log);

  bool empty() const { return bundles_.empty(); }
  /// The best that can run here, serialized. Its headers that are absent are given to `want.files`.
  std::optional<std::string> find(const Want& want) const;
  /// Why find() gave nothing, and the remedy.
  std::string explain(const Want& want) const;
  /// What is wrong with those that are unusable, with a space before each sentence.
  std::string problems() const;
  /// The text of the bundled source whose path ends most like this one.
  std::optional<std::string> source(const std::filesystem::path& path) const;

 private:
  struct Bundle {
    std::string name;
    std::optional<Archive> archive{};
    std::string problem{};
  };

  /// Calls visit(bundle, archive) for each usable one.
  template <class Visit>
  void for_each(Visit visit) const;
  void set_aside(Bundle& bundle, std::string_view problem) const;
  void set_aside(Bundle& bundle, const Unreadable& error) const;

  const Log& log_;
  mutable std::mutex mutex_;
  mutable std::list<Bundle> bundles_;
};

}  // namespace jitrun::bundle
