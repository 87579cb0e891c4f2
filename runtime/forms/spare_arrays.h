// GPU temporaries that a function keeps between calls. Allocating and freeing a few takes as long
// as reducing a hundred megabytes, and a call that waits for its value cannot hide that.
#pragma once

#include <jitrun/array.hpp>

#include <mutex>
#include <utility>
#include <vector>

#include "runtime/arrays/layout.h"

namespace jitrun::forms {

class SpareArrays {
 public:
  std::vector<Array> take_all() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(arrays_, {});
  }

  /// No queued work may still use them.
  void keep(std::vector<Array> arrays) {
    constexpr std::size_t largest = 4 << 20;
    std::erase_if(arrays, [](const Array& array) { return byte_size(array) > largest; });
    const std::scoped_lock lock(mutex_);
    arrays_.swap(arrays);
  }

 private:
  std::mutex mutex_;
  std::vector<Array> arrays_;
};

}  // namespace jitrun::forms
