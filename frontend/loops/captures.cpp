#include "frontend/loops/captures.h"

#include "frontend/host_functions.h"
#include "runtime/support/text.h"

namespace jitrun::frontend {
namespace {

using namespace clang;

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

// The variable of `function` that instantiates one of its template's, if there is any.
const ValueDecl* instance_of(const ValueDecl& variable, const FunctionDecl& function) {
  for (const DeclContext* scope = &function; scope != nullptr; scope = scope->getParent()) {
    const auto* around = dyn_cast<FunctionDecl>(scope);
    if (around == nullptr) continue;
    for (const Decl* declared : llvm::concat<Decl*>(SmallVector<Decl*>(around->parameters()),
                                                    SmallVector<Decl*>(around->decls()))) {
      if (isa<VarDecl, BindingDecl>(declared) && declared->getLocation() == variable.getLocation())
        return cast<ValueDecl>(declared);
    }
  }
  return nullptr;
}

QualType type_of(const Capture& capture) {
  return capture.variable != nullptr ? capture.variable->getType().getNonReferenceType()
                                     : capture.first_use->getType()->getPointeeType();
}

Objects home_of(const Capture& capture, const PointsTo& points_to) {
  return capture.variable != nullptr ? points_to.storage(*capture.variable)
                                     : points_to.storage(*type_of(capture)->getAsCXXRecordDecl());
}

// Whether copying an object of this class runs none of the user's code, and is allowed.
bool is_copied_as_bytes(const CXXRecordDecl& record) {
  const QualType type = record.getASTContext().getCanonicalTagType(&record);
  if (is_owning_array(type)) return true;  // A copy counts a reference, which nothing can tell.
  const bool only_copies_arrays = holds_owning_array(type) && only_frees_arrays(type) &&
                                  !record.isDynamicClass() &&
                                  (is_ours(record) || !record.hasUserDeclaredCopyConstructor());
  if ((!record.hasTrivialCopyConstructor() || !record.hasTrivialDestructor()) &&
      !only_copies_arrays)
    return false;
  if (record.isLambda()) return true;
  if (record.hasUserDeclaredMoveOperation() && !record.hasUserDeclaredCopyConstructor())
    return false;
  return is_ours(record) || llvm::none_of(record.ctors(), [](const CXXConstructorDecl* made) {
           return made->isCopyConstructor() &&
                  (made->isDeleted() || made->isExplicit() || made->getAccess() != AS_public);
         });
}

// A template that takes `T&&` is a better match than the copy constructor, unless for a const.
bool has_greedy_constructor(QualType type) {
  const CXXRecordDecl* record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  if (record == nullptr || !record->hasDefinition() || is_ours(*record)) return false;
  const bool copies_const =
      type.isConstant(record->getASTContext()) && record->hasCopyConstructorWithConstParam();
  return !copies_const && llvm::any_of(record->decls(), [](const Decl* member) {
    const auto* constructor = dyn_cast_or_null<CXXConstructorDecl>(member->getAsFunction());
    if (constructor == nullptr || constructor->getNumParams() == 0) return false;
    const QualType first = constructor->getParamDecl(0)->getType().getNonPackExpansionType();
    return isa<FunctionTemplateDecl>(member) && constructor->getMinRequiredArguments() <= 1 &&
           first->isReferenceType() && !first->getPointeeType().isConstQualified();
  });
}

bool can_copy(QualType type, const ASTContext& context, std::int64_t largest_copy) {
  if (type->isVariablyModifiedType() || type->isIncompleteType() || type->isFunctionType() ||
      type.isVolatileQualified() || has_greedy_constructor(type)) {
    return false;
  }
  bool is_plain = true;
  for_each_subobject(type, [&](auto& record) { is_plain &= is_copied_as_bytes(record); });
  return is_plain && context.getTypeSizeInChars(type).getQuantity() <= largest_copy;
}

// The name or the `this` whose object `place` is, or is a part of.
const Expr* owner_of(const Expr* place) {
  place = place->IgnoreParens();
  if (const auto* member = dyn_cast<MemberExpr>(place))
    return member->isArrow() ? member->getBase()->IgnoreParenImpCasts()
                             : owner_of(member->getBase());
  if (const auto* element = dyn_cast<ArraySubscriptExpr>(place))
    return owner_of(element->getBase()->IgnoreParenImpCasts());
  const auto* conversion = dyn_cast<ImplicitCastExpr>(place);
  return conversion != nullptr && conversion->isGLValue() ? owner_of(conversion->getSubExpr())
                                                          : place;
}

// The variables whose addresses `body` may get hold of, because it does more than take their
// values or reduce into them. Null stands for `*this`, whose members are listed too.
std::set<const ValueDecl*> variables_lent_by(const Stmt& body, const Effects& effects) {
  llvm::SmallPtrSet<const Expr*, 16> only_read;
  for (const MemoryAccess& access : effects.accesses) {
    if (access.place.kind != AccessPath::Kind::variable || !access.fold.op ||
        access.mode == MemoryAccess::Mode::atomic)
      continue;
    only_read.insert(owner_of(access.expression));
    if (access.old_value != nullptr) only_read.insert(owner_of(access.old_value));
  }
  std::set<const ValueDecl*> lent;
  walk(&body, [&](const Stmt& part) {
    const auto* conversion = dyn_cast<CastExpr>(&part);
    const auto* copy = dyn_cast<CXXConstructExpr>(&part);
    if (conversion != nullptr && conversion->getCastKind() == CK_LValueToRValue) {
      only_read.insert(owner_of(conversion->getSubExpr()));
    } else if (copy != nullptr && copy->getConstructor()->isTrivial() && copy->getNumArgs() == 1) {
      only_read.insert(owner_of(copy->getArg(0)));
    } else if (const auto* call = dyn_cast<CallExpr>(&part)) {
      const Expr* object = Call(*call).object;
      if (object != nullptr && is_ndarray(object->getType())) only_read.insert(owner_of(object));
    } else if (const auto* member = dyn_cast<MemberExpr>(&part)) {
      if (is_member_of_this(*member) && !only_read.contains(owner_of(member)))
        lent.insert(member->getMemberDecl());
    } else if (isa<DeclRefExpr, CXXThisExpr>(part) && !only_read.contains(cast<Expr>(&part))) {
      lent.insert(isa<DeclRefExpr>(part) ? cast<DeclRefExpr>(part).getDecl() : nullptr);
    }
    return true;
  });
  return lent;
}

// Whether it is made of single numbers, each of which the loop reduces.
bool is_all_reduced(const Root& root, const Verdict& verdict) {
  if (root.type()->isArrayType()) return false;
  if (llvm::is_contained(llvm::map_range(verdict.reductions, std::mem_fn(&Reduction::root)), root))
    return true;
  const CXXRecordDecl* record = root.type()->getAsCXXRecordDecl();
  const auto is_reduced = [&](const FieldDecl* field) {
    Root part = root;
    part.members.push_back(field);
    return is_all_reduced(part, verdict);
  };
  return record != nullptr && record->getNumBases() == 0 &&
         llvm::all_of(record->fields(), is_reduced);
}

// Code that asks which function or column it is in, where the rewriting cannot keep the answer.
const Stmt* find_question_of_place(const Stmt* code, bool is_default = false) {
  const Stmt* found = nullptr;
  walk(code, [&](const Stmt& part) {
    if (const auto* question = dyn_cast<SourceLocExpr>(&part)) {
      using enum SourceLocIdentKind;
      const SourceLocIdentKind kind = question->getIdentKind();
      if (!llvm::is_contained({File, FileName, Line}, kind) && (is_default || kind != Function))
        found = &part;
    }
    for (const Stmt* child : part.children()) {
      if (!isa_and_nonnull<CXXDefaultArgExpr, CXXDefaultInitExpr>(child)) continue;
      if (find_question_of_place(stood_for(*cast<Expr>(child)).value_or(nullptr), true) != nullptr)
        found = &part;
    }
    if (isa<Expr>(part) && find_question_of_place(array_filler(cast<Expr>(part)), true) != nullptr)
      found = &part;
    return found == nullptr;
  });
  return found;
}

// Decides, for each variable that a loop's body names, whether a copy would do.
class CopyTest {
 public:
  CopyTest(const Stmt& body, const Effects& effects, const PointsTo& points_to,
           Mutations& mutations, ArrayRef<Capture> captures)
      : body_(body),
        effects_(effects),
        points_to_(points_to),
        mutations_(mutations),
        captures_(captures),
        lent_(variables_lent_by(body, effects)) {
    Objects homes;
    for (const Capture& capture : captures) homes.merge(home_of(capture, points_to_));
    pointed_to_ = points_to.reachable_from(homes);
  }

