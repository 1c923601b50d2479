# Gives the targets scanlore::shared and scanlore::static.
get_filename_component(_scanlore_root "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
if(NOT TARGET scanlore::shared)
  add_library(scanlore::shared SHARED IMPORTED)
  add_library(scanlore::static STATIC IMPORTED)
  set_target_properties(scanlore::shared PROPERTIES
    IMPORTED_LOCATION "${_scanlore_root}/lib/libscanlore_c${CMAKE_SHARED_LIBRARY_SUFFIX}"
    IMPORTED_NO_SONAME TRUE
    INTERFACE_INCLUDE_DIRECTORIES "${_scanlore_root}/include")
  set_target_properties(scanlore::static PROPERTIES
    IMPORTED_LOCATION "${_scanlore_root}/lib/libscanlore_c.a"
    INTERFACE_INCLUDE_DIRECTORIES "${_scanlore_root}/include"
    INTERFACE_LINK_LIBRARIES "m;pthread;${CMAKE_DL_LIBS}")
endif()
unset(_scanlore_root)
