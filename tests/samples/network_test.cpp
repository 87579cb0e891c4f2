// The convolutional network of samples/network, as a user runs it.
#include <unistd.h>
#include <nlohmann/json.hpp>
#include <random>

#include "tests/support/support.h"

namespace jitrun::test {
namespace {

TEST_SUITE_BEGIN("network");

using Words = std::vector<std::string>;

Finished run_network(Words words) {
  words.insert(words.begin(), binary_folder() / "sample-network");
  return run_process(words);
}

double accuracy(Target target, Words words) {
  if (target == Target::cuda) need_gpu();
  words.insert(words.end(), {"--target", std::string(name(target)), "--json"});
  const Finished finished = run_network(words);
  REQUIRE_MESSAGE(finished.status == 0, finished.err);
  CHECK_HAS(finished.err, "epoch 1: 100%, loss ", "examples a second");
  return nlohmann::json::parse(finished.out).at(std::string(name(target))).at("accuracy");
}

std::string idx(const std::vector<std::uint32_t>& extents, const std::string& values) {
  std::string bytes{0, 0, 8, static_cast<char>(extents.size())};
  for (const std::uint32_t extent : extents) {
    for (const int shift : {24, 16, 8, 0}) bytes += static_cast<char>(extent >> shift);
  }
  return bytes + values;
}

// Noise, in which the label says which third of the bytes is brighter. For CIFAR-10 that is a
// colour, and for an IDX file a band of rows.
std::string picture(int label, int size, std::mt19937& random) {
  std::string bytes(size, 0);
  for (int i = 0; i < size; ++i) {
    bytes[i] = static_cast<char>(random() % 128 + (3 * i / size == label ? 127 : 0));
  }
  return bytes;
}

constexpr const char* train_images = "train-images-idx3-ubyte";
constexpr const char* train_labels = "train-labels-idx1-ubyte";

struct IdxFolder : Scratch {
  explicit IdxFolder(std::uint32_t height = 18, std::uint32_t width = 21) {
    std::mt19937 random;
    for (const auto& [prefix, count] : {std::pair{"train", 100U}, {"t10k", 31U}}) {
      std::string images, labels;
      for (int n = 0; std::cmp_less(n, count); ++n) {
        labels += static_cast<char>(n % 3);
        images += picture(n % 3, height * width, random);
      }
      write(fmt::format("{}-images-idx3-ubyte", prefix), idx({count, height, width}, images));
      write(fmt::format("{}-labels-idx1-ubyte", prefix), idx({count}, labels));
    }
  }
  /// Returns the compressed bytes.
  std::string gzip(const std::string& name) const {
    REQUIRE(run_process({"/bin/gzip", path() / name}).status == 0);
    return read_file(path() / (name + ".gz"));
  }
};

struct CifarFolder : Scratch {
  CifarFolder() {
    std::mt19937 random;
    for (int file = 0; file <= 5; ++file) {
      std::string records;
      for (int n = 0; n < 20; ++n)
        records += static_cast<char>(n % 3) + picture(n % 3, 3072, random);
      write(file == 0 ? "test_batch.bin" : fmt::format("data_batch_{}.bin", file), records);
    }
  }
};

std::string complaint(const Words& words) {
  const Finished finished = run_network(words);
  CHECK(finished.status == 2);
  CHECK(finished.out.empty());
  return finished.err;
}

template <class Folder>
std::string complaint_with(const std::string& file, const std::string& bytes) {
  const Folder folder;
  folder.write(file, bytes);
  return complaint({folder.path()});
}

TEST_CASE("the loss is that of plain loops, and the gradient that of central differences") {
  on_every_target([](Target target) {
    if (target == Target::cuda) need_gpu();
    const Finished finished = run_network({"--check", "--target", std::string(name(target))});
    CHECK_MESSAGE(finished.status == 0, finished.out, finished.err);
    CHECK_HAS(finished.out, ": right");
  });
}

TEST_CASE("every kernel compiles for cuda") {
  on_cuda([] {
    const auto file = binary_folder() / "sample-kernels/network/kernels.cpp";
    const auto entries = load_file(file).entries();
    CHECK(entries.size() == 8);
    for (const std::string& entry : entries) {
      const bool has_sizes = has("convolve input_gradient weight_gradient", entry);
      const std::string name =
          entry + (has_sizes ? "<Sizes<9, 8, 3, 5, 5, 16>, float>" : "<float>");
      const Finished finished =
          run_jitrun({"check", file, "--entry", name, "-D", "BLOCK=4", "-D", "GRADIENT_SHARES=2",
                      "--target", "cuda", "-o", "arch=sm_90"});
      CHECK_MESSAGE(finished.status == 0, finished.err);
      CHECK_MESSAGE(!has(finished.err, "warning"), finished.err);
    }
  });
}

TEST_CASE("it learns from IDX files, compressed or not, and from CIFAR-10's") {
  const IdxFolder grey;
  grey.gzip(train_images);
  const CifarFolder colour;
  on_every_target([&](Target target) {
    CHECK(accuracy(target, {grey.path(), "--batch", "14", "--epochs", "4"}) > 0.9);
    CHECK(accuracy(target, {colour.path(), "--batch", "14", "--epochs", "3"}) > 0.9);
  });
}

TEST_CASE("it reaches 85% on Fashion-MNIST, from a third of the examples") {
  if (::access("/usr/share/datasets/fashion-mnist", R_OK) != 0) {
    return skip("Fashion-MNIST is not installed");
  }
  on_targets({Target::parallel, Target::cuda},
             [](Target target) { CHECK(accuracy(target, {"--examples", "20000"}) > 0.85); });
}

TEST_CASE("a bad IDX file is refused, with its name and the cause") {
  const auto images = [](const std::string& bytes) {
    return complaint_with<IdxFolder>(train_images, bytes);
  };
  CHECK_HAS(images(""), train_images, "empty");
  CHECK_HAS(images("<html>"), train_images, "not an IDX file");
  CHECK_HAS(images({0, 0, 13, 3}), "type 13");
  CHECK_HAS(images(idx({1, 2, 2}, "").substr(0, 9)), "ends within its header");
  CHECK_HAS(images(idx({1, 2, 2}, "abc")), "promises 1 x 2 x 2 values, but it holds 3");
  CHECK_HAS(images(idx({1, 2, 2}, "abcde")), "but it holds 5");
  CHECK_HAS(images(idx({1U << 31, 1U << 31, 4}, "")), "promises 2147483648 x 2147483648 x 4");
  CHECK_HAS(images(idx({0, 28, 28}, "")), "no values");
  CHECK_HAS(images(idx({4}, "abcd")), "images have 3 dimensions, not 1");
  CHECK_HAS(images(idx({100, 1, 1}, std::string(100, 0))), "differ in size");

  const auto labels = [](const std::string& bytes) {
    return complaint_with<IdxFolder>(train_labels, bytes);
  };
  CHECK_HAS(labels(idx({2}, "ab")), train_labels, "2 labels for 100 images");
  CHECK_HAS(labels(idx({1, 1}, "a")), "labels have 1 dimension, not 2");
  CHECK_HAS(labels(idx({100}, std::string(100, 1))), "label 2, but the training labels end at 1");
  CHECK_HAS(complaint({IdxFolder(15, 28).path()}), "15 x 28, but the network needs 16 x 16");
}

TEST_CASE("damaged gzip data is refused") {
  const IdxFolder folder;
  const std::string compressed = fmt::format("{}.gz", train_images);
  std::string bytes = folder.gzip(train_images);
  folder.write(compressed, bytes.substr(0, bytes.size() / 2));
  CHECK_HAS(complaint({folder.path()}), train_images, "unexpected end of file in the gzip data");
  bytes[bytes.size() / 2] ^= 1;
  folder.write(compressed, bytes);
  CHECK_HAS(complaint({folder.path()}), train_images, "in the gzip data");
}

TEST_CASE("a bad CIFAR-10 file, a missing file and a bad option are refused") {
  CHECK_HAS(complaint_with<CifarFolder>("data_batch_2.bin", std::string(3074, 0)),
            "data_batch_2.bin: its 3074 bytes are not a whole number");
  CHECK_HAS(complaint_with<CifarFolder>("test_batch.bin", std::string(3073, 10)),
            "test_batch.bin: record 1 has label 10");
  CHECK_HAS(complaint_with<Scratch>("data_batch_1.bin", std::string(3073, 0)),
            "no data_batch_2.bin");
  CHECK_HAS(complaint_with<Scratch>("data_batch_1", "a pickle"), "Python version");
  CHECK_HAS(complaint_with<Scratch>(train_images, "x"), "no train-labels-idx1-ubyte");
  CHECK_HAS(complaint({Scratch().path()}), "there is neither");
  CHECK_HAS(complaint({Scratch() / "absent"}), "no such folder");
  CHECK_HAS(complaint({"--batch", "0"}), "--batch takes a positive count, not '0'");
  CHECK_HAS(complaint({"--target", "gpu"}), "cpu, parallel or cuda, not 'gpu'");
  CHECK_HAS(complaint({"--epoks", "1"}), "--epoks", "usage:");
}

TEST_SUITE_END();

}  // namespace
}  // namespace jitrun::test
