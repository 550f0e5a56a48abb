import {
  App,
  applyDocumentTheme,
  applyHostStyleVariables,
  type McpUiHostContext,
} from '@modelcontextprotocol/ext-apps';

export const host = new App({ name: 'Renderhall', version: '1' });

export type ToolResult = Awaited<ReturnType<App['callServerTool']>>;

/** Asking again would not help. */
export class NotFound extends Error {}

export const textOf = ({ content }: ToolResult): string | undefined =>
  content.find((block) => block.type === 'text')?.text;

/** Calls one of the server's tools through the host. A failed job is an error too, so an answer is known by its `id` field. */
export async function callTool<Result extends object>(
  name: string,
  id: keyof Result & string,
  args: Record<string, unknown>,
): Promise<Result> {
  const result = await host.callServerTool({ name, arguments: args });
  const fields = result.structuredContent as (Result & { error?: { code: string } }) | undefined;
  if (fields?.[id]) return fields;
  throw fields?.error?.code === 'NOT_FOUND' ? new NotFound() : new Error(textOf(result));
}

export const canCallTools = (): boolean => Boolean(host.getHostCapabilities()?.serverTools);

export async function connect(): Promise<void> {
  host.addEventListener('hostcontextchanged', matchHost);
  host.onteardown = () => ({});
  await host.connect();
  matchHost(host.getHostContext());
}

function matchHost({ theme, styles }: McpUiHostContext = {}): void {
  if (theme) applyDocumentTheme(theme);
  if (styles?.variables) applyHostStyleVariables(styles.variables);
}
