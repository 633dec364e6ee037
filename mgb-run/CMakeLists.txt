mgb_add_tool(mgb-run mgb-run.cpp LINK MgbRunner)
