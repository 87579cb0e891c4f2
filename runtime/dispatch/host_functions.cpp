#include "runtime/dispatch/host_functions.h"

#include <cxxabi.h>
#include <algorithm>
#include <memory>

#include "runtime/support/characters.h"
#include "runtime/support/text.h"

namespace jitrun {
namespace {

std::string readable(const std::string& mangled) {
  const std::unique_ptr<char, void (*)(void*)> text(
      __cxxabiv1::__cxa_demangle(mangled.c_str(), nullptr, nullptr, nullptr), std::free);
  return text ? text.get() : mangled;
}

// The host's struct may well be in a namespace that the source knows nothing of.
std::string without_scopes(const std::string& mangled) {
  constexpr std::string_view anonymous = "(anonymous namespace)";
  std::string text = readable(mangled);
  for (std::size_t end = 0; (end = text.find("::")) != std::string::npos;) {
    std::size_t begin = end;
    if (text.substr(0, end).ends_with(anonymous)) begin -= anonymous.size();
    while (begin > 0 && is_word_char(text[begin - 1])) --begin;
    text.erase(begin, end + 2 - begin);
  }
  return text;
}

}  // namespace

void HostFunctions::add(const std::string& name, Definition definition) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(definitions_, [&](const auto& known) {
    return known.first == name && known.second.type == definition.type;
  });
  definitions_.emplace(name, std::move(definition));
}

void HostFunctions::resolve(Artifact& artifact) const {
  const std::scoped_lock lock(mutex_);
  for (HostFunction& wanted : artifact.host_functions) resolve(wanted);
}

void HostFunctions::resolve(HostFunction& wanted) const {
  const auto agree = [](std::size_t a, std::size_t b) { return a == b || a == 0 || b == 0; };
  std::vector<std::string> others;
  for (auto [known, end] = definitions_.equal_range(wanted.name); known != end; ++known) {
    const auto& [address, type, sizes] = known->second;
    const bool looks_alike = without_scopes(type) == without_scopes(wanted.type);
    if (looks_alike && std::ranges::equal(sizes, wanted.sizes, agree)) {
      wanted.address = address;
      return;
    }
    others.push_back(readable(type) + (looks_alike ? ", with a struct of another size" : ""));
  }
  if (others.empty() && wanted.is_in_system) return;
  throw Rejection(wanted.place,
                  fmt::format("'{}' is declared as {}, but {}", wanted.name, readable(wanted.type),
                              others.empty() ? "it is undefined: it has no body here, and the host "
                                               "has not given it with add_function"
                                             : "the host's function is " + join(others, " or ")));
}

}  // namespace jitrun
