// An MCP server that lists its tools with short input schemas. A host sends that list with every call to its model.
import { McpServer, type RegisteredTool } from '@modelcontextprotocol/sdk/server/mcp.js';
import { ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { z } from 'zod';
import { jsonSchemaOf } from '../../protocol/api/json-schema.ts';

export class TerseServer extends McpServer {
  private readonly tools = new Map<string, RegisteredTool>();

  override registerTool: McpServer['registerTool'] = (name, config, run) => {
    const tool = super.registerTool(name, config, run);
    this.tools.set(name, tool);
    this.server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: [...this.tools].map(listingOf) }));
    return tool;
  };
}

function listingOf([name, tool]: [string, RegisteredTool]): object {
  const { title, description, annotations, inputSchema, outputSchema } = tool;
  return {
    name,
    title,
    description,
    annotations,
    inputSchema: jsonSchemaOf(inputSchema as z.ZodType),
    outputSchema: outputSchema && z.toJSONSchema(outputSchema as z.ZodType, { target: 'draft-7' }),
  };
}
