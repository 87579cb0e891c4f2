#include "targets/cpu/run/checks/record_arena.h"

#include <jitrun/error.hpp>

#include <sys/mman.h>
#include <algorithm>

#include "runtime/support/posix.h"
#include "runtime/support/text.h"

namespace jitrun::cpu {
namespace {

constexpr std::size_t chunk_bytes = 16 << 20;
constexpr std::size_t chunk_records = chunk_bytes / sizeof(Record);

}  // namespace

void RecordArena::Unmap::operator()(Record* chunk) const { ::munmap(chunk, chunk_bytes); }

RecordArena::Chunks& RecordArena::spares() {
  thread_local Chunks chunks;
  return chunks;
}

RecordArena::RecordArena() : chunks_(std::move(spares())) {}

// The first chunk is simply kept, so that small calls make no system calls.
RecordArena::~RecordArena() {
  for (std::size_t k = 1; k * chunk_records < used_; ++k)
    ::madvise(chunks_[k].get(), chunk_bytes, MADV_FREE);
  spares() = std::move(chunks_);
}

Record* RecordArena::allocate(std::size_t count) {
  std::size_t start = used_;
  if (const std::size_t left = chunk_records - (start % chunk_records); left < count) start += left;
  if (start / chunk_records == chunks_.size()) {
    void* memory =
        ::mmap(nullptr, chunk_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) {
      raise<TargetError>(
          "racecheck has used {} MiB, and cannot get more: {}. Check a smaller input.",
          start * sizeof(Record) >> 20, last_error());
    }
    chunks_.emplace_back(static_cast<Record*>(memory));
    ::madvise(memory, chunk_bytes, MADV_HUGEPAGE);
  }
  used_ = start + count;
  Record* records = chunks_[start / chunk_records].get() + (start % chunk_records);
  std::fill_n(records, count, 0);
  return records;
}

}  // namespace jitrun::cpu