  // By code that the tracer did not follow.
  bool may_be_written(const Capture& capture, const ASTContext& context) const {
    if (!effects_.writes_unseen) return false;
    const QualType type = type_of(capture);
    const bool is_lent = lent_.contains(capture.variable);
    const bool is_named_as_writable =
        is_lent && (capture.variable == nullptr
                        ? !type.isConstQualified()
                        : mutations_.within(body_, *capture.variable) != Mutation::none);
    const Objects home = home_of(capture, points_to_);
    const auto is_pointed_to = [&](const Object& object) {
      return object.kind == Object::Kind::global ||
             (object.kind == Object::Kind::local && pointed_to_.contains(object));
    };
    return is_named_as_writable || llvm::any_of(home, is_pointed_to) ||
           (is_lent &&
            (!is_immutable(type.withConst(), context) || points_to_.is_cast_to_writable(home)));
  }

  // A copy has another address, which would show beside a pointer to the original.
  bool has_telling_address(const Capture& capture) const {
    if (!effects_.observes_addresses || !lent_.contains(capture.variable)) return false;
    const Objects home = home_of(capture, points_to_);
    return is_known_elsewhere(capture) || llvm::any_of(captures_, [&](const Capture& other) {
             return other.variable != capture.variable && lent_.contains(other.variable) &&
                    intersect(home, home_of(other, points_to_));
           });
  }

