// Idle objects of one GPU, kept because they are slow to make.
#pragma once

#include "targets/cuda/run/device.h"

namespace jitrun::cuda {

template <class T>
class Pool {
 public:
  std::unique_ptr<T> take() {
    const std::scoped_lock lock(mutex_);
    if (idle_.empty()) return nullptr;
    std::unique_ptr<T> spare = std::move(idle_.back());
    idle_.pop_back();
    return spare;
  }
  void give_back(std::unique_ptr<T> spare) {
    const std::scoped_lock lock(mutex_);
    idle_.push_back(std::move(spare));
  }

  static Pool& of(const Device& device) {
    static auto& all = *new std::array<Pool, most_devices>;
    return all[device.ordinal];
  }

 private:
  std::mutex mutex_;
  std::vector<std::unique_ptr<T>> idle_;
};

}  // namespace jitrun::cuda
