/** What `npm install` must be given for the rest of this folder to load. */
export const MCP_PACKAGES = "@modelcontextprotocol/server@2 @modelcontextprotocol/client@2";
