#include "frontend/loops/polynomial.h"

#include <algorithm>

#include "runtime/support/text.h"

namespace jitrun::frontend {
namespace {

// Anything larger becomes unknown, which bounds the work and rules out overflow.
constexpr std::size_t most_terms = 64;
constexpr std::size_t highest_degree = 8;
constexpr std::int64_t largest_factor = std::int64_t{1} << 48;
constexpr std::size_t longest_name = 400;

}  // namespace

Polynomial::Polynomial(std::int64_t constant) : known_(true) { add({}, constant); }

Polynomial Polynomial::term(Monomial monomial, std::int64_t factor) {
  Polynomial result(0);
  std::ranges::sort(monomial);
  result.add(monomial, factor);
  return result;
}

Polynomial Polynomial::invariant(const std::string& name) {
  return name.size() <= longest_name ? term({"$" + name}, 1) : Polynomial();
}
Polynomial Polynomial::extent(const std::string& name) { return term({"#" + name}, 1); }
Polynomial Polynomial::index(int number) { return term({"@" + std::to_string(number)}, 1); }

void Polynomial::add(const Monomial& monomial, std::int64_t factor) {
  if (!known_) return;
  const auto fits = [](std::int64_t n) { return n >= -largest_factor && n <= largest_factor; };
  if (fits(factor)) terms_[monomial] += factor;
  if (!fits(factor) || !fits(terms_[monomial]) || terms_.size() > most_terms ||
      monomial.size() > highest_degree) {
    *this = Polynomial();
  } else if (terms_[monomial] == 0) {
    terms_.erase(monomial);
  }
}

std::optional<std::int64_t> Polynomial::constant() const {
  if (!known_ || terms_.size() > 1) return std::nullopt;
  if (terms_.empty()) return 0;
  return terms_.begin()->first.empty() ? std::optional(terms_.begin()->second) : std::nullopt;
}

bool Polynomial::is_invariant() const {
  return known_ && std::ranges::none_of(terms_, [](const auto& term) {
           return std::ranges::any_of(term.first, is_index);
         });
}

bool Polynomial::mentions(const std::string& symbol) const {
  return std::ranges::any_of(
      terms_, [&](const auto& term) { return std::ranges::binary_search(term.first, symbol); });
}

std::string Polynomial::text() const {
  std::string text = known_ ? "" : "?";
  for (const auto& [monomial, factor] : terms_) {
    text += fmt::format("{:+}{}", factor, join(monomial, ""));
  }
  return text;
}

Polynomial Polynomial::coefficient(const std::string& symbol) const {
  Polynomial result = known_ ? Polynomial(0) : Polynomial();
  for (const auto& [monomial, factor] : terms_) {
    Monomial rest = monomial;
    const auto power = std::erase(rest, symbol);
    if (power > 1) return {};
    if (power == 1) result.add(rest, factor);
  }
  return result;
}

Polynomial Polynomial::with(const std::string& symbol, const Polynomial& value) const {
  Polynomial result = known_ ? Polynomial(0) : Polynomial();
  for (const auto& [monomial, factor] : terms_) {
    Monomial rest = monomial;
    const auto power = std::erase(rest, symbol);
    Polynomial product = term(rest, factor);
    for (std::size_t k = 0; k < power; ++k) product = product * value;
    result = result + product;
  }
  return result;
}

Polynomial operator+(const Polynomial& a, const Polynomial& b) {
  if (!b.known_) return {};
  Polynomial sum = a;
  for (const auto& [monomial, factor] : b.terms_) sum.add(monomial, factor);
  return sum;
}

Polynomial operator*(const Polynomial& a, const Polynomial& b) {
  if (!a.known_ || !b.known_) return {};
  Polynomial product(0);
  for (const auto& [left, x] : a.terms_) {
    for (const auto& [right, y] : b.terms_) {
      Polynomial::Monomial both;
      std::ranges::merge(left, right, std::back_inserter(both));
      std::int64_t factor = 0;
      if (__builtin_mul_overflow(x, y, &factor)) return {};
      product.add(both, factor);
    }
  }
  return product;
}

}  // namespace jitrun::frontend
