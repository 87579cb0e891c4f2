// Writing to the user. Colour and the progress bar appear on a terminal only.
#pragma once

#include <cstdio>
#include <string>
#include <string_view>

namespace jitrun::cli {

/// The values are those of the terminal's escape codes.
enum class Style : int { bold = 1, faint = 2, red = 31, green = 32, yellow = 33 };

/// `text`, in that style if `stream` is a terminal and the user has not turned colour off.
std::string styled(std::string_view text, Style style, std::FILE* stream = stdout);

void print(std::string_view text);
/// A line or more on standard error, with any "error:" or "warning:" picked out.
void print_message(std::string_view text);
/// As print_message(), after the command's name unless it starts with a place in the source.
void print_error(std::string_view text);

/// Draws a bar on standard error, over the last one. `done` is from 0 to 1.
void show_progress(double done, std::string_view label);
/// May be called from a signal handler.
void erase_progress();

}  // namespace jitrun::cli
