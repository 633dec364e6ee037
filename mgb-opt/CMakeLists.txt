mgb_add_tool(mgb-opt mgb-opt.cpp LINK MgbPipelines MgbSupport)
