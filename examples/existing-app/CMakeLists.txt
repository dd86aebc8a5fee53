cmake_minimum_required(VERSION 3.20)
project(vidette_existing_app LANGUAGES C)

find_package(Vidette REQUIRED COMPONENTS gst)

add_executable(player player.c)
target_link_libraries(player PRIVATE Vidette::gst)
