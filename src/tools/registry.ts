import { fetchTool } from './fetch/definition.ts';
import { searchTool } from './search/definition.ts';
import type { Tool } from './tool.ts';
import { verifyTool } from './verify/definition.ts';

export const TOOLS: Tool[] = [searchTool, fetchTool, verifyTool];
