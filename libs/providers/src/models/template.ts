// A catalogue entry's `request` is JSON with placeholders. A string that is only `{{name}}` becomes that value, with
// its type. `{{name:text}}`, or a placeholder among other text, becomes text. A field whose value is unset is left out.

const PLACEHOLDER = /\{\{(\w+)(?::text)?\}\}/g;

export const namesIn = (template: object): string[] =>
  [...JSON.stringify(template).matchAll(PLACEHOLDER)].map(([, name = '']) => name);

export function filled(template: unknown, values: Record<string, unknown>): unknown {
  if (Array.isArray(template)) return template.map((item) => filled(item, values)).filter((item) => item !== undefined);
  if (typeof template === 'object' && template !== null) {
    return Object.fromEntries(Object.entries(template).map(([key, item]) => [key, filled(item, values)]));
  }
  if (typeof template !== 'string') return template;
  const [, whole] = /^\{\{(\w+)\}\}$/.exec(template) ?? [];
  if (whole) return values[whole];
  if (namesIn([template]).some((name) => values[name] === undefined)) return undefined;
  return template.replaceAll(PLACEHOLDER, (_, name: string) => String(values[name]));
}
