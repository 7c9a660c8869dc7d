# The exported web page in headless Chromium. package.json requires Node.js 26.
add_test(NAME tests_web_packages WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
         COMMAND npm ci --prefer-offline --no-audit --no-fund)
add_test(NAME tests_web WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
         COMMAND node --test --test-reporter=spec command.test.js numbers.test.js page.test.js)
set_tests_properties(tests_web_packages PROPERTIES FIXTURES_SETUP node_modules)
set_tests_properties(tests_web PROPERTIES FIXTURES_REQUIRED node_modules TIMEOUT 600
                     ENVIRONMENT RAFTER_PROGRAM=$<TARGET_FILE:rafter>)
