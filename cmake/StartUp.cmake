# Keeps libcurl out of the program. HDF5 and libBigWig need it only to open URLs, which locusfit never
# does, but loading it and its thirty libraries takes three times as long as all the rest of start-up.
# So programs link the static archives of these two, where there are archives and they link.

option(LOCUSFIT_ARCHIVES "Link HDF5 and libBigWig statically where that works" ON)

add_link_options($<$<LINK_LANGUAGE:C,CXX>:LINKER:--as-needed>)
include(CheckCSourceCompiles)

# locusfit_prefer_archive(TARGET FUNCTION [item...])
#
# Programs that link the imported TARGET get the archive beside its first library, which defines
# FUNCTION, and the items. Shared objects keep the shared library: archives are seldom built for them.
function(locusfit_prefer_archive target function)
  get_target_property(libraries ${target} INTERFACE_LINK_LIBRARIES)
  list(POP_FRONT libraries shared)
  string(REGEX REPLACE "\\.so$" ".a" archive "${shared}")
  if(NOT LOCUSFIT_ARCHIVES OR NOT EXISTS "${archive}")
    return()
  endif()
  set(CMAKE_REQUIRED_LIBRARIES ${archive} ${libraries} ${ARGN})
  check_c_source_compiles("int ${function}(void); int main(void) { return ${function}(); }"
    LOCUSFIT_ARCHIVE_HAS_${function})
  if(LOCUSFIT_ARCHIVE_HAS_${function})
    set(program $<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>)
    list(TRANSFORM ARGN REPLACE ".+" "$<${program}:\\0>")
    set_property(TARGET ${target} PROPERTY INTERFACE_LINK_LIBRARIES
      $<IF:${program},${archive},${shared}> ${libraries} ${ARGN})
  endif()
endfunction()

locusfit_prefer_archive(HDF5::HDF5 H5open)

# libBigWig's archive names these, and calls them for URLs only.
foreach(name easy_cleanup easy_getinfo easy_init easy_perform easy_setopt easy_strerror
        global_cleanup global_init)
  list(APPEND no_curl -Wl,--defsym=curl_${name}=0)
endforeach()
locusfit_prefer_archive(BigWig::BigWig bwOpen ${no_curl} -lz -lm)
