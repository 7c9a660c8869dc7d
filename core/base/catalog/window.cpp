#include "core/base/catalog/catalog.h"

constexpr std::string_view rafter::english::window = R"catalog(
)catalog";
