#include "dataset.h"

#include <jitrun/error.hpp>

#include <zlib.h>
#include <algorithm>
#include <cerrno>
#include <cstring>
#include <memory>
#include <optional>
#include <string>

namespace {

using std::to_string;
using std::filesystem::path;
using Bytes = std::vector<std::uint8_t>;

[[noreturn]] void refuse(const path& file, const std::string& why) {
  throw jitrun::ArgumentError(file.string() + ": " + why);
}

// zlib passes a file that is not compressed through unchanged.
Bytes read_bytes(const path& file) {
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> in(gzopen(file.c_str(), "rb"), gzclose);
  if (!in) refuse(file, std::strerror(errno));
  constexpr int chunk = 1 << 20;
  Bytes bytes;
  for (int got = chunk; got == chunk;) {
    bytes.resize(bytes.size() + chunk);
    got = gzread(in.get(), &*(bytes.end() - chunk), chunk);
    bytes.resize(bytes.size() - chunk + std::max(got, 0));
  }
  int status = Z_OK;
  const char* message = gzerror(in.get(), &status);  // It starts with the file's name.
  if (status == Z_ERRNO) throw jitrun::ArgumentError(message);
  if (status != Z_OK) throw jitrun::ArgumentError(message + std::string(" in the gzip data"));
  if (bytes.empty()) refuse(file, "the file is empty");
  return bytes;
}

std::optional<path> find_file(const path& folder, const std::string& name) {
  // Some unpackers give train-images.idx3-ubyte.
  std::string dotted = name;
  if (const auto dash = name.find("-idx"); dash != std::string::npos) dotted[dash] = '.';
  for (const std::string& spelling : {name, name + ".gz", dotted}) {
    if (exists(folder / spelling)) return folder / spelling;
  }
  return {};
}

path need_file(const path& folder, const std::string& name) {
  const std::optional<path> file = find_file(folder, name);
  if (!file) refuse(folder, "there is no " + name + " or " + name + ".gz");
  return *file;
}

struct Idx {
  std::vector<std::int64_t> extents;
  Bytes values;
};

// Two zero bytes, a type, a rank, each extent in 32 big-endian bits, and then the values.
Idx read_idx(const path& file) {
  constexpr int unsigned_bytes = 8;
  Bytes bytes = read_bytes(file);
  if (bytes.size() < 4 || bytes[0] != 0 || bytes[1] != 0) {
    refuse(file, "this is not an IDX file, which starts with two zero bytes, a type and a rank");
  }
  if (bytes[2] != unsigned_bytes) {
    refuse(file, "its values have type " + to_string(bytes[2]) + ", not 8 (unsigned bytes)");
  }
  const std::int64_t header = 4 + 4 * bytes[3], held = std::ssize(bytes) - header;
  if (held < 0) refuse(file, "the file ends within its header");

  Idx idx;
  double promised = 1;  // It cannot overflow to a plausible number, as an integer can.
  std::string promise;
  for (int at = 4; at < header; at += 4) {
    std::int64_t extent = 0;
    for (int k = 0; k < 4; ++k) extent = extent << 8 | bytes[at + k];
    idx.extents.push_back(extent);
    promised *= static_cast<double>(extent);
    promise += (promise.empty() ? "" : " x ") + to_string(extent);
  }
  if (promised == 0 || idx.extents.empty()) refuse(file, "its header promises no values");
  if (promised != static_cast<double>(held)) {
    refuse(file, "its header promises " + promise + " values, but it holds " + to_string(held));
  }
  bytes.erase(bytes.begin(), bytes.begin() + header);
  idx.values = std::move(bytes);
  return idx;
}

Examples read_idx_pair(const path& folder, const std::string& prefix) {
  const path image_file = need_file(folder, prefix + "-images-idx3-ubyte");
  const path label_file = need_file(folder, prefix + "-labels-idx1-ubyte");
  Idx images = read_idx(image_file), labels = read_idx(label_file);
  if (images.extents.size() != 3) {
    refuse(image_file, "images have 3 dimensions, not " + to_string(images.extents.size()));
  }
  if (labels.extents.size() != 1) {
    refuse(label_file, "labels have 1 dimension, not " + to_string(labels.extents.size()));
  }
  if (labels.extents[0] != images.extents[0]) {
    refuse(label_file, "it has " + to_string(labels.extents[0]) + " labels for " +
                           to_string(images.extents[0]) + " images");
  }
  return {{images.extents[1], images.extents[2], 1},
          std::move(images.values),
          std::move(labels.values)};
}

Dataset read_idx_folder(const path& folder) {
  Dataset data{read_idx_pair(folder, "train"), read_idx_pair(folder, "t10k")};
  if (data.train.shape != data.test.shape) {
    refuse(folder, "the training and test images differ in size");
  }
  data.classes = 1 + std::ranges::max(data.train.labels);
  if (const int label = std::ranges::max(data.test.labels); label >= data.classes) {
    refuse(folder, "a test image has label " + to_string(label) +
                       ", but the training labels end at " + to_string(data.classes - 1));
  }
  return data;
}

constexpr Shape cifar_shape{32, 32, 3};
constexpr int cifar_classes = 10;

// Each record is a label, and then a plane of red, of green and of blue.
void append_cifar(const path& file, Examples& examples) {
  constexpr std::int64_t record = 1 + cifar_shape.size();
  constexpr std::int64_t plane = cifar_shape.height * cifar_shape.width;
  const Bytes bytes = read_bytes(file);
  if (bytes.size() % record != 0) {
    refuse(file, "its " + to_string(bytes.size()) +
                     " bytes are not a whole number of CIFAR-10's 3073-byte records");
  }
  for (std::int64_t at = 0; at < std::ssize(bytes); at += record) {
    if (bytes[at] >= cifar_classes) {
      refuse(file, "record " + to_string(at / record + 1) + " has label " + to_string(bytes[at]) +
                       ", but CIFAR-10's are 0 to 9");
    }
    examples.labels.push_back(bytes[at]);
    for (std::int64_t pixel = at + 1; pixel <= at + plane; ++pixel) {
      examples.pixels.insert(examples.pixels.end(),
                             {bytes[pixel], bytes[pixel + plane], bytes[pixel + 2 * plane]});
    }
  }
}

Dataset read_cifar_folder(const path& folder) {
  Dataset data{{cifar_shape}, {cifar_shape}, cifar_classes};
  for (int k = 1; k <= 5; ++k) {
    append_cifar(need_file(folder, "data_batch_" + to_string(k) + ".bin"), data.train);
  }
  append_cifar(need_file(folder, "test_batch.bin"), data.test);
  return data;
}

}  // namespace

void Examples::keep(std::int64_t most) {
  labels.resize(std::min(count(), most));
  pixels.resize(count() * shape.size());
}

Dataset read_dataset(const path& folder) {
  if (!is_directory(folder)) refuse(folder, "there is no such folder");
  if (find_file(folder, "train-images-idx3-ubyte")) return read_idx_folder(folder);
  if (find_file(folder, "data_batch_1.bin")) return read_cifar_folder(folder);
  if (find_file(folder, "data_batch_1")) {
    refuse(folder, "this is CIFAR-10's Python version. Download its binary version");
  }
  refuse(folder, "there is neither train-images-idx3-ubyte (IDX) nor data_batch_1.bin (CIFAR-10)");
}