  // A copy of a base or of an element lacks what lies around that: `static_cast<Derived*>(this)`,
  // `(&first)[i]`.
  bool would_be_sliced(const Capture& capture) const {
    const auto is_whole = [&](const Object& object) {
      const QualType type =
          object.variable != nullptr ? object.variable->getType() : QualType(object.type, 0);
      return !type.isNull() && ASTContext::hasSameUnqualifiedType(type, type_of(capture));
    };
    const auto reaches_around = [&](const MemoryAccess& access) {
      const AccessPath& place = access.place;
      return place.kind == AccessPath::Kind::variable && place.root.variable == capture.variable &&
             place.root.closure.empty() && place.irregular;
    };
    Objects parts = home_of(capture, points_to_);
    std::erase_if(parts, is_whole);
    return lent_.contains(capture.variable) && !parts.empty() &&
           (llvm::any_of(effects_.accesses, reaches_around) ||
            (effects_.is_incomplete() && points_to_.may_reach_around(parts, type_of(capture))));
  }

  // A reduction copies all of a variable, or of a member of `*this`, and brings back only what it
  // reduces.
  bool can_make_private(const Reduction& reduction, const Verdict& verdict) const {
    const Root& root = reduction.root;
    const ValueDecl* copied = root.variable != nullptr ? root.variable : root.named_members()[0];
    const auto* known = std::ranges::find(captures_, root.variable, &Capture::variable);
    if (known == captures_.end() && root.variable == nullptr) return false;
    const Capture capture =
        known != captures_.end() ? *known : Capture{root.variable, reduction.first_use, false};
    if (lent_.contains(copied) &&
        (root.variable == nullptr ? effects_.observes_addresses
                                  : has_telling_address(capture) || would_be_sliced(capture))) {
      return false;
    }
    // Any other write to a number that the loop reduces would be a race.
    Root whole = root.whole();
    if (root.variable == nullptr) whole.members = {root.members[0]};
    return is_all_reduced(whole, verdict) ||
           (!may_be_written(capture, copied->getASTContext()) &&
            !(verdict.shared.contains(root.variable) && is_known_elsewhere(capture)));
  }

 private:
  bool is_known_elsewhere(const Capture& capture) const {
    return llvm::any_of(home_of(capture, points_to_), [&](const Object& object) {
      return object.kind == Object::Kind::foreign || object.kind == Object::Kind::global ||
             pointed_to_.contains(object);
    });
  }

