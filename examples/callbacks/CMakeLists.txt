cmake_minimum_required(VERSION 3.20)
project(vidette_callback_examples LANGUAGES C)

find_package(Vidette REQUIRED COMPONENTS gst)

add_executable(decode decode.c)
target_link_libraries(decode PRIVATE Vidette::gst)
