// Memory for racecheck's records, which are made a few thousand at a time and all dropped together.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

namespace jitrun::cpu {

/// One access, or 0 for none. What the bits mean is the detector's business.
using Record = std::uint64_t;

/// Faulting in new pages takes as long as the checks do. So this asks for huge ones, and leaves
/// them for the thread's next call, though the system may take them back meanwhile.
class RecordArena {
 public:
  RecordArena();
  RecordArena(const RecordArena&) = delete;
  RecordArena& operator=(const RecordArena&) = delete;
  ~RecordArena();

  /// They are all 0. `count` is at most a few thousand.
  Record* allocate(std::size_t count);

 private:
  struct Unmap {
    void operator()(Record* chunk) const;
  };
  using Chunks = std::vector<std::unique_ptr<Record, Unmap>>;
  static Chunks& spares();

  Chunks chunks_;
  std::size_t used_ = 0;  // In records, counting through the chunks.
};

}  // namespace jitrun::cpu
