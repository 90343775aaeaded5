add_executable(galaxy galaxy.c)
target_link_libraries(galaxy PRIVATE m)
add_executable(game game.c)
target_link_libraries(game PRIVATE m)
