// Making bundles: files of compiled code, with which a program needs no compiler.
#pragma once

#include <jitrun/runtime.hpp>

namespace jitrun {

struct BundleOptions {
  /// Of x86-64, x86-64-v2, x86-64-v3 and x86-64-v4. By default those of the bundles that are
  /// added, or else the last three.
  std::vector<std::string> cpus{};
  /// Such as sm_90. By default those of the bundles that are added, or else sm_75, sm_80 and sm_90.
  std::vector<std::string> archs{};
  /// These two are as in RuntimeOptions.
  std::filesystem::path cache_dir{};
  std::function<void(LogLevel, std::string_view)> log{};
};

/// Gathers calls, and compiles each for every processor and GPU that was asked for. It needs the
/// compiler, and NVRTC for cuda, but no GPU. Copies refer to one writer.
class JITRUN_API BundleWriter {
 public:
  /// Throws OptionError for a name that is no processor level or architecture.
  explicit BundleWriter(const BundleOptions& options = {});

  /// What is registered and compiled with this runtime goes in. It runs nothing.
  Runtime runtime() const;
  /// So do the calls in a file that JITRUN_RECORD wrote, or in a bundle of any release.
  void add(const std::filesystem::path& path) const;
  /// Replaces the file whole, or throws and leaves it as it was.
  void write(const std::filesystem::path& path) const;

 private:
  class JITRUN_HIDDEN Impl;
  detail::Handle<Impl> impl_;
};

struct BundleInfo {
  struct Entry {
    std::string description;  ///< The entry, its argument types and its target.
    std::string platform;     ///< Such as "x86-64-v3", or "x86-64-v2, sm_90, CUDA 13".
    std::int64_t bytes = 0;
  };

  std::string release;     ///< Of the library that made it.
  bool is_usable = false;  ///< Whether that is this library. If not, no entries are listed.
  std::vector<std::filesystem::path> files;  ///< Where its sources and headers were read from.
  std::vector<Entry> entries;
};

/// Checks all of the file. Throws ArgumentError if it is no bundle, or is damaged.
JITRUN_API BundleInfo bundle_info(const std::filesystem::path& path);

}  // namespace jitrun
