#include "frontend/loops/captures.h"

#include "runtime/support/text.h"

namespace jitrun::frontend {
namespace {

using namespace clang;

// A CPU thread can read a large variable where it is. A GPU's parameters have a limit.
constexpr std::int64_t largest_copy_on_cpu = 512;
constexpr std::int64_t largest_copy_to_gpu = 24 << 10;

// The same statement in the template that `function` is an instantiation of, or null.
const Stmt* in_pattern(const FunctionDecl& function, const Stmt& code) {
  const FunctionDecl* pattern = function.getTemplateInstantiationPattern();
  const Stmt* found = nullptr;
  walk(pattern != nullptr ? pattern->getBody() : nullptr, [&](const Stmt& part) {
    if (is_loop(part) && part.getBeginLoc() == code.getBeginLoc()) found = &part;
    return found == nullptr;
  });
  if (const auto* plain = dyn_cast_or_null<ForStmt>(found)) return plain->getBody();
  if (const auto* ranged = dyn_cast_or_null<CXXForRangeStmt>(found)) return ranged->getBody();
  return nullptr;
}

// The names in the bounds of the arrays that a template's `code` declares.
SmallVector<const DeclRefExpr*> names_in_dependent_bounds(const Stmt* code) {
  SmallVector<const DeclRefExpr*> names;
  const auto collect = [&](const Stmt& part) {
    if (const auto* name = dyn_cast<DeclRefExpr>(&part)) names.push_back(name);
    return true;
  };
  walk(code, [&](const Stmt& part) {
    const auto* statement = dyn_cast<DeclStmt>(&part);
    if (statement == nullptr) return true;
    for (const Decl* declared : statement->decls()) {
      if (!isa<VarDecl>(declared)) continue;
      QualType type = cast<VarDecl>(declared)->getType();
      while (const auto* array = dyn_cast<ArrayType>(type)) {
        if (const auto* sized = dyn_cast<DependentSizedArrayType>(array)) {
          walk(sized->getSizeExpr(), collect);
        }
        type = array->getElementType();
      }
    }
    return true;
  });
  return names;
}

bool can_copy(QualType type, const ASTContext& context, bool for_gpu) {
  if (type->isDependentType()) return true;
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  const bool is_closure = record != nullptr && record->isLambda();
  return !type->isVariablyModifiedType() && !type->isIncompleteType() && !type->isFunctionType() &&
         !type.isVolatileQualified() && (is_closure || type.isTriviallyCopyableType(context)) &&
         context.getTypeSizeInChars(type).getQuantity() <=
             (for_gpu ? largest_copy_to_gpu : largest_copy_on_cpu);
}

// A copy has another address, which would show beside a pointer to the original.
void share_what_is_pointed_to(std::vector<Capture>& captures, const PointsTo& points_to) {
  const auto storage = [&](const Capture& capture) {
    return capture.variable != nullptr
               ? points_to.storage(*capture.variable)
               : points_to.storage(*capture.first_use->getType()->getPointeeCXXRecordDecl());
  };
  Objects pointed_to;
  for (const Capture& capture : captures) pointed_to.merge(points_to.targets(storage(capture)));
  for (Capture& capture : captures) {
    capture.by_reference |= llvm::any_of(storage(capture), [&](const Object& home) {
      return home.kind == Object::Kind::local && pointed_to.contains(home);
    });
  }
}

std::optional<std::string> host_address(const Objects& objects) {
  for (const Object& object : objects) {
    if (object.kind == Object::Kind::argument) continue;
    if (object.kind == Object::Kind::foreign) return "an address that no array argument gave";
    if (object.variable == nullptr) return "the address of something on the host";
    return fmt::format("the address of the host's variable '{}'",
                       object.variable->getNameAsString());
  }
  return std::nullopt;
}

std::optional<std::string> unshareable_variable(const Access& access) {
  const Root& root = access.place.root;
  const auto* variable = dyn_cast_or_null<VarDecl>(root.variable);
  if (variable != nullptr && variable->hasGlobalStorage()) {
    const VarDecl* definition = variable->getDefinition();
    if (variable->getType().isConstant(variable->getASTContext())) {
      if (definition != nullptr && definition->hasConstantInitialization()) return std::nullopt;
      return fmt::format(
          "the global '{}', whose value is computed at run time. Make it constexpr, or compute it "
          "in the function",
          root.name());
    }
    return fmt::format("the mutable global '{}'. Make it constexpr, or pass it as an argument",
                       root.name());
  }
  const bool is_member = !root.members.empty() && root.members[0]->getParent()->isLambda();
  if (root.variable == nullptr || access.place.by_name || is_member) return std::nullopt;
  return fmt::format(
      "the address of the host's variable '{}', which a lambda holds. Capture by value",
      root.name());
}

}  // namespace

std::vector<Capture> find_captures(ArrayRef<CountedLoop> nest, const FunctionDecl& function,
                                   const Effects& effects, const Verdict& verdict,
                                   const PointsTo& points_to, Mutations& mutations, bool for_gpu) {
  const ASTContext& context = function.getASTContext();
  const Stmt& body = *nest.back().body;
  const auto precedes_body = [&](const ValueDecl& variable) {
    const SourceLocation place = variable.getLocation();
    return context.getSourceManager().isBeforeInTranslationUnit(place, body.getBeginLoc()) &&
           llvm::none_of(
               nest, [&](const CountedLoop& loop) { return loop.index->getLocation() == place; });
  };
  std::vector<Capture> captures;

  const auto add = [&](const ValueDecl* variable, const Expr& use, QualType type) {
    const auto same = [&](const Capture& known) {
      return variable != nullptr && known.variable != nullptr
                 ? known.variable->getName() == variable->getName()
                 : known.variable == variable;
    };
    if (llvm::any_of(captures, same)) return;
    const bool may_be_written =
        effects.writes_unseen &&
        (variable == nullptr ? !type.isConstQualified()
                             : mutations.within(body, *variable) != Mutation::none);
    captures.push_back(
        {variable, &use,
         may_be_written || verdict.shared.contains(variable) || !can_copy(type, context, for_gpu)});
  };
  // The template's text must compile for every instantiation, with branches that this one drops.
  const Stmt* pattern = in_pattern(function, *nest.back().loop);
  for (const Stmt* text : {&body, pattern}) {
    walk(text, [&](const Stmt& part) {
      if (const auto* self = dyn_cast<CXXThisExpr>(&part)) {
        if (text == &body) add(nullptr, *self, self->getType()->getPointeeType());
      } else if (const auto* name = dyn_cast<DeclRefExpr>(&part)) {
        const ValueDecl* named = name->getDecl();
        const auto* variable = dyn_cast_or_null<VarDecl>(named->getPotentiallyDecomposedVarDecl());
        const bool is_outer =
            variable != nullptr && variable->hasLocalStorage() && precedes_body(*named);
        const bool needs_storage =
            text == &body ? name->isNonOdrUse() == NOUR_None
                          : is_outer && !variable->mightBeUsableInConstantExpressions(context) &&
                                name->isNonOdrUse() == NOUR_None;
        if (is_outer && needs_storage) add(named, *name, named->getType().getNonReferenceType());
      }
      return true;
    });
  }
  // A constant needs no capture, but Clang asks for one in `T sum[n] = {}` when n depends on T.
  for (const DeclRefExpr* name : names_in_dependent_bounds(pattern)) {
    const auto* variable = dyn_cast<VarDecl>(name->getDecl());
    if (variable != nullptr && variable->hasLocalStorage() && precedes_body(*variable) &&
        variable->mightBeUsableInConstantExpressions(context)) {
      add(variable, *name, variable->getType());
    }
  }
  share_what_is_pointed_to(captures, points_to);
  return captures;
}

std::optional<Doubt> find_unshareable(ArrayRef<Capture> captures, const Effects& effects,
                                      const PointsTo& points_to) {
  const auto refuse = [](const Stmt* where, const std::string& what) {
    return Doubt{where, "a loop on the GPU cannot use " + what};
  };
  bool has_unknown = effects.writes_unseen;
  for (const Access& access : effects.accesses) {
    has_unknown |= access.place.kind == Place::Kind::unknown;
    if (access.place.kind == Place::Kind::unknown) continue;
    if (const auto fault = unshareable_variable(access)) return refuse(access.expression, *fault);
    const auto* variable = dyn_cast_or_null<VarDecl>(access.place.root.variable);
    const bool on_each_side = variable != nullptr && variable->hasGlobalStorage();
    if (access.place.kind != Place::Kind::memory || on_each_side) continue;
    if (const auto fault = host_address(objects_of(access.place, points_to))) {
      return refuse(access.expression, *fault + ". Pass the data as an array argument");
    }
  }
  for (const Capture& capture : captures) {
    const std::string name =
        capture.variable != nullptr ? capture.variable->getNameAsString() : "*this";
    if (capture.by_reference) {
      return refuse(capture.first_use,
                    fmt::format("the address of the host's variable '{}', and a copy would not do. "
                                "Make it a reduction, or pass the data as an array argument",
                                name));
    }
    // Where an access cannot be traced, any address that crosses might be behind it.
    if (!has_unknown || capture.variable == nullptr ||
        !holds_pointer(capture.variable->getType().getNonReferenceType()))
      continue;
    if (const auto fault = host_address(points_to.targets(points_to.storage(*capture.variable)))) {
      return refuse(capture.first_use, fmt::format("{}, which '{}' holds", *fault, name));
    }
  }
  return std::nullopt;
}

}  // namespace jitrun::frontend
