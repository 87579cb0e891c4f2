// An archive is read from its end, where a record says where the directory is:
//
//   | header, data | header, data | directory | ZIP64 end record, its locator | end record |
//
// The ZIP64 parts are there if some number is too large for the older fields. minizip 1.1, which
// Debian has, misreads such archives, and libzip would load OpenSSL at each start of the command.
#include "cli/data/zip.h"

#include <cstring>

namespace jitrun::cli {
namespace {

constexpr std::string_view header_mark = "PK\3\4";
constexpr std::string_view entry_mark = "PK\1\2";
constexpr std::string_view end_mark = "PK\5\6";
constexpr std::string_view end64_mark = "PK\6\6";
constexpr std::string_view locator_mark = "PK\6\7";

constexpr std::size_t header_size = 30;
constexpr std::size_t end_size = 22;
constexpr std::size_t end64_size = 56;
constexpr std::size_t locator_size = 20;
constexpr std::size_t longest_comment = 0xffff;

constexpr std::uint16_t zip64_extension = 1;
constexpr std::uint16_t method_stored = 0;
constexpr std::uint16_t method_deflated = 8;
constexpr std::uint64_t best_deflate_ratio = 1032;

constexpr std::size_t chunk_size = 1 << 18;
constexpr const char* damaged = "it is damaged";

// Takes a record's fields in order. They are little-endian, as this machine is.
class ZipRecord {
 public:
  ZipRecord(const Input& archive, std::string_view bytes) : archive_(archive), rest_(bytes) {}

  bool empty() const { return rest_.empty(); }

