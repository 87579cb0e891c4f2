// Every kernel has what this declares.
#pragma once
