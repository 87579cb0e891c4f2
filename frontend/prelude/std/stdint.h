// The C spelling of <cstdint>.

#pragma once

#include <cstdint>
