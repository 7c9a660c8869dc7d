#include "core/base/catalog/catalog.h"

constexpr std::string_view rafter::english::handouts = R"catalog(
)catalog";
