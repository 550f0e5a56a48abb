/** The parts of JSON Schema in which a file argument can sit. */
export type Schema = {
  'x-mcp-file'?: { accept?: string[]; maxSize?: number };
  description?: string;
  properties?: Record<string, Schema>;
  required?: string[];
  items?: Schema;
  anyOf?: Schema[];
  oneOf?: Schema[];
  [keyword: string]: unknown;
};

/**
 * A copy of the schema with each file argument replaced. Where `replace` gives nothing the argument is dropped,
 * along with whatever cannot do without it: its array, an object that requires it, a union with no other branch.
 */
export function replaceFileSchemas(
  schema: Schema,
  replace: (marked: Schema) => Schema | undefined,
): Schema | undefined {
  if (typeof schema !== 'object') return schema;
  if (schema['x-mcp-file']) return replace(schema);
  const copy = { ...schema };

  if (schema.items) {
    copy.items = replaceFileSchemas(schema.items, replace);
    if (!copy.items) return undefined;
  }
  for (const union of ['anyOf', 'oneOf'] as const) {
    const branches = schema[union]?.map((branch) => replaceFileSchemas(branch, replace));
    if (!branches) continue;
    if (branches.every((branch) => branch === undefined)) return undefined;
    copy[union] = branches.filter((branch) => branch !== undefined);
  }
  if (schema.properties) {
    copy.properties = {};
    for (const [name, property] of Object.entries(schema.properties)) {
      const replaced = replaceFileSchemas(property, replace);
      if (replaced !== undefined) copy.properties[name] = replaced;
      else if (schema.required?.includes(name)) return undefined;
    }
  }
  return copy;
}
