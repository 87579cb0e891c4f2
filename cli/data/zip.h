// ZIP archives, as far as NumPy uses the format: members are stored or deflated, and sizes and
// offsets may have 64 bits.
#pragma once

#include <zlib.h>

#include "cli/data/input_file.h"

namespace jitrun::cli {

struct ZipEntry {
  std::string name;
  bool is_encrypted = false;
  std::uint16_t method = 0;
  std::uint32_t checksum = 0;
  std::uint64_t packed_size = 0;
  std::uint64_t size = 0;
  std::uint64_t offset = 0;  ///< Of the header that stands before its data.
};

/// Throws ArgumentError if the file is no archive, or a damaged one.
std::vector<ZipEntry> read_zip_directory(InputFile& file);

/// The unpacked bytes of one member. Nothing else may read the file while this lives.
class ZipMember final : public Input {
 public:
  ZipMember(InputFile& file, const ZipEntry& entry, std::string name);
  ~ZipMember() override;

  std::size_t left() const override { return left_; }
  void read(std::span<std::byte> bytes) override;
  /// Reads what is left, and throws ArgumentError unless the whole matches its checksum.
  void verify();

 private:
  void unpack(std::span<std::byte> bytes);

  InputFile& file_;
  ZipEntry entry_;
  std::size_t left_;
  std::size_t packed_left_;
  uLong checksum_ = 0;
  z_stream stream_{};
  std::vector<std::byte> packed_;
};

}  // namespace jitrun::cli
