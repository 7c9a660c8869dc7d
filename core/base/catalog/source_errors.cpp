#include "core/base/catalog/catalog.h"

constexpr std::string_view rafter::english::sourceErrors = R"catalog(
)catalog";
