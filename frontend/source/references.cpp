// Which declarations each one uses.
//
// Where the AST explains a name, that settles it. A name in a template, or in code with an error,
// uses every declaration of that name, except host functions that a kernel could not be calling. An
// error in the body is no such reason, for another overload would silently take its place.
#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringSet.h>

#include "frontend/clang/ast.h"
#include "frontend/source/declarations.h"

namespace jitrun::frontend {
namespace {

using namespace clang;

class Linker {
 public:
  explicit Linker(const ParsedSource& source)
      : source_(source),
        tokens_(source.transcript.tokens),
        outline_(source.transcript.outline),
        all_(outline_.declarations),
        locals_(all_.size()) {
    for (const auto& [index, declaration] : llvm::enumerate(all_)) {
      for (const std::string& name : declaration.names) by_name_[name].push_back(index);
    }
  }

  void run() {
    for (const auto& [token, declaration] : source_.known.declared) {
      if (const auto owner = source_.owner(token)) link_declared(*owner, *declaration);
    }
    for (const auto& [token, meant] : source_.known.referenced) {
      if (const auto user = source_.owner(token)) link_reference(*user, *meant);
    }
    link_shared_text();
    // Whether a function is the host's depends on its types, and decides which functions are meant.
    for_each_name([&](int user, std::size_t token) { link_types(user, token); });
    spread_host_use();
    for_each_name([&](int user, std::size_t token) { link_values(user, token); });
    spread_host_use();
    spread(&Declaration::is_broken, [](const Declaration&) { return true; });
    spread(&Declaration::needs_gpu, [](const Declaration&) { return true; });
  }

 private:
  void use(int user, std::optional<int> used) {
    if (used && *used != user && links_.insert({user, *used}).second)
      all_[user].uses.push_back(*used);
  }

  void link_declared(int owner, const NamedDecl& declaration) {
    if (isa<FunctionDecl, VarDecl, TagDecl>(declaration)) {
      for (const Decl* other : declaration.redecls())
        use(owner, source_.owner(other->getLocation()));
    }
    const auto* variable = dyn_cast<VarDecl>(&declaration);
    if (variable == nullptr || variable->getIdentifier() == nullptr) return;
    if (variable->isLocalVarDeclOrParm()) {
      locals_[owner].insert(variable->getName());
    } else if (variable->getDeclContext()->getRedeclContext()->isFileContext() &&
               !all_[owner].on_device && !variable->getType().isConstant(source_.context)) {
      if (const auto name = source_.transcript.written(variable->getLocation())) {
        host_variables_[variable->getName()].push_back(outline_.host_variables.size());
        outline_.host_variables.push_back({*name, owner, {}});
      }
    }
  }

  void link_reference(int user, const NamedDecl& meant) {
    const auto owner = source_.owner(meant.getLocation());
    use(user, owner);
    if (owner && *owner != user && isa<VarDecl>(meant) && meant.getIdentifier() != nullptr)
      note_variable_use(user, meant.getName());
  }

  void note_variable_use(int user, StringRef name) {
    for (const std::size_t variable : host_variables_.lookup(name))
      outline_.host_variables[variable].users.insert(user);
  }

  // One use of a macro may make several declarations, and a header may be included twice.
  void link_shared_text() {
    std::vector<std::pair<Span, int>> spans;
    for (const auto& [index, declaration] : llvm::enumerate(all_)) {
      for (const Span& span : declaration.spans) spans.emplace_back(span, index);
    }
    llvm::sort(spans);
    for (auto first = spans.begin(); first != spans.end(); ++first) {
      const auto& [span, one] = *first;
      for (auto next = first + 1;
           next != spans.end() && next->first.file == span.file && next->first.begin < span.end;
           ++next) {
        if (all_[next->second].parent == one && next->first != span) continue;
        use(one, next->second);
        use(next->second, one);
        if (next->first == span) break;  // That one is linked to the rest in its turn.
      }
    }
    // A macro may also open or close a namespace. That text must stay, so nothing of it is blanked.
    for (std::size_t at = 0; at < tokens_.size(); ++at) {
      if (source_.owner(at) || tokens_[at].getLocation().isFileID()) continue;
      const std::size_t macro_end = source_.transcript.origin(at).end;
      for (const std::size_t beside : {at - 1, at + 1}) {
        const auto owner = source_.owner(beside);
        if (owner && source_.transcript.origin(beside).end == macro_end)
          all_[*owner].spans.clear(), all_[*owner].is_implicit = true;
      }
    }
  }

  void for_each_name(llvm::function_ref<void(int, std::size_t)> visit) const {
    for (std::size_t at = 0; at < tokens_.size(); ++at) {
      const auto user = source_.owner(at);
      if (user && tokens_[at].is(tok::identifier) && by_name_.contains(name_at(at)))
        visit(*user, at);
    }
  }

