#include "frontend/loops/access_path.h"

#include "runtime/support/text.h"

namespace jitrun::frontend {
namespace {

using namespace clang;

// What `name` may mean in a class: its own member, or else one for each way to a base that has it.
void look_up(const CXXRecordDecl& record, DeclarationName name,
             SmallVector<const NamedDecl*>& found) {
  if (const auto own = record.lookup(name); !own.empty()) {
    found.push_back(own.front()->getUnderlyingDecl());
    return;
  }
  for (const CXXBaseSpecifier& base : record.bases()) {
    look_up(*base.getType()->getAsCXXRecordDecl(), name, found);
  }
}

}  // namespace

bool is_pack(const ValueDecl* variable) {
  const auto* parameter = dyn_cast_or_null<ParmVarDecl>(variable);
  const auto* function = parameter ? dyn_cast<FunctionDecl>(parameter->getDeclContext()) : nullptr;
  const FunctionDecl* pattern = function ? function->getTemplateInstantiationPattern() : nullptr;
  return function != nullptr &&
         llvm::any_of((pattern ? pattern : function)->parameters(), [&](auto* p) {
           return p->isParameterPack() && p->getName() == parameter->getName();
         });
}

std::string Root::name() const {
  std::vector<std::string> parts;
  if (variable != nullptr) parts.push_back(variable->getNameAsString());
  for (const FieldDecl* field : named_members()) parts.push_back(field->getNameAsString());
  return parts.empty() ? "*this" : join(parts, ".");
}

std::string Root::label() const {
  std::string text = fmt::format("{},{}<{}>", fmt::ptr(variable), fmt::ptr(copied_by), closure);
  for (const FieldDecl* field : members) text += fmt::format(".{}", fmt::ptr(field));
  return text;
}

QualType Root::type() const {
  if (!members.empty()) return members.back()->getType();
  return variable != nullptr ? variable->getType().getNonReferenceType()
                             : QualType(self->getASTContext().getCanonicalTagType(self));
}

std::vector<const FieldDecl*> Root::named_members() const {
  std::vector<const FieldDecl*> named = members;
  std::erase_if(named, std::mem_fn(&FieldDecl::isAnonymousStructOrUnion));
  return named;
}

bool Root::overlaps(const Root& other) const {
  if (!same_object(other)) return false;
  const auto [mine, theirs] = std::ranges::mismatch(members, other.members);
  return mine == members.end() || theirs == other.members.end() || (*mine)->getParent()->isUnion();
}

std::optional<std::string> AccessPath::label() const {
  if (kind < Kind::variable || irregular) return std::nullopt;
  std::string text = fmt::format("{}{}",
                                 kind == Kind::variable ? ""
                                 : flat                 ? "**"
                                                        : "*",
                                 root.label());
  for (const Polynomial& subscript : subscripts) {
    if (!subscript.is_invariant()) return std::nullopt;
    text += fmt::format("[{}]", subscript.text());
  }
  return text;
}

bool AccessPath::is_nameable() const {
  if (!by_name || (root.variable != nullptr && root.variable->getName().empty())) return false;
  QualType owner = root.whole().type();
  bool within_class = root.variable == nullptr;
  for (const FieldDecl* field : root.named_members()) {
    const CXXRecordDecl* record = owner->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
    if (record == nullptr || field->getName().empty() || field->isBitField()) return false;
    SmallVector<const NamedDecl*> meanings;
    look_up(*record, field->getDeclName(), meanings);
    if (meanings.size() != 1) return false;
    const auto* in_anonymous = dyn_cast<IndirectFieldDecl>(meanings[0]);
    if ((in_anonymous != nullptr ? in_anonymous->getAnonField() : meanings[0]) != field ||
        (meanings[0]->getAccess() != AS_public && !within_class)) {
      return false;
    }
    owner = field->getType();
    within_class = false;
  }
  return true;
}

}  // namespace jitrun::frontend
