// Definitions that random programs draw on. A program gets those that it names, and each may name
// those above it.
#pragma once

namespace jitrun::test {

struct LibraryEntry {
  const char* name;
  const char* definition;
};

inline constexpr LibraryEntry library[] = {
    // Places for a value.
    {"Box", "template <class V> struct Box { V value; };"},
    {"Pair", "template <class V> struct Pair { V first, second; };"},
    {"Derived", "template <class V> struct Derived : Box<V> { int extra; };"},
    {"Either", "template <class V> union Either { Box<V> left, right; };"},
    {"Anonymous", "template <class V> struct Anonymous { union { V x; V r; }; };"},
    {"Private", R"(template <class V> class Private {
  V value;
 public:
  explicit Private(V v) : value(v) {}
  V& get() { return value; }
};)"},

    // Ways to reach one.
    {"Ref", "template <class V> struct Ref { V& target; };"},
    {"Handle", "template <class V> struct Handle { V* at; V& operator*() const { return *at; } };"},
    {"same", "template <class V> V& same(V& x) { return x; }"},
    {"getter", "template <class V> auto getter(V& x) { return [&x]() -> V& { return x; }; }"},
    {"constant", "template <class V> auto constant(V x) { return [x] { return x; }; }"},

    // Ways to assign one.
    {"assign", "template <class V> void assign(V& to, V value) { to = value; }"},
    {"store", "template <class V> void store(V* to, V value) { *to = value; }"},
    {"Ignorer", "template <class V> struct Ignorer { virtual void put(V&, V) const {} };"},
    {"Putter", R"(template <class V> struct Putter : Ignorer<V> {
  void put(V& to, V value) const override { to = value; }
};)"},
    {"OnEntry", "template <class V> struct OnEntry { OnEntry(V& to, V value) { to = value; } };"},
    {"OnExit", "template <class V> struct OnExit { V& to; V value; ~OnExit() { to = value; } };"},
    {"Proxy",
     "template <class V> struct Proxy { V& to; void operator=(V value) { to = value; } };"},

    // Objects that a copy does not stand in for.
    {"Anchor", R"(struct Anchor {
  const Anchor* home = this;
  bool is_home() const { return home == this; }
};)"},
    {"Facade", R"(template <class D> struct Facade {
  int64_t at(int64_t i) const { return static_cast<const D*>(this)->slope * i + 1; }
};)"},
    {"Line", "struct Line : Facade<Line> { int64_t slope; };"},
    {"Flat", "struct Flat { virtual int64_t at(int64_t) const { return 1; } };"},
    {"Ramp", R"(struct Ramp : Flat {
  int64_t slope = 3;
  int64_t at(int64_t i) const override { return slope * i; }
};)"},
    {"Counted", R"(struct Counted {
  int copies = 0;
  Counted() = default;
  Counted(const Counted& other) : copies(other.copies + 1) {}
};)"},

    // Keeps a whole number small, so that sums of such numbers stay exact.
    {"wrapped",
     "template <class R, int M = 7, class V> R wrapped(V x) { return R(int64_t(x) % M); }"},

    // Numbers that tell types apart.
    {"TypeCode", R"(template <class V> struct TypeCode { static constexpr int value = sizeof(V); };
template <class V> struct TypeCode<const V> { static constexpr int value = TypeCode<V>::value + 1; };
template <class V> struct TypeCode<V&> { static constexpr int value = TypeCode<V>::value + 2; };)"},
    {"constness", R"(template <class V> int constness(V&) { return 1; }
template <class V> int constness(const V&) { return 2; })"},
};

}  // namespace jitrun::test
