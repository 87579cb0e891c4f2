#include "cli/data/output_file.h"

#include <unistd.h>
#include <random>

#include "cli/data/npy.h"
#include "cli/data/numbers.h"
#include "cli/data/picture.h"
#include "cli/interrupts.h"

namespace jitrun::cli {
namespace {

namespace fs = std::filesystem;

const char* no_objection(const Array&) { return nullptr; }

const char* text_objection(const Array& array) {
  return array.shape().size() > 2 ? "text has two dimensions at most; use .npy" : nullptr;
}

template <char separator>
bool write_text(std::FILE* file, const Array& array) {
  const std::int64_t columns = array.shape().size() == 2 ? array.shape()[1] : 1;
  // As 0 and 1, which every reader of numbers takes.
  const DType dtype = array.dtype() == DType::bool_ ? DType::uint8 : array.dtype();
  for (std::int64_t k = 0; k < array.size(); ++k) {
    const std::string field =
        number_text(dtype, element_at(array, k)) + ((k + 1) % columns == 0 ? '\n' : separator);
    if (std::fputs(field.c_str(), file) == EOF) return false;
  }
  return true;
}

}  // namespace

struct OutputFile::Format {
  std::string_view extension;
  const char* (*objection)(const Array&);
  bool (*write)(std::FILE*, const Array&);
  std::string (*change)(const Array&) = nullptr;  // For a format that cannot keep every value.
};

const OutputFile::Format& OutputFile::find_format() const {
  static constexpr Format formats[] = {{".npy", no_objection, write_npy},
                                       {".csv", text_objection, write_text<','>},
                                       {".tsv", text_objection, write_text<'\t'>},
                                       {".txt", text_objection, write_text<' '>},
                                       {".png", png_objection, write_png, png_rescaling}};
  Words known;
  for (const Format& format : formats) {
    if (lowercase(shown_.string()).ends_with(format.extension)) return format;
    known.emplace_back(format.extension);
  }
  complain(fmt::format("the name must end in one of {}", join(known)));
}

OutputFile::OutputFile(const fs::path& path)
    : shown_(path), format_(find_format()), destination_(fs::absolute(path)) {
  std::error_code error;
  for (int links = 0; links < 40 && fs::is_symlink(destination_, error); ++links) {
    destination_ = destination_.parent_path() / fs::read_symlink(destination_);
  }
  destination_ = fs::weakly_canonical(destination_, error);
  if (error) complain(error.message());
  if (fs::exists(destination_, error)) {
    if (!fs::is_regular_file(destination_, error)) complain("it is not a regular file");
    if (::access(destination_.c_str(), W_OK) != 0) complain(last_error());
  }
  staged_ =
      destination_.parent_path() / fmt::format(".jitrun-{:08x}.partial", std::random_device()());
  remove_on_interrupt(staged_);
  // Only trying shows that a folder takes new files.
  std::fclose(create());
  ::unlink(staged_.c_str());
}

OutputFile::~OutputFile() { ::unlink(staged_.c_str()); }

void OutputFile::complain(std::string_view problem) const {
  refuse("cannot save {}: {}", shown_.string(), problem);
}

std::FILE* OutputFile::create() const {
  std::FILE* file = std::fopen(staged_.c_str(), "wbx");
  if (file == nullptr) complain(last_error());
  return file;
}

void OutputFile::check_fit(const Array& array) const {
  if (const char* objection = format_.objection(array)) {
    complain(fmt::format("the array is {}, but {}", describe(array), objection));
  }
}

std::string OutputFile::note_on(const Array& array) const {
  const std::string change = format_.change != nullptr ? format_.change(array) : "";
  return change.empty() ? "" : fmt::format("note: saved {}; {}", shown_.string(), change);
}

void OutputFile::stage(const Array& array) {
  check_fit(array);
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(create(), std::fclose);
  std::error_code absent;
  const fs::file_status old = fs::status(destination_, absent);
  if (!absent) fs::permissions(staged_, old.permissions());
  // Old contents are given up only for new ones that have reached the disk.
  if (!format_.write(file.get(), array) || std::fflush(file.get()) != 0 ||
      (!absent && ::fsync(::fileno(file.get())) != 0)) {
    complain(last_error());
  }
}

void OutputFile::publish() {
  if (std::rename(staged_.c_str(), destination_.c_str()) != 0) complain(last_error());
}

}  // namespace jitrun::cli
