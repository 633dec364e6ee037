mgb_add_tool(mgb-lsp-server mgb-lsp-server.cpp LINK MgbPipelines)
