mgb_add_tool(mgb-translate mgb-translate.cpp LINK MgbExport MgbPipelines)
