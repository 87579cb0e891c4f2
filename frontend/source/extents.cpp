#include "frontend/source/extents.h"

namespace jitrun::frontend {
namespace {

using namespace clang;

class Divider {
 public:
  Divider(std::span<const Token> tokens, const Landmarks& landmarks)
      : tokens_(tokens), landmarks_(landmarks), closers_(tokens.size()) {
    match_brackets();
  }

  std::vector<Extent> run() && {
    StringRef outer_namespace;
    for (std::size_t at = 0, outer_end = 0; at < tokens_.size();) {
      if (at >= outer_end) outer_namespace = "";
      if (const auto inside = enter_scope(at)) {
        if (at >= outer_end && is(at + 1, tok::identifier)) {
          outer_namespace = tokens_[at + 1].getIdentifierInfo()->getName();
          outer_end = closers_[*inside - 1];
        }
        at = *inside;
      } else if (is(at, tok::r_brace)) {
        ++at;
      } else {
        Extent extent = measure(at, tokens_.size());
        at = extent.last;
        extent.outer_namespace = outer_namespace;
        extents_.push_back(extent);
        add_methods(extent, static_cast<int>(extents_.size()) - 1);
      }
    }
    return std::move(extents_);
  }

 private:
  template <class... Kinds>
  bool is(std::size_t at, Kinds... kinds) const {
    return at < tokens_.size() && (tokens_[at].is(kinds) || ...);
  }

  // A brace ends whatever is still open within it, so that a missing `)` does little harm.
  void match_brackets() {
    std::vector<std::size_t> open;
    for (std::size_t at = 0; at < tokens_.size(); ++at) {
      closers_[at] = is(at, tok::l_brace) ? tokens_.size() - 1 : at;
      if (is(at, tok::l_brace, tok::l_paren, tok::l_square)) open.push_back(at);
      while (is(at, tok::r_brace) && !open.empty() && !is(open.back(), tok::l_brace))
        open.pop_back();
      if (open.empty() || !is(at, tok::r_brace, tok::r_paren, tok::r_square)) continue;
      if (is(open.back(), tok::l_brace) != is(at, tok::r_brace)) continue;
      closers_[open.back()] = at;
      open.pop_back();
    }
  }

  // Past `namespace a::b {` or `extern "C" {`.
  std::optional<std::size_t> enter_scope(std::size_t at) const {
    if (is(at, tok::kw_extern) && is(at + 1, tok::string_literal) && is(at + 2, tok::l_brace))
      return at + 3;
    if (!is(at + static_cast<int>(is(at, tok::kw_inline)), tok::kw_namespace)) return std::nullopt;
    while (at < tokens_.size() && !is(at, tok::l_brace, tok::equal, tok::semi)) ++at;
    return is(at, tok::l_brace) ? std::optional(at + 1) : std::nullopt;
  }

  // After a function's body comes the start of a declaration. After other braces comes punctuation.
  bool is_function_body(std::size_t brace) const {
    const std::size_t next = closers_[brace] + 1;
    if (landmarks_.type_bodies.contains(brace) || is(next, tok::kw_catch)) return false;
    return next == tokens_.size() ||
           tok::getPunctuatorSpelling(tokens_[next].getKind()) == nullptr ||
           is(next, tok::l_square, tok::coloncolon, tok::tilde, tok::r_brace);
  }

  // Whether the last of these tokens is the brace of `requires (T a) { a + a; }`.
  bool ends_in_requirements(std::span<const std::size_t> tokens) const {
    const auto is_back = [&](std::size_t steps, auto... kinds) {
      return steps < tokens.size() && this->is(tokens[tokens.size() - 1 - steps], kinds...);
    };
    return is_back(1, tok::kw_requires) ||
           (is_back(1, tok::l_paren) && is_back(2, tok::kw_requires) &&
            is_back(3, tok::kw_requires, tok::ampamp, tok::pipepipe, tok::equal));
  }

  Extent measure(std::size_t first, std::size_t limit) const {
    Extent extent{.first = first, .last = first, .body = limit};
    for (bool ended = false; !ended && extent.last < limit && !is(extent.last, tok::r_brace);) {
      const std::size_t at = extent.last;
      extent.outermost.push_back(at);
      extent.last = std::min(closers_[at] + 1, limit);
      const bool is_block = is(at, tok::l_brace) && !ends_in_requirements(extent.outermost);
      ended = is(at, tok::semi) || (is_block && is_function_body(at));
      if (is_block && (ended || landmarks_.type_bodies.contains(at) || is(extent.last, tok::semi)))
        extent.body = std::min(extent.body, at);
    }
    extent.body = std::min(extent.body, extent.last);
    return extent;
  }

  // Fields and virtual methods decide the layout, so they stay part of the class.
  bool can_be_left_out(const Extent& member) const {
    bool is_method = is(member.last - 1, tok::r_brace);
    for (const std::size_t at : member.outermost) {
      if (is(at, tok::kw_virtual) || landmarks_.virtual_methods.contains(at)) return false;
      is_method |= is(at, tok::kw_operator, tok::kw_friend) || landmarks_.methods.contains(at);
    }
    return is_method;
  }

  void add_methods(const Extent& type, int parent) {
    for (const std::size_t brace : type.outermost) {
      if (!landmarks_.type_bodies.contains(brace)) continue;
      for (std::size_t at = brace + 1; at < closers_[brace];) {
        if (is(at, tok::kw_public, tok::kw_protected, tok::kw_private, tok::colon, tok::r_brace)) {
          ++at;
          continue;
        }
        Extent member = measure(at, closers_[brace]);
        at = member.last;
        member.parent = parent;
        if (can_be_left_out(member)) {
          extents_.push_back(std::move(member));
        } else {
          add_methods(member, parent);
        }
      }
    }
  }

  std::span<const Token> tokens_;
  const Landmarks& landmarks_;
  std::vector<std::size_t> closers_;  // For a token that opens nothing, its own position.
  std::vector<Extent> extents_;
};

}  // namespace

std::vector<Extent> find_extents(std::span<const Token> tokens, const Landmarks& landmarks) {
  return Divider(tokens, landmarks).run();
}

}  // namespace jitrun::frontend
