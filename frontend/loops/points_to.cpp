#include "frontend/loops/points_to.h"

#include <clang/AST/Attr.h>

#include "frontend/isolation.h"
#include "frontend/records.h"

namespace jitrun::frontend {
namespace {

using namespace clang;

Object cell(const Decl& owner) { return {Object::Kind::cell, owner.getCanonicalDecl()}; }

// What a pointer to the function really calls. That differs for a lambda's.
const FunctionDecl* behind_invoker(const FunctionDecl& function) {
  const auto* invoker = dyn_cast<CXXMethodDecl>(&function);
  if (invoker == nullptr || !invoker->isLambdaStaticInvoker()) return &function;
  const CXXRecordDecl& closure = *invoker->getParent();
  if (!closure.isGenericLambda()) return closure.getLambdaCallOperator();
  void* position = nullptr;
  return closure.getDependentLambdaCallOperator()->findSpecialization(
      invoker->getTemplateSpecializationArgs()->asArray(), position);
}

// An argument as it was before its conversion to `void*`.
const Expr* before_void_cast(const Expr* argument) {
  const auto* conversion = dyn_cast<ImplicitCastExpr>(argument);
  return conversion != nullptr && conversion->getType()->isVoidPointerType() &&
                 llvm::is_contained({CK_BitCast, CK_NoOp}, conversion->getCastKind())
             ? before_void_cast(conversion->getSubExpr())
             : argument;
}

// Whether it is a memcpy between objects of one type, which keeps their pointers whole.
bool copies_like_for_like(const Call& call) {
  if (!is_our_function(call.callee, "memcpy memmove __builtin_memcpy __builtin_memmove"))
    return false;
  const QualType to = before_void_cast(call.arguments[0])->getType()->getPointeeType();
  const QualType from = before_void_cast(call.arguments[1])->getType()->getPointeeType();
  return !to.isNull() && !from.isNull() && ASTContext::hasSameUnqualifiedType(to, from);
}

}  // namespace

bool intersect(const Objects& a, const Objects& b) {
  return llvm::any_of(a, [&](const Object& object) { return b.contains(object); });
}

bool may_alias(const Objects& a, const Objects& b) {
  const Object anything{Object::Kind::foreign};
  return a.empty() || b.empty() || a.contains(anything) || b.contains(anything) || intersect(a, b);
}

Object PointsTo::object_for(const ValueDecl& variable) {
  const auto* var = dyn_cast<VarDecl>(&variable);
  const bool global = var != nullptr && var->hasGlobalStorage();
  const auto* first = cast<ValueDecl>(variable.getCanonicalDecl());
  return {global ? Object::Kind::global : Object::Kind::local, first, first};
}

PointsTo::PointsTo(const FunctionDecl& entry, const std::vector<bool>& overlapping) {
  reach(&entry);
  receive_arguments(entry, overlapping);
  add_static_initializers(*entry.getTranslationUnitDecl());
  while (std::exchange(changed_, false)) {
    check_limits();
    // NOLINTBEGIN(modernize-loop-convert): both lists grow meanwhile
    for (std::size_t k = 0; k < globals_.size(); ++k) initialize(*globals_[k]);
    for (std::size_t k = 0; k < functions_.size(); ++k) {
      current_ = functions_[k];
      if (const auto* constructor = dyn_cast<CXXConstructorDecl>(current_)) {
        for (const CXXCtorInitializer* member : constructor->inits()) {
          store(storage(*constructor->getParent()), evaluate(member->getInit()));
        }
      }
      run(current_->getBody());
    }
    // NOLINTEND(modernize-loop-convert)
    propagate_escapes();
  }
}

void PointsTo::receive_arguments(const FunctionDecl& entry, const std::vector<bool>& overlapping) {
  for (const auto& [k, parameter] : llvm::enumerate(entry.parameters())) {
    if (k >= overlapping.size()) {
      construct({object_for(*parameter)}, parameter->getType(), evaluate(parameter->getInit()));
      continue;
    }
    const QualType type = parameter->getType().getNonReferenceType();
    if (parameter->getType()->isReferenceType())
      store({object_for(*parameter)},
            {{Object::Kind::local, parameter, nullptr, type.getTypePtr()}});
    const Objects given = storage(*parameter);
    const Objects memory{{Object::Kind::argument, overlapping[k] ? nullptr : parameter}};
    std::string fault;
    std::vector<RecordMember> members = members_of_record(entry.getASTContext(), type, fault);
    if (members.empty()) members.push_back({"", type});
    for (const RecordMember& member : members) {
      const bool is_array = is_ndarray(member.type) || member.type->isPointerType();
      if (is_array) store(given, memory);
      if (!holds_pointer(is_ndarray(member.type) ? element_of(member.type)
                         : is_array              ? member.type->getPointeeType()
                                                 : member.type)) {
        continue;
      }
      store(is_array ? memory : given, foreign());
      has_foreign_ = true;
    }
  }
}

// What runs when the code is loaded may call the same helpers as the entry, with other arguments.
void PointsTo::add_static_initializers(const DeclContext& scope) {
  for (const Decl* declared : scope.noload_decls()) {
    if (declared->isFromASTFile() || declared->isTemplated()) continue;
    if (isa<NamespaceDecl, LinkageSpecDecl, CXXRecordDecl>(declared))
      add_static_initializers(*cast<DeclContext>(declared));
    if (declared->hasAttr<ConstructorAttr>()) reach(declared->getAsFunction());
    const auto* variable = dyn_cast<VarDecl>(declared);
    if (variable != nullptr && variable->hasInit() && !variable->hasConstantInitialization())
      add_global(*variable);
  }
}

void PointsTo::add_global(const VarDecl& variable) {
  if (!globals_.insert(&variable)) return;
  changed_ = true;
  // An earlier call may have left any address there, or may have kept the variable's own.
  if (holds_pointer(variable.getType()) &&
      !is_immutable(variable.getType(), variable.getASTContext()))
    store({object_for(variable)}, foreign());
}

void PointsTo::store(const Objects& places, const Objects& values) {
  for (const Object& place : places) {
    for (const Object& value : values) changed_ |= contents_[place].insert(value).second;
  }
}

void PointsTo::propagate_escapes() {
  const Objects escaped = targets(foreign());
  store(escaped, foreign());
  escape(targets(escaped));
  // Unknown code may call whatever has an address.
  if (!calls_unknown_code_) return;
  for (const FunctionDecl* function :
       llvm::concat<const FunctionDecl* const>(address_taken_, virtuals_))
    expose_to_any_caller(*function);
}

Objects PointsTo::storage(const ValueDecl& variable) const {
  if (const auto* binding = dyn_cast<BindingDecl>(&variable)) {
    if (const VarDecl* holder = binding->getHoldingVar()) return storage(*holder);
    const Objects whole = storage(*binding->getDecomposedDecl());
    const auto* member = dyn_cast_or_null<MemberExpr>(binding->getBinding());
    return member && member->getMemberDecl()->getType()->isReferenceType() ? targets(whole) : whole;
  }
  const Objects own{object_for(variable)};
  return variable.getType()->isReferenceType() ? targets(own) : own;
}

Objects PointsTo::storage(const CXXRecordDecl& record) const { return targets({cell(record)}); }

Objects PointsTo::targets(const Objects& objects) const {
  Objects all;
  for (const Object& object : objects) {
    if (object.kind == Object::Kind::foreign) all.insert(object);
    if (const auto held = contents_.find(object); held != contents_.end()) {
      all.insert(held->second.begin(), held->second.end());
    }
  }
  return all;
}

Objects PointsTo::reachable_from(const Objects& objects) const {
  Objects holders = objects;
  holders.merge(foreign());
  for (const VarDecl* global : globals_) holders.insert(object_for(*global));
  Objects reached;
  for (std::size_t before = 0; holders.size() != std::exchange(before, holders.size());) {
    reached = targets(holders);
    holders.insert(reached.begin(), reached.end());
  }
  return reached;
}

// A step within a named array stays in that array.
void PointsTo::note_step(const Expr& pointer, const Objects& objects) {
  if (!pointer.getType()->isPointerType() ||
      pointer.IgnoreParenImpCasts()->getType()->isArrayType())
    return;
  const Type* element = pointer.getType()->getPointeeType().getCanonicalType().getTypePtr();
  stepped_[element].insert(objects.begin(), objects.end());
}

bool PointsTo::may_reach_around(const Objects& objects, QualType type) const {
  // A pointer into one row of an array may be stepped on to the next.
  const auto is_stepped_out = [&](const auto& steps) {
    return intersect(objects, steps.second) &&
           (type->isArrayType() || ASTContext::hasSameUnqualifiedType(type, {steps.first, 0}));
  };
  return objects.contains({Object::Kind::foreign}) || intersect(objects, targets(foreign())) ||
         intersect(objects, recast_) || llvm::any_of(stepped_, is_stepped_out);
}

Objects PointsTo::referents(const Expr& member) const {
  const auto known = referents_.find(&member);
  return known != referents_.end() ? known->second : Objects{};
}

Objects PointsTo::operands(const CallExpr& call) const {
  const auto known = operands_.find(&call);
  return known != operands_.end() ? known->second : Objects{};
}

SmallVector<const FunctionDecl*> PointsTo::overriders(const FunctionDecl& method) const {
  SmallVector<const FunctionDecl*> found;
  llvm::copy_if(virtuals_, std::back_inserter(found), [&](const FunctionDecl* candidate) {
    return candidate->getDeclName() == method.getDeclName() &&
           candidate->getNumParams() == method.getNumParams();
  });
  return found;
}

const VarDecl* PointsTo::any_thread_local() const {
  const auto* found = llvm::find_if(globals_, [](auto* global) { return is_per_thread(*global); });
  return found != globals_.end() ? *found : nullptr;
}

void PointsTo::run(const Stmt* code) {
  walk(code, [&](const Stmt& part) {
    if (const auto* expression = dyn_cast<Expr>(&part)) {
      discard(*expression);
    } else if (const auto* exit = dyn_cast<ReturnStmt>(&part)) {
      store({cell(*current_)}, evaluate(exit->getRetValue()));
    } else if (const auto* declarations = dyn_cast<DeclStmt>(&part)) {
      for (const Decl* declared : declarations->decls()) {
        for (const Expr* bound : variable_bounds(*declared)) evaluate(bound);
        if (const auto* variable = dyn_cast<VarDecl>(declared)) initialize(*variable);
      }
    } else if (isa<AsmStmt>(part)) {
      for (const Stmt* operand : part.children()) call_unknown({}, evaluate(cast<Expr>(operand)));
    } else {
      return true;
    }
    return false;
  });
}

// Zeroing an object makes no pointer but a null one, and shows none as bytes.
void PointsTo::discard(const Expr& expression) {
  const auto* call = dyn_cast<CallExpr>(&expression);
  const auto byte =
      call != nullptr && is_our_function(call->getDirectCallee(), "memset __builtin_memset")
          ? call->getArg(1)->getIntegerConstantExpr(call->getCalleeDecl()->getASTContext())
          : std::nullopt;
  if (call != nullptr && byte && byte->isZero()) {
    const Expr& start = *before_void_cast(call->getArg(0));
    note_step(start, evaluate(&start));
    evaluate(call->getArg(2));
  } else {
    evaluate(&expression);
  }
}

void PointsTo::initialize(const VarDecl& variable) {
  const Objects home{object_for(variable)};
  construct(home, variable.getType(), evaluate(variable.getAnyInitializer()));
  if (const auto* cleanup = variable.getAttr<CleanupAttr>())
    call(*cleanup->getFunctionDecl(), {}, storage(variable));
  if (const auto* parts = dyn_cast<DecompositionDecl>(&variable)) {
    for (const BindingDecl* binding : parts->flat_bindings()) {
      if (binding->getHoldingVar() != nullptr) initialize(*binding->getHoldingVar());
    }
  }
}

// An object begins its life. Its constructors and destructors see it as `*this`.
void PointsTo::construct(const Objects& places, QualType type, const Objects& value) {
  store(places, value);
  for_each_subobject(type, [&](const CXXRecordDecl& record) {
    if (record.isTrivial() || record.isLambda() || is_ours(record)) return;
    store({cell(record)}, places);
    if (record.hasNonTrivialDestructor()) reach(record.getDestructor());
    for (const CXXMethodDecl* method : record.methods()) {
      if (method->isVirtual() && method->hasBody()) changed_ |= virtuals_.insert(method);
    }
  });
}

void PointsTo::reach(const FunctionDecl* function) {
  function = function != nullptr ? function->getDefinition() : nullptr;
  if (function != nullptr && function->hasBody()) changed_ |= functions_.insert(function);
}

Objects PointsTo::call(const FunctionDecl& callee, const Objects& self, Arguments arguments) {
  const FunctionDecl* definition = behind_invoker(callee)->getDefinition();
  if (definition == nullptr || !definition->hasBody()) return call_unknown(self, arguments);
  reach(definition);
  if (const auto* method = dyn_cast<CXXMethodDecl>(definition))
    store({cell(*method->getParent())}, self);
  for (const auto& [k, value] : llvm::enumerate(arguments)) {
    if (k >= definition->getNumParams()) {
      escape(value);
    } else {
      const ParmVarDecl& parameter = *definition->getParamDecl(k);
      construct({object_for(parameter)}, parameter.getType(), value);
    }
  }
  return targets({cell(*definition)});
}

Objects PointsTo::call_unknown(const Objects& self, Arguments arguments) {
  changed_ |= !std::exchange(calls_unknown_code_, true);
  escape(self);
  for (const Objects& value : arguments) escape(value);
  return foreign();
}

void PointsTo::expose_to_any_caller(const FunctionDecl& function) {
  SmallVector<Objects> arguments;
  for (const ParmVarDecl* parameter : function.parameters())
    arguments.push_back(holds_pointer(parameter->getType()) ? foreign() : Objects{});
  const auto* method = dyn_cast<CXXMethodDecl>(&function);
  escape(call(function, method && method->isInstance() ? foreign() : Objects{}, arguments));
}

Objects PointsTo::evaluate_call(const CallExpr& expression) {
  const Call parts(expression);
  const FunctionDecl* callee = parts.callee;
  const Objects self = evaluate(parts.object);
  const bool copies = copies_like_for_like(parts);
  SmallVector<Objects> arguments;
  for (const Expr* argument : parts.arguments)
    arguments.push_back(evaluate(copies ? before_void_cast(argument) : argument));
  if (callee != nullptr && (is_ours(*callee) || !callee->hasBody())) {
    for (const auto& [argument, value] : llvm::zip(parts.arguments, arguments)) {
      operands_[&expression].insert(value.begin(), value.end());
      if (!callee->hasBody() || copies) note_step(*before_void_cast(argument), value);
    }
  }

  if (parts.is_trivial_assignment() || copies) {
    const Objects& destination = copies ? arguments[0] : self;
    store(destination, targets(arguments[copies ? 1 : 0]));
    return destination;
  }
  // Following these into their bodies would merge all their callers.
  if (parts.object != nullptr && is_ndarray(parts.object->getType())) return targets(self);
  if (is_our_function(callee, "fail fail_with")) return {};
  if (is_our_function(callee, "shared") && !arguments.empty()) return targets(arguments[0]);
  if (is_opaque(callee)) {
    const bool moves_pointers = llvm::any_of(parts.arguments, [](const Expr* argument) {
      return is_ndarray(argument->getType()) && holds_pointer(element_of(argument->getType()));
    });
    if (moves_pointers) call_unknown({}, arguments);
    return {};
  }
  if (callee != nullptr && is_ours(*callee) && callee->getDeclContext()->isNamespace() &&
      !callee->isInStdNamespace() && is_owning_array(callee->getReturnType())) {
    call(*callee, self, arguments);
    const Objects made{{Object::Kind::argument, &expression}};
    if (holds_pointer(element_of(callee->getReturnType()))) store(made, foreign());
    return made;
  }
  if (is_our_function(callee, "move forward as_packed") && arguments.size() == 1)
    return arguments[0];
  if (callee != nullptr && !callee->hasBody() && (is_ours(*callee) || callee->isTrivial()))
    return evaluate_library_call(expression, arguments);
  if (callee != nullptr && !parts.is_virtual) return call(*callee, self, arguments);

  Objects results;
  if (callee != nullptr) {
    for (const FunctionDecl* overrider : overriders(*callee))
      results.merge(call(*overrider, self, arguments));
    if (self.contains({Object::Kind::foreign})) results.merge(call_unknown(self, arguments));
    return results;
  }
  const Objects candidates = evaluate(expression.getCallee());
  for (const Object& candidate : candidates) {
    if (candidate.kind == Object::Kind::function)
      results.merge(call(*cast<FunctionDecl>(candidate.variable), {}, arguments));
  }
  if (isa<CXXMemberCallExpr>(expression) || candidates.contains({Object::Kind::foreign}))
    results.merge(call_unknown(self, arguments));
  return results;
}

// One of the C library's functions, or one of the compiler's. None keeps a pointer that it is
// given. Those that copy bytes take `void*`, and the conversion to that has let any pointers in
// them escape.
Objects PointsTo::evaluate_library_call(const CallExpr& expression, Arguments arguments) {
  const FunctionDecl* callee = expression.getDirectCallee();
  if (is_our_function(callee, "malloc")) return {{Object::Kind::local, &expression}};
  if (is_our_function(callee, "memcpy memmove memset __builtin_assume_aligned"))
    return arguments[0];
  const bool handles_pointers = expression.isGLValue() || holds_pointer(expression.getType()) ||
                                llvm::any_of(expression.arguments(), [](const Expr* argument) {
                                  return holds_pointer(argument->getType()->getPointeeType());
                                });
  return handles_pointers ? call_unknown({}, arguments) : Objects{};
}

Objects PointsTo::evaluate_construction(const CXXConstructExpr& expression) {
  const CXXConstructorDecl& constructor = *expression.getConstructor();
  SmallVector<Objects> arguments;
  for (const Expr* argument : expression.arguments()) arguments.push_back(evaluate(argument));
  if (is_ndarray(expression.getType()) && arguments.size() > 1)
    return arguments[0];  // Of a pointer.
  if (constructor.isTrivial() || is_ndarray(expression.getType()))
    return arguments.empty() ? Objects{} : targets(arguments[0]);
  const Objects made{
      {Object::Kind::local, &expression, nullptr, expression.getType().getTypePtr()}};
  construct(made, expression.getType(), {});
  call(constructor, made, arguments);
  if (constructor.isInheritingConstructor())
    call(*constructor.getInheritedConstructor().getConstructor(), made, arguments);
  return targets(made);
}

}  // namespace jitrun::frontend
