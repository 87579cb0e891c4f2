#include "runtime/dispatch/records.h"

#include "runtime/support/text.h"

namespace jitrun {
namespace {

struct Span {
  std::size_t first, count;
};

void spread(std::span<const Arg> args, std::vector<Arg>& flat, std::vector<Span>* records) {
  for (const Arg& arg : args) {
    const std::size_t first = flat.size();
    if (Access::kind(arg) != Access::ArgKind::record) {
      flat.push_back(arg);
      continue;
    }
    spread(Access::members(arg), flat, nullptr);
    if (records != nullptr) records->push_back({first, flat.size() - first});
  }
}

std::string_view owner_of(std::string_view member) {
  return member.substr(0, member.find_first_of(".["));
}

std::optional<std::string> mismatch(const Signature& signature, Span record) {
  if (record.first >= signature.size()) return "there is no parameter for a record";
  const std::string_view owner = owner_of(signature[record.first].name);
  if (owner == signature[record.first].name)
    return fmt::format("argument '{}' is a record, but the parameter is {}", owner,
                       signature[record.first].type);
  std::vector<std::string_view> members;
  for (const ParameterInfo& parameter : signature) {
    if (owner_of(parameter.name) == owner) members.push_back(parameter.name);
  }
  if (members.size() == record.count && members[0] == signature[record.first].name)
    return std::nullopt;
  return fmt::format("argument '{}' is a record of {} members, but the parameter has {}: {}", owner,
                     record.count, members.size(), join(members));
}

}  // namespace

std::vector<Arg> spread_records(std::string_view function, const std::vector<Signature>& overloads,
                                std::span<const Arg> args) {
  std::vector<Arg> flat;
  std::vector<Span> records;
  spread(args, flat, &records);
  std::optional<std::string> problem;
  for (const Signature& signature : overloads) {
    problem.reset();
    for (std::size_t k = 0; k < records.size() && !problem; ++k)
      problem = mismatch(signature, records[k]);
    if (!problem) return flat;
  }
  raise<ArgumentError>("{}: {}.", function, problem.value_or(""));
}

}  // namespace jitrun
