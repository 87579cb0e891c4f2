// What the plug-in and the jitrun-nvrtc process say to each other, over a socket.
//
// The process opens with a Greeting, and then gives an Answer to each Order. It ends when the
// socket closes, even in the middle of a compile. Between orders it may end of its own accord.
#pragma once

#include <sys/socket.h>
#include <cerrno>
#include <string>
#include <tuple>
#include <vector>

namespace jitrun::cuda::nvrtc {

struct Greeting {
  std::string problem;  ///< Why NVRTC cannot be used, if it cannot.
  int major = 0, minor = 0;
  std::vector<int> architectures;

  auto fields() { return std::tie(problem, major, minor, architectures); }
};

struct Order {
  std::string text;
  std::vector<std::string> header_names, header_texts;
  std::vector<std::string> flags;
  std::vector<std::string> names;

  auto fields() { return std::tie(text, header_names, header_texts, flags, names); }
};

/// NVRTC's own codes, and ours below zero.
enum class Outcome : int { over_limit = -1, success = 0, invalid_option = 5, bad_source = 6 };

struct Answer {
  Outcome outcome = Outcome::success;
  std::string log, ptx, cubin;
  std::vector<std::string> symbols;  ///< For each of the order's names.

  auto fields() { return std::tie(outcome, log, ptx, cubin, symbols); }
};

/// Passes each number and each run of characters in `value` to `move(data, size)`, which may fill
/// it or read it. A list's length comes before its items.
template <class T, class Move>
bool walk(T& value, const Move& move) {
  if constexpr (requires { value.fields(); }) {
    return std::apply([&](auto&... field) { return (walk(field, move) && ...); }, value.fields());
  } else if constexpr (requires { value.size(); }) {
    std::size_t size = value.size();
    if (!walk(size, move)) return false;
    value.resize(size);
    if constexpr (std::is_scalar_v<typename T::value_type>) {
      return move(reinterpret_cast<char*>(value.data()), size * sizeof value[0]);
    } else {
      bool moved = true;
      for (auto& item : value) moved = moved && walk(item, move);
      return moved;
    }
  } else {
    return move(reinterpret_cast<char*>(&value), sizeof value);
  }
}

/// Calls send() or recv() until all of `size` bytes have passed.
template <class Call>
bool pass_all(Call call, int socket, char* data, std::size_t size) {
  while (size != 0) {
    const ssize_t count = call(socket, data, size, MSG_NOSIGNAL);
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) return false;
    data += count;
    size -= count;
  }
  return true;
}

/// These return false if the other side has gone.
template <class Message>
bool send(int socket, Message& message) {
  std::string bytes;
  walk(message, [&](const char* data, std::size_t size) {
    bytes.append(data, size);
    return true;
  });
  return pass_all(::send, socket, bytes.data(), bytes.size());
}

template <class Message>
bool receive(int socket, Message& message) {
  return walk(message,
              [&](char* data, std::size_t size) { return pass_all(::recv, socket, data, size); });
}

}  // namespace jitrun::cuda::nvrtc