  const Stmt& body_;
  const Effects& effects_;
  const PointsTo& points_to_;
  Mutations& mutations_;
  ArrayRef<Capture> captures_;
  std::set<const ValueDecl*> lent_;
  Objects pointed_to_;
};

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

std::string mutable_global(const std::string& name) {
  return fmt::format("the mutable global '{}'. Make it constexpr, or pass it as an argument", name);
}

std::optional<std::string> unshareable_variable(const MemoryAccess& access) {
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
    return mutable_global(root.name());
  }
  if (root.variable == nullptr || access.place.by_name || access.place.in_closure)
    return std::nullopt;
  return fmt::format(
      "the address of the host's variable '{}', which a lambda holds. Capture by value",
      root.name());
}

// The declaration that `code` names or calls, if any.
const ValueDecl* named_by(const Stmt& code) {
  if (const auto* name = dyn_cast<DeclRefExpr>(&code)) return name->getDecl();
  if (const auto* member = dyn_cast<MemberExpr>(&code)) return member->getMemberDecl();
  const auto* construction = dyn_cast<CXXConstructExpr>(&code);
  return construction != nullptr ? construction->getConstructor() : nullptr;
}

// The first of the user's expressions that passes `test`, in `body` or in the functions and the
// constants that it names. The GPU's compiler evaluates each of these for itself.
const Stmt* find_compiled_with(const Stmt& body, const PointsTo& points_to,
                               llvm::function_ref<bool(const Stmt&)> test) {
  llvm::SetVector<std::pair<const Stmt*, const Decl*>> pieces;
  const auto add_function = [&](const FunctionDecl* function) {
    if (function == nullptr || !function->hasBody(function)) return;
    pieces.insert({function->getBody(), function});
    if (const auto* constructor = dyn_cast<CXXConstructorDecl>(function)) {
      for (const CXXCtorInitializer* member : constructor->inits())
        pieces.insert({member->getInit(), function});
    }
  };
  const auto add = [&](const ValueDecl* named) {
    if (const auto* variable = dyn_cast<VarDecl>(named)) {
      if (!variable->isTemplated() &&
          variable->isUsableInConstantExpressions(variable->getASTContext()))
        pieces.insert({variable->getAnyInitializer(), variable});
    }
    add_function(dyn_cast<FunctionDecl>(named));
    if (const auto* constructor = dyn_cast<CXXConstructorDecl>(named))
      add_function(constructor->getParent()->getDestructor());
    if (const auto* method = dyn_cast<CXXMethodDecl>(named); method && method->isVirtual())
      llvm::for_each(points_to.overriders(*method), add_function);
  };
  pieces.insert({&body, nullptr});
  const Stmt* found = nullptr;
  for (std::size_t next = 0; next < pieces.size() && found == nullptr; ++next) {
    const auto [code, owner] = pieces[next];
    const bool is_users = owner == nullptr || !is_ours(*owner);
    walk(code, [&](const Stmt& part) {
      if (found == nullptr && is_users && test(part)) found = &part;
      if (const ValueDecl* named = named_by(part)) add(named);
      return found == nullptr;
    });
  }
  return found;
}

bool names_mutable_global(const Stmt& code) {
  const auto* variable = dyn_cast_or_null<VarDecl>(named_by(code));
  const auto* name = dyn_cast<DeclRefExpr>(&code);
  if (variable == nullptr || !variable->hasGlobalStorage() || is_ours(*variable) ||
      (name != nullptr && name->isNonOdrUse() != NOUR_None)) {
    return false;
  }
  const CXXRecordDecl* record = variable->getType()->getAsCXXRecordDecl();
  const bool is_stateless = record != nullptr && record->hasDefinition() && record->isEmpty();
  return !is_stateless && !variable->getType().isConstant(variable->getASTContext());
}

}  // namespace

