import { appendFileSync } from "node:fs";

const [log, label, ...args] = process.argv.slice(2);
appendFileSync(log, `${JSON.stringify({ label, args, pid: process.pid, cwd: process.cwd(), env: process.env })}\n`);

const { McpServer } = await import("@modelcontextprotocol/sdk/server/mcp.js");
const { StdioServerTransport } = await import("@modelcontextprotocol/sdk/server/stdio.js");
const server = new McpServer({ name: label, version: "1.0.0" });
server.registerTool("whoami", { description: "Names this server." }, () => ({
	content: [{ type: "text", text: `I am ${label}` }],
}));
await server.connect(new StdioServerTransport());
