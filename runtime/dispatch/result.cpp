#include <ostream>

#include "runtime/arrays/types.h"
#include "runtime/contract/backend.h"
#include "runtime/support/from_host.h"
#include "runtime/support/text.h"

namespace jitrun {

std::string_view name(Cache cache) noexcept {
  constexpr std::string_view names[] = {"miss", "disk", "memory", "off", "bundle"};
  return names[static_cast<int>(from_host(cache))];
}

std::ostream& operator<<(std::ostream& out, Cache cache) { return out << name(cache); }

void Result::read(void* destination, ElementType type) const {
  if (type_.size == 0) {
    throw ArgumentError(arrays_.empty() ? "The function returns nothing, so there is no value."
                                        : "The result is an array, not a value. Use array().");
  }
  const void* value = large_.empty() ? small_ : large_.data();
  if (convert(value, type_, destination, type)) return;
  if (!may_convert(type_, type)) {
    raise<ArgumentError>("The result is {0}, which does not convert to {1}. Ask for {0}.",
                         describe(type_), describe(type));
  }
  raise<ArgumentError>("The result is {}, which {} cannot hold. Ask for {}.",
                       show_number(value, type_), describe(type), describe(type_));
}

const Array& Result::array() const& {
  if (arrays_.empty()) throw ArgumentError("The function has no output array. Use value().");
  if (arrays_.size() > 1)
    raise<ArgumentError>("The function has {} outputs. Use arrays().", arrays_.size());
  return arrays_[0];
}

const Result& Result::wait() const& {
  if (pending_) pending_->wait();
  if (end_) end_->wait();
  return *this;
}

}  // namespace jitrun