std::vector<Capture> find_captures(ArrayRef<CountedLoop> nest, const FunctionDecl& function,
                                   const Effects& effects, const Verdict& verdict,
                                   const PointsTo& points_to, Mutations& mutations,
                                   std::int64_t largest_copy) {
  const ASTContext& context = function.getASTContext();
  const Stmt& body = *nest.back().body;
  const auto precedes_body = [&](const ValueDecl& variable) {
    const SourceLocation place = variable.getLocation();
    return context.getSourceManager().isBeforeInTranslationUnit(place, body.getBeginLoc()) &&
           llvm::none_of(
               nest, [&](const CountedLoop& loop) { return loop.index->getLocation() == place; });
  };
  std::vector<Capture> captures;

  const auto add = [&](const ValueDecl* variable, const Expr& use) {
    const auto same = [&](const Capture& known) {
      return variable != nullptr && known.variable != nullptr && variable->isTemplated()
                 ? known.variable->getName() == variable->getName()
                 : known.variable == variable;
    };
    if (llvm::none_of(captures, same)) captures.push_back({variable, &use, false});
  };
  // The template's text must compile for every instantiation, with branches that this one drops.
  const Stmt* pattern = in_pattern(function, *nest.back().loop);
  for (const Stmt* text : {&body, pattern}) {
    walk(text, [&](const Stmt& part) {
      if (const auto* self = dyn_cast<CXXThisExpr>(&part)) {
        if (text == &body) add(nullptr, *self);
      } else if (const auto* name = dyn_cast<DeclRefExpr>(&part)) {
        const ValueDecl* named = name->getDecl();
        const auto* variable = dyn_cast_or_null<VarDecl>(named->getPotentiallyDecomposedVarDecl());
        const bool is_outer =
            variable != nullptr && variable->hasLocalStorage() && precedes_body(*named);
        const bool needs_storage =
            text == &body ? name->isNonOdrUse() == NOUR_None
                          : is_outer && !variable->mightBeUsableInConstantExpressions(context) &&
                                name->isNonOdrUse() == NOUR_None;
        if (is_outer && needs_storage) add(named, *name);
      }
      return true;
    });
  }
  // A constant needs no capture, but Clang asks for one in `T sum[n] = {}` when n depends on T.
  for (const DeclRefExpr* name : names_in_dependent_bounds(pattern)) {
    const auto* variable = dyn_cast<VarDecl>(name->getDecl());
    if (variable != nullptr && variable->hasLocalStorage() && precedes_body(*variable) &&
        variable->mightBeUsableInConstantExpressions(context)) {
      add(variable, *name);
    }
  }

  const CopyTest test(body, effects, points_to, mutations, captures);
  for (Capture& capture : captures) {
    if (capture.variable != nullptr && capture.variable->isTemplated()) {  // Unused here.
      const ValueDecl* instance = instance_of(*capture.variable, function);
      if (instance == nullptr) continue;
      capture.by_reference =
          !can_copy(instance->getType().getNonReferenceType(), context, largest_copy);
      continue;
    }
    capture.address_matters = test.has_telling_address(capture) || test.would_be_sliced(capture);
    capture.is_written =
        verdict.shared.contains(capture.variable) || test.may_be_written(capture, context);
    // A template's instantiations share their text, which could not add const for just one.
    const QualType type = type_of(capture);
    capture.copied_as_const = capture.variable != nullptr && pattern == nullptr &&
                              type->isRecordType() && has_greedy_constructor(type) &&
                              !capture.first_use->getType().isConstQualified();
    capture.by_reference =
        capture.address_matters || capture.is_written ||
        !can_copy(capture.copied_as_const ? type.withConst() : type, context, largest_copy);
  }
  return captures;
}

std::optional<Remark> find_tie_to_function(const Stmt& body, ArrayRef<Capture> captures,
                                           const Effects& effects, const Verdict& verdict,
                                           const PointsTo& points_to, Mutations& mutations) {
  if (const Stmt* question = find_question_of_place(&body))
    return Remark{question, "it asks for its own place in the source"};
  for (const Capture& capture : captures) {
    if (capture.variable != nullptr && capture.variable->getName().empty())
      return Remark{capture.first_use, "it uses an anonymous union that is declared outside it"};
  }
  if (verdict.reductions.empty()) return std::nullopt;
  const CopyTest test(body, effects, points_to, mutations, captures);
  for (const Reduction& reduction : verdict.reductions) {
    const std::string name = reduction.root.name();
    if (is_pack(reduction.root.variable))
      return Remark{reduction.first_use, fmt::format("it reduces into the pack '{}'", name)};
    if (test.can_make_private(reduction, verdict)) continue;
    return Remark{reduction.first_use,
                  fmt::format("it may use the address of a variable that it reduces. Reduce '{}' "
                              "in a local variable of its own",
                              name)};
  }
  return std::nullopt;
}

