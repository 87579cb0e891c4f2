// What racecheck remembers about each piece of memory.
#pragma once

#include <array>
#include <unordered_map>

#include "targets/cpu/run/checks/record_arena.h"

namespace jitrun::cpu {

/// The records of 4 KiB. A cell is as large as the smallest access so far allows.
class ShadowPage {
 public:
  static constexpr std::uintptr_t bytes = 4096;
  /// A plane holds one record for each cell, of one kind of access. Reads, strong writes and strong
  /// reads each have a second() plane too, for another thread's access.
  enum Plane : std::uint8_t {
    writes = 0,
    reads = 1,
    strong_writes = 3,
    strong_reads = 5,
    equal_writes = 7,  ///< A write that the last one repeated, with nothing to order the two.
    plane_count = 8,
  };
  static constexpr Plane second(Plane plane) { return static_cast<Plane>(plane + 1); }

  explicit ShadowPage(RecordArena& arena) : arena_(arena) {}

  /// Makes the cells small enough for an access. Returns the logarithm of their size.
  int fit(std::uintptr_t offset, std::uintptr_t size) {
    if (((offset | size) & ((std::uintptr_t{1} << shift_) - 1)) != 0) [[unlikely]] {
      split_cells(offset | size);
    }
    return shift_;
  }

  /// Whether an access is of exactly one cell.
  bool is_cell(std::uintptr_t offset, std::uintptr_t size) const {
    return size == std::uintptr_t{1} << shift_ && (offset & (size - 1)) == 0;
  }
  std::size_t cell_at(std::uintptr_t offset) const { return offset >> shift_; }

  bool has(Plane plane) const { return planes_[plane] != nullptr; }
  Record get(Plane plane, std::size_t cell) const { return has(plane) ? planes_[plane][cell] : 0; }
  void set(Plane plane, std::size_t cell, Record record) {
    if (!has(plane)) [[unlikely]] {
      add_plane(plane);
    }
    planes_[plane][cell] = record;
  }
  /// Whether it has only plain reads and writes.
  bool is_plain() const { return is_plain_; }
  void clear(std::size_t cell);

 private:
  void add_plane(Plane plane);
  void split_cells(std::uintptr_t bits);

  int shift_ = 4;
  bool is_plain_ = true;
  std::array<Record*, plane_count> planes_{};
  RecordArena& arena_;
};

class Shadow {
 public:
  ShadowPage& page_of(std::uintptr_t address) {
    const std::uintptr_t number = address / ShadowPage::bytes;
    Recent& recent = recent_[slot_of(number)];
    if (recent.number != number) [[unlikely]] {
      recent = {number, &find(number)};
    }
    return *recent.page;
  }
  /// Null unless it was used lately.
  ShadowPage* recent_page_of(std::uintptr_t address) const {
    const std::uintptr_t number = address / ShadowPage::bytes;
    const Recent& recent = recent_[slot_of(number)];
    return recent.number == number ? recent.page : nullptr;
  }

 private:
  struct Recent {
    std::uintptr_t number = -1;
    ShadowPage* page = nullptr;
  };

  static constexpr std::size_t slots = 4096;
  // Mixes in high bits: arrays often lie a power of two apart, and would collide in the low bits.
  static std::size_t slot_of(std::uintptr_t number) { return (number ^ (number >> 11)) % slots; }
  ShadowPage& find(std::uintptr_t number);

  RecordArena arena_;
  std::array<Recent, slots> recent_;
  std::unordered_map<std::uintptr_t, ShadowPage> pages_;
};

}  // namespace jitrun::cpu
