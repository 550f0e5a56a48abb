import { PrismaPg } from '@prisma/adapter-pg';
import { bindMigrationAwareSqlAdapterFactory } from '@prisma/driver-adapter-utils';
import { SchemaEngine } from '@prisma/schema-engine-wasm';

const modelOf = (content: string) => ({ tag: 'schemaDatamodel' as const, files: [{ path: 'schema.prisma', content }] });

/**
 * The SQL that takes a database from one schema's text (or from nothing) to another's, if they differ.
 * The engine insists on a database, but changes nothing in it.
 */
export async function diffSchemas(databaseUrl: string, from: string | undefined, to: string) {
  const adapter = bindMigrationAwareSqlAdapterFactory(
    new PrismaPg({ connectionString: databaseUrl, allowExitOnIdle: true }),
  );
  const engine = await SchemaEngine.new({ datamodels: [['schema.prisma', to]] }, () => {}, adapter);
  const { stdout, exitCode } = await engine.diff({
    from: from === undefined ? { tag: 'empty' } : modelOf(from),
    to: modelOf(to),
    script: true,
    exitCode: true,
    filters: { externalTables: [], externalEnums: [] },
  });
  return exitCode === 0 ? undefined : (stdout ?? undefined);
}
