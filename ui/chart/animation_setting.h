#pragma once

namespace rafter::ui {

// The user setting for whether markers and roofs are animated to their new positions.
bool isAnimationEnabled();
void setAnimationEnabled(bool enabled);

} // namespace rafter::ui
