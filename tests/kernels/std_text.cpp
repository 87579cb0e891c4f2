// std::string_view, and the functions on C strings and characters.

#include <algorithm>
#include <cctype>
#include <cstring>
#include <string_view>

using namespace std;

#define CHECK(...) \
  if (!(__VA_ARGS__)) return __LINE__

constexpr size_t npos = string_view::npos;

constexpr int views() {
  string_view s = "one two one", none;
  CHECK(s.size() == 11 && s.at(4) == 't' && *s.rbegin() == 'e' && "a\0b"sv.size() == 3);
  CHECK(s.substr(4, 3) == "two" && "one" == s.substr(8) && s.substr(11) == none && s != "one");
  CHECK(s > "one" && s < "p" && "\xff"sv > "a" && s.compare(0, 3, s, 8, npos) == 0);
  CHECK(s.starts_with("one") && s.ends_with('e') && !none.starts_with('o') && !s.ends_with("two"));
  CHECK(s.find("one", 1) == 8 && s.find('x') == npos && s.find("twice", 0, 2) == 4);
  CHECK(s.find("", 11) == 11 && s.find("", 12) == npos && s.find('o', npos) == npos);
  CHECK(s.rfind("one") == 8 && s.rfind('o', 5) == 0 && s.rfind("x") == npos && none.rfind("") == 0);
  CHECK(s.find_first_of("wt") == 4 && s.find_first_not_of("eno ") == 4 && s.find_last_of(' ') == 7);
  CHECK(s.find_last_not_of("eno") == 7 && s.find_last_of('w', 4) == npos &&
        none.find_last_not_of('a') == npos);
  s.remove_prefix(4);
  s.remove_suffix(4);
  char copied[4] = {};
  CHECK(s.copy(copied, 9, 1) == 2 && string_view(copied) == "wo");
  CHECK(string_view(s.begin(), s.end()) == "two" && string_view(copied, 0).empty());
  return 0;
}

static_assert(views() == 0 && u16string_view(u"ab").find(u'b') == 1);

// How many characters pass, and the sum of their codes.
template <class Test>
bool passes(Test test, int count, int sum) {
  for (volatile int c = -1; c < 256; c = c + 1) {
    if (test(c)) --count, sum -= c;
  }
  return count == 0 && sum == 0;
}

#define CHECK_CLASS(name, count, sum) CHECK(passes([](int c) { return name(c); }, count, sum))

int check() {
  CHECK_CLASS(isdigit, 10, 525);
  CHECK_CLASS(islower, 26, 2847);
  CHECK_CLASS(isupper, 26, 2015);
  CHECK_CLASS(isalpha, 52, 4862);
  CHECK_CLASS(isalnum, 62, 5387);
  CHECK_CLASS(isxdigit, 22, 1527);
  CHECK_CLASS(isblank, 2, 41);
  CHECK_CLASS(isspace, 6, 87);
  CHECK_CLASS(iscntrl, 33, 623);
  CHECK_CLASS(isprint, 95, 7505);
  CHECK_CLASS(isgraph, 94, 7473);
  CHECK_CLASS(ispunct, 32, 2086);
  CHECK(toupper('z') == 'Z' && toupper('{') == '{' && std::tolower('A') == 'a' &&
        tolower(-1) == -1);

  char text[16];
  CHECK(strncat(strcat(strcpy(text, "ab"), "cab"), "xyz", 2) == text && !strcmp(text, "abcabxy"));
  CHECK(strchr(text, 'b') == text + 1 && strrchr(text, 'b') == text + 4 && !strchr(text, 'z'));
  CHECK(strchr(text, 0) == text + 7 && strrchr(text, 0) == text + 7 && !strpbrk(text, "z"));
  CHECK(strstr(text, "abx") == text + 3 && strstr(text, "") == text && !strstr(text, "xyz"));
  CHECK(strspn(text, "ba") == 2 && strcspn(text, "yx") == 5 && strcspn(text, "") == 7);
  CHECK(!strncmp(text, "abd", 2) && strncmp(text, "abd", 9) < 0 && strncmp("\xff", text, 1) > 0);
  CHECK(memchr(text, 'c' + 256, 3) == text + 2 && !memchr(text, 'c', 2) && strnlen(text, 3) == 3);
  *strpbrk(text, "cb") = '-';
  CHECK(strcoll(text, "a-cabxy") == 0 && !memcmp(strncpy(text, "q", 3), "q\0\0ab", 5));
  transform(text, text + 5, text, ::toupper);
  CHECK(count_if(text, text + 7, ::isupper) == 3);
  return views();
}
