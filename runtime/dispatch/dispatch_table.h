// One function's compiled forms, by call key.
#pragma once

#include <algorithm>
#include <atomic>
#include <mutex>

#include "runtime/cache/recently_used.h"
#include "runtime/dispatch/call_key.h"
#include "runtime/support/fork_guard.h"

namespace jitrun {

/// Argument types come in few combinations, so their forms stay, in a list that is read with no
/// lock. Specialised values have no bound, so only the recently used of those stay.
template <class Loaded>
class DispatchTable {
 public:
  /// `code` is valid while both this and the table live.
  struct Found {
    const Loaded* code = nullptr;
    std::shared_ptr<const Loaded> owner{};
  };

  explicit DispatchTable(bool bounded) : bounded_(bounded) {}

  Found find(const CallKey& key) {
    if (bounded_) {
      const ForkGuard guard;
      const std::scoped_lock lock(mutex_);
      auto owner = recent_.find(key.text());
      return {owner.get(), std::move(owner)};
    }
    const auto words = key.words();
    for (const Node* node = newest_.load(std::memory_order_acquire); node; node = node->next) {
      // A loop of our own: these keys are too short to repay a call to memcmp.
      bool same = node->words.size() == words.size();
      for (std::size_t k = 0; same && k < words.size(); ++k) same = node->words[k] == words[k];
      if (same) return {node->code.get()};
    }
    return {};
  }

  Found insert(const CallKey& key, std::shared_ptr<const Loaded> code) {
    const std::scoped_lock lock(mutex_);
    if (bounded_) {
      recent_.put(std::string(key.text()), code);
    } else {
      nodes_.push_front({{key.words().begin(), key.words().end()}, code, newest_.load()});
      newest_.store(&nodes_.front(), std::memory_order_release);
    }
    return {code.get(), std::move(code)};
  }

 private:
  struct Node {
    std::vector<std::uint64_t> words;
    std::shared_ptr<const Loaded> code;
    const Node* next;
  };

  const bool bounded_;
  std::atomic<const Node*> newest_ = nullptr;
  std::mutex mutex_;
  std::list<Node> nodes_;
  RecentlyUsed<Loaded> recent_{limits::specializations};
};

}  // namespace jitrun
