// The C spelling of <cstddef>.

#pragma once

#include <cstddef>
