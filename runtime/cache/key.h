// Cache keys: printable, tagged lists of everything that a result depends on.
#pragma once

#include <string>
#include <string_view>

namespace jitrun {

/// 128 bits of XXH3, as 32 hexadecimal digits.
std::string digest(std::string_view bytes);

class CacheKey {
 public:
  /// `kind` becomes the file's extension; `description` is what a listing shows.
  CacheKey(std::string_view kind, std::string_view description);

  /// Long or unprintable values enter as their digests.
  CacheKey& add(std::string_view tag, std::string_view value);

  const std::string& kind() const { return kind_; }
  std::string_view description() const {
    return std::string_view(text_).substr(0, text_.find('\n'));
  }
  const std::string& text() const { return text_; }
  std::string file_name() const { return digest(text_) + "." + kind_; }

  static constexpr std::string_view prelude = "prelude";
  static constexpr std::string_view module = "module";
  static constexpr std::string_view kernel = "kernel";
  static constexpr std::string_view manifest = "manifest";
  static constexpr std::string_view timings = "timings";

 private:
  std::string kind_;
  std::string text_;
};

}  // namespace jitrun
