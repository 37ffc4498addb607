# Fails if a source of the library uses a name that CPS 5.3.1 has for a function or a constant. A
# CPS program that includes dwf.h sees both sets at once.
set(names
  dwf_CG_precMdagM_oo_multi dwf_dslash dwf_dslash_4 dwf_dslash_5_plus dwf_dslash_5_plus_dag0
  dwf_dslash_5_plus_dag1 dwf_dslash_5_plus_slice dwf_dslash_5_plus_start dwf_dslash_all dwf_end
  dwf_init dwf_m dwf_m5inv dwf_m_4dpc dwf_mdag dwf_mdag_4dpc dwf_mdagm dwf_mdagm_shift dwf_multiply
  DWF_4D_EOPREC DWF_4D_EOPREC_EE DWF_5D_EOPREC)
list(JOIN names "|" any)
file(GLOB_RECURSE sources ${SOURCE_DIR}/include/*.h ${SOURCE_DIR}/src/*.[ch])
if(NOT sources)
  message(FATAL_ERROR "there are no sources under ${SOURCE_DIR}")
endif()
foreach(source IN LISTS sources)
  file(STRINGS ${source} uses REGEX "(^|[^A-Za-z0-9_])(${any})($|[^A-Za-z0-9_])")
  if(uses)
    message(SEND_ERROR "${source} uses a name of CPS's: ${uses}")
  endif()
endforeach()
