// A map that forgets its least recently used values. Not synchronised.
#pragma once

#include <list>
#include <memory>
#include <string>
#include <unordered_map>

namespace jitrun {

template <class Value>
class RecentlyUsed {
 public:
  explicit RecentlyUsed(std::size_t capacity) : capacity_(capacity) {}

  std::shared_ptr<const Value> find(std::string_view key) {
    const auto found = index_.find(key);
    if (found == index_.end()) return nullptr;
    order_.splice(order_.begin(), order_, found->second);
    return found->second->value;
  }

  /// `weight` is the share of the capacity that the value takes.
  void put(std::string key, std::shared_ptr<const Value> value, std::size_t weight = 1) {
    if (const auto old = index_.find(key); old != index_.end()) erase(old->second);
    order_.push_front({std::move(key), std::move(value), weight});
    index_[order_.front().key] = order_.begin();
    load_ += weight;
    while (load_ > capacity_) erase(std::prev(order_.end()));
  }

  void clear() {
    while (!order_.empty()) erase(order_.begin());
  }

 private:
  struct Item {
    std::string key;
    std::shared_ptr<const Value> value;
    std::size_t weight;
  };
  using Position = std::list<Item>::iterator;

  void erase(Position item) {
    load_ -= item->weight;
    index_.erase(item->key);
    order_.erase(item);
  }

  std::size_t capacity_;
  std::size_t load_ = 0;
  std::list<Item> order_;
  std::unordered_map<std::string_view, Position> index_;
};

}  // namespace jitrun
