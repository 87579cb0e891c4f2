#include "frontend/records.h"

#include <clang/AST/QualTypeNames.h>

#include "runtime/support/text.h"

namespace jitrun::frontend {
namespace {

using namespace clang;

struct Part {
  std::string path;
  QualType type;
};

// The class, or the template that it will be made from.
const CXXRecordDecl* class_of(QualType type) {
  const auto* pending = dyn_cast<TemplateSpecializationType>(type.getCanonicalType());
  const auto* pattern = dyn_cast_or_null<ClassTemplateDecl>(
      pending != nullptr ? pending->getTemplateName().getAsTemplateDecl() : nullptr);
  const CXXRecordDecl* record =
      pattern != nullptr ? pattern->getTemplatedDecl() : type->getAsCXXRecordDecl();
  if (record == nullptr || record->hasDefinition())
    return record != nullptr ? record->getDefinition() : nullptr;
  const auto* instance = dyn_cast<ClassTemplateSpecializationDecl>(record);
  return instance != nullptr
             ? instance->getSpecializedTemplate()->getTemplatedDecl()->getDefinition()
             : nullptr;
}

bool is_ours_named(const CXXRecordDecl* record, std::string_view names) {
  return record != nullptr && is_ours(*record) && is_one_of(record->getName(), names);
}

std::vector<Part> items_of_tuple(QualType type, bool is_pair) {
  const auto* pending = dyn_cast<TemplateSpecializationType>(type.getCanonicalType());
  ArrayRef<TemplateArgument> items =
      pending != nullptr ? pending->template_arguments()
                         : cast<ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl())
                               ->getTemplateArgs()
                               .asArray();
  if (items.size() == 1 && items[0].getKind() == TemplateArgument::Pack)
    items = items[0].pack_elements();
  std::vector<Part> parts;
  for (const auto& [k, item] : llvm::enumerate(items))
    parts.push_back({!is_pair ? fmt::format("[{}]", k)
                     : k == 0 ? ".first"
                              : ".second",
                     item.getAsType()});
  return parts;
}

std::vector<Part> parts_of(const ASTContext& context, QualType type) {
  std::vector<Part> parts;
  if (const ConstantArrayType* array = context.getAsConstantArrayType(type)) {
    for (std::size_t k = 0; k < std::min<std::size_t>(array->getZExtSize(), 256); ++k)
      parts.push_back({fmt::format("[{}]", k), array->getElementType()});
  }
  const CXXRecordDecl* record = class_of(type);
  if (record == nullptr || is_ours_named(record, "ndarray owning_array window")) return parts;
  if (is_ours_named(record, "pair tuple")) return items_of_tuple(type, record->getName() == "pair");
  for (const CXXBaseSpecifier& base : record->bases()) parts.push_back({"", base.getType()});
  for (const FieldDecl* field : record->fields())
    parts.push_back({is_ours(*record) ? "" : "." + field->getNameAsString(), field->getType()});
  return parts;
}

bool holds_view(const ASTContext& context, QualType type) {
  return is_ours_named(class_of(type), "ndarray") ||
         llvm::any_of(parts_of(context, type),
                      [&](const Part& part) { return holds_view(context, part.type); });
}

// What opens a braced list for it. A template's arguments are left to deduction.
std::string opening(const ASTContext& context, QualType type) {
  if (type->isArrayType()) return "{";
  if (type->isDependentType())
    return fmt::format("::{}{{", class_of(type)->getQualifiedNameAsString());
  PrintingPolicy policy = context.getPrintingPolicy();
  policy.SuppressUnwrittenScope = true;
  return TypeName::getFullyQualifiedName(type.getCanonicalType().getUnqualifiedType(), context,
                                         policy, true) +
         "{";
}

void add_members(const ASTContext& context, const Part& whole, std::vector<RecordMember>& members,
                 std::string& fault) {
  const CXXRecordDecl* record = class_of(whole.type);
  for (const Part& part : parts_of(context, whole.type)) {
    const Part placed{whole.path + part.path, part.type};
    const std::size_t first = members.size();
    const bool is_leaf =
        !part.type->isArrayType() && !part.path.empty() &&
        (is_ours_named(class_of(part.type), "ndarray") || !holds_view(context, part.type));
    if (is_leaf) {
      members.push_back({placed.path, part.type});
      continue;
    }
    add_members(context, placed, members, fault);
    if (members.size() == first) {
      fault = "it has an empty base";
      return;
    }
    members[first].before.insert(0, opening(context, part.type));
    members.back().after += "}";
  }
  if (record != nullptr && !is_ours(*record) && (!record->isAggregate() || record->isUnion()))
    fault = fmt::format("'{}' has a constructor or a private member, or is a union",
                        record->getNameAsString());
}

}  // namespace

std::vector<RecordMember> members_of_record(const ASTContext& context, QualType type,
                                            std::string& fault) {
  std::vector<RecordMember> members;
  if (parts_of(context, type).empty() || !holds_view(context, type)) return members;
  add_members(context, {"", type}, members, fault);
  if (members.empty()) return members;
  members.front().before.insert(0, opening(context, type));
  members.back().after += "}";
  return members;
}

}  // namespace jitrun::frontend
