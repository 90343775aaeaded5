# Bundles the page into the files that src/server/assets.c embeds. Its packages are installed into
# the build folder, so the sources stay untouched.

require_program(NPM npm npm)
require_program(NODE node nodejs)
set(folder ${CMAKE_CURRENT_BINARY_DIR})
set(manifests ${PROJECT_SOURCE_DIR}/package.json ${PROJECT_SOURCE_DIR}/package-lock.json)
add_custom_command(
    OUTPUT ${folder}/packages.stamp
    COMMAND ${CMAKE_COMMAND} -E copy ${manifests} ${folder}
    COMMAND ${NPM} ci --omit=dev --ignore-scripts --no-audit --no-fund --loglevel=error
    COMMAND ${CMAKE_COMMAND} -E touch packages.stamp
    DEPENDS ${manifests}
    COMMENT "Installing the viewer's packages"
    VERBATIM)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*)
set(assets ${folder}/index.html ${folder}/icon.svg ${folder}/main.js ${folder}/main.css
           ${folder}/policy.txt ${folder}/flame.js)
add_custom_command(
    OUTPUT ${assets}
    COMMAND ${CMAKE_COMMAND} -E env NODE_PATH=${folder}/node_modules
            ${folder}/node_modules/.bin/esbuild src/main.tsx src/index.html src/icon.svg
            --bundle --minify --format=esm --target=es2022 --log-level=warning
            "--banner:js=/*! With Preact, MIT licence, Copyright (c) 2015-present Jason Miller */"
            --loader:.html=copy --loader:.svg=copy --outdir=${folder}
    COMMAND ${folder}/node_modules/.bin/esbuild src/svg/flame.ts
            --bundle --minify --format=iife --target=es2022 --log-level=warning --outdir=${folder}
    COMMAND ${NODE} policy.js ${folder}
    COMMAND ${CMAKE_COMMAND} -E touch ${assets}
    DEPENDS ${sources} policy.js tsconfig.json ${folder}/packages.stamp
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    COMMENT "Bundling the viewer"
    VERBATIM)
add_custom_target(web DEPENDS ${assets})

set(WEB_FOLDER ${folder} PARENT_SCOPE)
set(WEB_ASSETS ${assets} PARENT_SCOPE)
