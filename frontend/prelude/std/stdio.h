// The C spelling of <cstdio>.

#pragma once

#include <cstdio>
