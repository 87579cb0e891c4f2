// Labelled images, read from IDX files or from CIFAR-10's binary format.
#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

struct Shape {
  std::int64_t height = 0, width = 0, channels = 0;

  constexpr std::int64_t size() const { return height * width * channels; }
  bool operator==(const Shape&) const = default;
};

struct Examples {
  Shape shape;
  std::vector<std::uint8_t> pixels;  ///< Indexed (example, y, x, channel).
  std::vector<std::uint8_t> labels;

  std::int64_t count() const { return std::ssize(labels); }
  /// Drops all but the first `most`.
  void keep(std::int64_t most);
};

struct Dataset {
  Examples train, test;
  int classes = 0;
};

/// Reads a folder whose files are named as MNIST's or as CIFAR-10's are, with or without gzip.
/// Throws jitrun::ArgumentError, with the file and what is wrong with it.
Dataset read_dataset(const std::filesystem::path& folder);
