// The C spelling of <cctype>.

#pragma once

#include <cctype>
