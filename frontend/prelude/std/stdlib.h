// The C spelling of <cstdlib>.

#pragma once

#include <cstdlib>
