import {
  App,
  applyDocumentTheme,
  applyHostStyleVariables,
  type McpUiHostContext,
} from '@modelcontextprotocol/ext-apps';

export const host = new App({ name: 'Renderhall', version: '1' });

export type ToolResult = Awaited<ReturnType<App['callServerTool']>>;

/** The server has answered with an error, so asking again would not help. */
export class ToolError extends Error {}

export const textOf = ({ content }: ToolResult): string | undefined =>
  content.find((block) => block.type === 'text')?.text;

/** Calls one of the server's tools through the host. A failed job is an error too, but has its `id` field. */
export async function callTool<Result extends object>(
  name: string,
  id: keyof Result & string,
  args: Record<string, unknown>,
): Promise<Result> {
  const result = await host.callServerTool({ name, arguments: args });
  const fields = result.structuredContent as Result | undefined;
  if (!fields?.[id]) throw new ToolError(textOf(result));
  return fields;
}

export const canCallTools = (): boolean => Boolean(host.getHostCapabilities()?.serverTools);

export async function connect(): Promise<void> {
  host.addEventListener('hostcontextchanged', matchHost);
  await host.connect();
  matchHost(host.getHostContext());
}

function matchHost({ theme, styles }: McpUiHostContext = {}): void {
  if (theme) applyDocumentTheme(theme);
  if (styles?.variables) applyHostStyleVariables(styles.variables);
}