  StringRef name_at(std::size_t token) const {
    return tokens_[token].getIdentifierInfo()->getName();
  }
  bool follows(std::size_t token, auto... kinds) const {
    return token > 0 && (tokens_[token - 1].is(kinds) || ...);
  }
  bool is_called(std::size_t token) const {
    return token + 1 < tokens_.size() && tokens_[token + 1].isOneOf(tok::l_paren, tok::less);
  }

  void link_types(int user, std::size_t token) {
    if (source_.known.explained.contains(token) || follows(token, tok::period, tok::arrow)) return;
    for (const int type : by_name_.at(name_at(token))) {
      if (all_[type].kind != Declaration::Kind::type || all_[type].is_specialization) continue;
      use(user, type);
      if (token < source_.extents[user].body && type != user) all_[user].head_types.push_back(type);
    }
  }

  void link_values(int user, std::size_t token) {
    const StringRef name = name_at(token);
    const bool is_explained = source_.known.explained.contains(token);
    const bool is_member = follows(token, tok::period, tok::arrow);
    // It is a local variable, in a statement that the AST lacks.
    if (locals_[user].contains(name) && !is_called(token) && !is_member &&
        !follows(token, tok::coloncolon)) {
      return;
    }
    // It is the name being declared.
    if (is_explained && llvm::is_contained(all_[user].names, name) &&
        token < source_.extents[user].body && !all_[user].is_specialization &&
        !all_[user].is_kernel) {
      return;
    }
    if (!is_explained && !is_member) note_variable_use(user, name);
    for (const int index : by_name_.at(name)) {
      const Declaration& candidate = all_[index];
      if (is_member && !candidate.parent && !candidate.is_specialization) continue;
      if (candidate.kind == Declaration::Kind::type && !candidate.is_specialization &&
          !all_[user].is_specialization) {
        continue;
      }
      // Clang's choice ignored an overload that it could not read, and any later specialisation.
      const bool may_be_meant =
          !is_explained || candidate.is_specialization || all_[user].is_specialization ||
          (candidate.has_bad_head && candidate.kind == Declaration::Kind::function);
      if (may_be_meant && !is_passed_over(candidate, name, is_explained)) use(user, index);
    }
  }

  bool is_passed_over(const Declaration& candidate, StringRef name, bool is_explained) const {
    if (!candidate.is_host ||
        (candidate.kind != Declaration::Kind::function && !candidate.is_specialization)) {
      return false;
    }
    const auto is_host = [&](int other) { return all_[other].is_host; };
    const bool has_alternative = is_explained || candidate.parent || candidate.is_specialization ||
                                 !llvm::all_of(by_name_.at(name), is_host) || is_in_prelude(name);
    const bool takes_host_types =
        candidate.has_bad_head || llvm::any_of(candidate.head_types, is_host);
    // CUDA forbids a kernel to call a host function, so its choice cannot be this one.
    const bool cannot_be_called =
        source_.language == Language::global_kernels && !candidate.is_specialization;
    return has_alternative && (takes_host_types || cannot_be_called);
  }

  bool is_in_prelude(StringRef name) const {
    const ASTContext& context = source_.context;
    return llvm::any_of(context.getTranslationUnitDecl()->lookup(&context.Idents.get(name)),
                        [](const NamedDecl* found) { return is_library(*found); });
  }

  void spread_host_use() {
    spread(&Declaration::is_host,
           [](const Declaration& user) { return !user.on_device && !user.is_kernel; });
  }

  // Sets the flag in all that use a declaration that has it, as far as `passes` lets it go.
  void spread(bool Declaration::* flag, llvm::function_ref<bool(const Declaration&)> passes) {
    std::vector<std::vector<int>> users(all_.size());
    for (const auto& [user, used] : links_) users[used].push_back(user);
    std::vector<std::size_t> pending;
    for (const auto& [index, declaration] : llvm::enumerate(all_)) {
      if (declaration.*flag) pending.push_back(index);
    }
    while (!pending.empty()) {
      const std::size_t used = pending.back();
      pending.pop_back();
      for (const int user : users[used]) {
        if (passes(all_[user]) && !std::exchange(all_[user].*flag, true)) pending.push_back(user);
      }
    }
  }

  const ParsedSource& source_;
  const std::vector<Token>& tokens_;
  Outline& outline_;
  std::vector<Declaration>& all_;
  llvm::StringMap<std::vector<int>> by_name_;
  llvm::StringMap<std::vector<std::size_t>> host_variables_;
  std::vector<llvm::StringSet<>> locals_;
  llvm::DenseSet<std::pair<int, int>> links_;
};

}  // namespace

void link_declarations(const ParsedSource& source) { Linker(source).run(); }

}  // namespace jitrun::frontend
