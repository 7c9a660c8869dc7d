// The window, and the commands that draw. The program rafter executes this one.
#include "app/rafter/command_line.h"
#include "core/base/files.h"
#include "ui/window/language.h"
#include "ui/window/launch.h"
#include "ui/window/preferences.h"

#include <QApplication>

#include <clocale>
#include <cstdio>
#include <print>

namespace {

// Only the relocatable bundle has fonts.conf.
void configureBundledLibraries() {
  const std::filesystem::path fontConfiguration = rafter::getResourcePath("fonts/fonts.conf");
  if (!std::filesystem::exists(fontConfiguration)) return;
  qputenv("FONTCONFIG_FILE", fontConfiguration.c_str());
  // Under Wayland, Qt crashes unless one of xkbcommon's include directories exists. Any directory
  // will do, since the compositor sends a complete keymap.
  if (!qEnvironmentVariableIsSet("XKB_CONFIG_EXTRA_PATH"))
    qputenv("XKB_CONFIG_EXTRA_PATH", fontConfiguration.parent_path().c_str());
}

// Qt adopts the user's locale, but only Rafter's own locale may change how numbers are written.
std::unique_ptr<QApplication> startQt(char** argv) {
  configureBundledLibraries();
  static int argumentCount = 1;
  auto application = std::make_unique<QApplication>(argumentCount, argv);
  std::setlocale(LC_NUMERIC, "C");
  QLocale::setDefault(QLocale::c());
  return application;
}

int openWindow(const std::vector<std::string>& files, char** argv) {
  for (const std::string& file : files) {
    if (std::error_code ignored; std::filesystem::exists(file, ignored)) continue;
    std::println(stderr, "{}: there is no such file or command\nSee rafter --help.", file);
    return file.find_first_of("./") == std::string::npos ? rafter::cli::UsageError
                                                         : rafter::cli::InvalidInput;
  }
#ifdef Q_OS_LINUX
  if (qEnvironmentVariableIsEmpty("DISPLAY") && qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY") &&
      qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM"))
    throw rafter::InputError("there is no display to connect to: check DISPLAY or WAYLAND_DISPLAY",
                             "The commands work without one: see rafter --help.");
#endif
  const auto application = startQt(argv);
  const std::string& localeOption = rafter::cli::getLocaleOption();
  rafter::ui::applyWindowLanguage(localeOption.empty() ? rafter::ui::preferences::loadLanguage()
                                                       : localeOption);
  const auto window = rafter::ui::launchWindow({files.begin(), files.end()}, localeOption);
  return QApplication::exec();
}

rafter::cli::Subcommand wrapWithOffscreenQt(const rafter::cli::Subcommand& command, char** argv) {
  return {command.app, [run = command.run, argv] {
            qputenv("QT_QPA_PLATFORM", "offscreen");
            qunsetenv("QT_QPA_PLATFORMTHEME");
            // Qt's warnings about a missing desktop session do not matter off screen.
            qInstallMessageHandler(
                [](QtMsgType type, const QMessageLogContext&, const QString& text) {
                  if (type == QtFatalMsg) std::println(stderr, "{}", text.toStdString());
                });
            const auto application = startQt(argv);
            qInstallMessageHandler(nullptr);
            run();
          }};
}

int runApplication(int argc, char** argv) {
  QCoreApplication::setApplicationName("rafter");
  QCoreApplication::setApplicationVersion(RAFTER_VERSION);
  rafter::cli::CommandLine commandLine;
  for (const auto addDrawingCommand : {rafter::cli::addSweepCommand, rafter::cli::addPlotCommand})
    commandLine.commands.push_back(wrapWithOffscreenQt(addDrawingCommand(commandLine.app), argv));
  if (const std::optional<int> exitCode = commandLine.runCommand(argc, argv)) return *exitCode;
  return openWindow(commandLine.files, argv);
}

} // namespace

int main(int argc, char** argv) {
  return rafter::cli::runAndReportErrors([&] { return runApplication(argc, argv); });
}
