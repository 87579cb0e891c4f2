// Call records: what a program registered and compiled, in terms of the public API alone, so that
// any release can do the same again. docs/bundles.md has the format.
#pragma once

#include <jitrun/options.hpp>

#include "runtime/bundle/sketch.h"
#include "runtime/contract/files.h"
#include "runtime/contract/module_info.h"

namespace jitrun::bundle {

/// The method that was called.
enum class Step : std::uint8_t { function, variables, signatures, compile, pointer };

struct RecordedCall {
  Step step = Step::function;
  std::string entry{};
  std::vector<Sketch> arguments{};
  std::optional<Sketch> out{};  ///< CallOptions::out, or the result of a pointer's function.

  bool operator==(const RecordedCall&) const = default;
};

struct RecordedSource {
  std::string working_folder;
  std::string path;
  std::string text;
  Options options;
  Files::Texts headers{};  ///< From add_header.
  Files::Texts files{};    ///< The user's headers on disk, by their paths from the source's folder.
  std::vector<RecordedCall> calls{};

  bool is_file() const { return path != Files::unnamed; }
  std::filesystem::path full_path() const {
    return (std::filesystem::path(working_folder) / path).lexically_normal();
  }
};

/// What RecordedSource::files holds of these.
Files::Texts headers_on_disk(const Files& files, const std::vector<Dependency>& dependencies);

using Record = std::vector<RecordedSource>;

/// Whether the two have different texts of one source file, or of its headers.
bool conflict(const RecordedSource& a, const RecordedSource& b);
/// Where the record has this source already, the calls join its own.
void merge(Record& record, RecordedSource source);

std::string to_text(const Record& record);
/// Throws Unreadable.
Record read_record(std::string_view text);

/// The file that JITRUN_RECORD names, which any number of processes add to.
class RecordFile {
 public:
  /// Throws OptionError if the file holds something else, or cannot be written.
  explicit RecordFile(const std::filesystem::path& path);
  /// Throws the same.
  void add(std::optional<RecordedSource> source) const;

 private:
  std::filesystem::path path_;
};

}  // namespace jitrun::bundle
