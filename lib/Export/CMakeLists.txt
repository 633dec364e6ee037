mgb_add_library(MgbExport LLVMIR.cpp LINK MgbDialect)