  std::string_view take(std::size_t count) {
    if (count > rest_.size()) archive_.complain(damaged);
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  template <class Number>
  Number take() {
    Number number = 0;
    std::memcpy(&number, take(sizeof number).data(), sizeof number);
    return number;
  }

  void expect(std::string_view mark) {
    if (take(mark.size()) != mark) archive_.complain(damaged);
  }

 private:
  const Input& archive_;
  std::string_view rest_;
};

// The size is checked before memory is taken for it.
std::string read_range(InputFile& file, std::uint64_t offset, std::uint64_t size) {
  file.seek(offset);
  if (size > file.left()) file.complain(damaged);
  std::string bytes(size, '\0');
  file.read(std::as_writable_bytes(std::span(bytes)));
  return bytes;
}

std::string read_directory_of_zip64(InputFile& file, ZipRecord locator) {
  locator.take(8);  // The mark and a disk's number.
  const std::string bytes = read_range(file, locator.take<std::uint64_t>(), end64_size);
  ZipRecord end(file, bytes);
  end.expect(end64_mark);
  end.take(36);  // Its size, versions, disks and counts of entries.
  const auto size = end.take<std::uint64_t>();
  return read_range(file, end.take<std::uint64_t>(), size);
}

std::string read_directory_bytes(InputFile& file) {
  const std::size_t file_size = file.left();
  const std::size_t tail_size = std::min(file_size, locator_size + end_size + longest_comment);
  const std::string tail_bytes = read_range(file, file_size - tail_size, tail_size);
  const std::string_view tail = tail_bytes;
  const std::size_t at = tail_size < end_size ? none : tail.rfind(end_mark, tail_size - end_size);
  if (at == none) {
    const bool starts_well =
        read_range(file, 0, std::min(file_size, end_size)).starts_with(header_mark);
    file.complain(starts_well ? "it is truncated" : "it is not a ZIP archive");
  }
  if (at >= locator_size && tail.substr(at - locator_size).starts_with(locator_mark)) {
    return read_directory_of_zip64(file, {file, tail.substr(at - locator_size)});
  }
  ZipRecord end(file, tail.substr(at));
  end.take(12);  // The mark, disks and counts of entries.
  const auto size = end.take<std::uint32_t>();
  return read_range(file, end.take<std::uint32_t>(), size);
}

// A number that is all ones in the entry has its true value in the ZIP64 extension.
void widen(ZipEntry& entry, const Input& archive, ZipRecord extensions) {
  const auto is_narrow = [](const std::uint64_t* number) { return *number == UINT32_MAX; };
  const std::array numbers{&entry.size, &entry.packed_size, &entry.offset};
  if (std::ranges::none_of(numbers, is_narrow)) return;
  while (!extensions.empty()) {
    const auto kind = extensions.take<std::uint16_t>();
    ZipRecord values(archive, extensions.take(extensions.take<std::uint16_t>()));
    if (kind != zip64_extension) continue;
    for (std::uint64_t* number : numbers) {
      if (is_narrow(number)) *number = values.take<std::uint64_t>();
    }
  }
}

ZipEntry take_entry(const Input& archive, ZipRecord& directory) {
  ZipEntry entry;
  directory.expect(entry_mark);
  directory.take(4);  // Versions.
  entry.is_encrypted = (directory.take<std::uint16_t>() & 1) != 0;
  entry.method = directory.take<std::uint16_t>();
  directory.take(4);  // The time and the date.
  entry.checksum = directory.take<std::uint32_t>();
  entry.packed_size = directory.take<std::uint32_t>();
  entry.size = directory.take<std::uint32_t>();
  const auto name_size = directory.take<std::uint16_t>();
  const auto extensions_size = directory.take<std::uint16_t>();
  const auto comment_size = directory.take<std::uint16_t>();
  directory.take(8);  // The disk and attributes.
  entry.offset = directory.take<std::uint32_t>();
  entry.name = directory.take(name_size);
  widen(entry, archive, {archive, directory.take(extensions_size)});
  directory.take(comment_size);
  return entry;
}

void seek_data(InputFile& file, const ZipEntry& entry) {
  const std::string bytes = read_range(file, entry.offset, header_size);
  ZipRecord header(file, bytes);
  header.expect(header_mark);
  header.take(22);  // What the directory has told already.
  const std::size_t name_size = header.take<std::uint16_t>();
  const std::size_t extensions_size = header.take<std::uint16_t>();
  file.seek(entry.offset + header_size + name_size + extensions_size);
}

}  // namespace

std::vector<ZipEntry> read_zip_directory(InputFile& file) {
  const std::string bytes = read_directory_bytes(file);
  std::vector<ZipEntry> entries;
  for (ZipRecord directory(file, bytes); !directory.empty();) {
    entries.push_back(take_entry(file, directory));
  }
  return entries;
}

ZipMember::ZipMember(InputFile& file, const ZipEntry& entry, std::string name)
    : Input(std::move(name)),
      file_(file),
      entry_(entry),
      left_(entry.size),
      packed_left_(entry.packed_size) {
  if (entry.is_encrypted) complain("it is encrypted");
  if (entry.method != method_stored && entry.method != method_deflated) {
    complain(fmt::format("it is packed by ZIP's method {}, and not stored or deflated as by NumPy",
                         entry.method));
  }
  seek_data(file, entry);
  const std::uint64_t ratio = entry.method == method_stored ? 1 : best_deflate_ratio;
  if (entry.packed_size > file.left() || entry.size / ratio > entry.packed_size) complain(damaged);
  // A negative size of window asks for deflate's bare data, with no header of zlib's.
  if (inflateInit2(&stream_, -MAX_WBITS) != Z_OK) complain("out of memory");
}

ZipMember::~ZipMember() { ::inflateEnd(&stream_); }

void ZipMember::read(std::span<std::byte> bytes) {
  if (bytes.size() > left_) complain("it is truncated");
  if (bytes.empty()) return;  // zlib would start the checksum anew for a null pointer.
  entry_.method == method_stored ? file_.read(bytes) : unpack(bytes);
  checksum_ = ::crc32_z(checksum_, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
  left_ -= bytes.size();
}

void ZipMember::unpack(std::span<std::byte> bytes) {
  while (!bytes.empty()) {
    if (stream_.avail_in == 0) {
      packed_.resize(std::min(packed_left_, chunk_size));
      file_.read(packed_);
      packed_left_ -= packed_.size();
      stream_.next_in = reinterpret_cast<Bytef*>(packed_.data());
      stream_.avail_in = packed_.size();
    }
    const std::size_t room = std::min(bytes.size(), chunk_size);
    stream_.next_out = reinterpret_cast<Bytef*>(bytes.data());
    stream_.avail_out = room;
    const int status = ::inflate(&stream_, Z_NO_FLUSH);
    bytes = bytes.subspan(room - stream_.avail_out);
    if (status != Z_OK && (status != Z_STREAM_END || !bytes.empty())) complain(damaged);
  }
}

void ZipMember::verify() {
  for (std::vector<std::byte> rest; left_ != 0; read(rest))
    rest.resize(std::min(left_, chunk_size));
  if (checksum_ != entry_.checksum) complain("it is damaged: its checksum is wrong");
}

}  // namespace jitrun::cli
