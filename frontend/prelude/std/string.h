// The C spelling of <cstring>.

#pragma once

#include <cstring>