std::optional<Remark> find_unshareable(const Stmt& body, ArrayRef<Capture> captures,
                                       const Effects& effects, const PointsTo& points_to) {
  const auto refuse = [](const Stmt* where, const std::string& what) {
    return Remark{where, "a loop on the GPU cannot use " + what};
  };
  if (effects.cleanup)
    return refuse(effects.cleanup, "a cleanup attribute, which NVRTC ignores. Use a destructor");
  if (effects.allocation != nullptr) {
    return Remark{
        effects.allocation,
        "a loop on the GPU cannot make an array. Make one before the loop, with a row for "
        "each iteration, or use a local array of a fixed size"};
  }
  if (effects.pointer_from_bytes != nullptr) {
    Objects escaped = points_to.targets({{Object::Kind::foreign}});
    std::erase_if(escaped, [&](const Object& object) {
      return object.variable == nullptr || object.kind == Object::Kind::function ||
             effects.locals.contains(object.variable);
    });
    if (const auto fault = host_address(escaped))
      return refuse(effects.pointer_from_bytes,
                    *fault + ", which this may be. Pass the data as an array argument");
  }
  for (const MemoryAccess& access : effects.accesses) {
    if (access.place.kind == AccessPath::Kind::unknown) continue;
    if (const auto fault = unshareable_variable(access)) return refuse(access.expression, *fault);
    const auto* variable = dyn_cast_or_null<VarDecl>(access.place.root.variable);
    const bool on_each_side = variable != nullptr && variable->hasGlobalStorage();
    if (access.place.kind != AccessPath::Kind::memory || on_each_side) continue;
    if (const auto fault = host_address(objects_of(access.place, points_to))) {
      return refuse(access.expression, *fault + ". Pass the data as an array argument");
    }
  }
  const auto names_host_function = [](const Stmt& code) {
    return is_host_function(named_by(code));
  };
  if (const Stmt* use = find_compiled_with(body, points_to, names_host_function)) {
    return refuse(
        use,
        fmt::format("'{}', which has no body in the source. Call a host function before the loop",
                    named_by(*use)->getNameAsString()));
  }
  const auto is_function_name = [](const Stmt& code) { return isa<PredefinedExpr>(code); };
  if (const Stmt* use = find_compiled_with(body, points_to, is_function_name)) {
    return refuse(use,
                  fmt::format("'{}', which NVRTC spells differently. Write the name as a string",
                              std::string_view(cast<PredefinedExpr>(use)->getIdentKindName())));
  }
  // The GPU has its own instance of each global, at another address.
  const bool may_meet_any_address = effects.is_incomplete() || effects.observes_addresses;
  if (const Stmt* use = may_meet_any_address
                            ? find_compiled_with(body, points_to, names_mutable_global)
                            : nullptr) {
    return refuse(use, mutable_global(named_by(*use)->getNameAsString()));
  }
  for (const Capture& capture : captures) {
    const std::string name =
        capture.variable != nullptr ? capture.variable->getNameAsString() : "*this";
    if (capture.by_reference) {
      return refuse(
          capture.first_use,
          fmt::format("the address of the host's variable '{}', and a copy would not do. "
                      "{} the data as an array argument",
                      name, capture.is_written ? "Make it a reduction, or pass" : "Pass"));
    }
    // Where an access cannot be traced, any address that crosses might be behind it.
    // Otherwise only that of a global matters, since the loop may compare it with the GPU's.
    if (!may_meet_any_address || !holds_pointer(type_of(capture))) continue;
    Objects held = points_to.targets(home_of(capture, points_to));
    if (!effects.is_incomplete())
      std::erase_if(held, [](const Object& object) { return object.kind != Object::Kind::global; });
    if (const auto fault = host_address(held)) {
      return refuse(capture.first_use, fmt::format("{}, which '{}' holds", *fault, name));
    }
  }
  return std::nullopt;
}

std::optional<Remark> find_unshareable(const CallExpr& algorithm, const PointsTo& points_to) {
  const auto refuse = [](const Stmt* where, const std::string& what) {
    return Remark{where, "an algorithm on the GPU cannot use " + what};
  };
  Objects given = points_to.operands(algorithm);
  given.erase({Object::Kind::global});  // The name of the caller's file.
  if (const auto fault = host_address(given))
    return refuse(&algorithm, *fault + ". Capture by value, and pass data in arrays");
  const Stmt* use = find_compiled_with(algorithm, points_to, names_mutable_global);
  return use != nullptr
             ? std::optional(refuse(use, mutable_global(named_by(*use)->getNameAsString())))
             : std::nullopt;
}

}  // namespace jitrun::frontend
