#include "ui/chart/animation_setting.h"

#include <QSettings>

namespace rafter::ui {
namespace {

constexpr const char* animationSettingKey = "chart/motion";

bool& cachedAnimationSetting() {
  static bool settingValue =
      QSettings("rafter", "rafter").value(animationSettingKey, true).toBool();
  return settingValue;
}

} // namespace

bool isAnimationEnabled() {
  return cachedAnimationSetting();
}

void setAnimationEnabled(bool enabled) {
  cachedAnimationSetting() = enabled;
  QSettings("rafter", "rafter").setValue(animationSettingKey, enabled);
}

} // namespace rafter::ui
