/** From the top down. A lib may import only from the rows below its own. */
const LAYERS = [
  ['intake', 'monitoring', 'webhooks'],
  ['render'],
  ['jobs'],
  ['assets', 'providers'],
  ['accounts'],
  ['ffmpeg'],
  ['timeline'],
  ['storage', 'database', 'outbound'],
  ['config', 'errors'],
  ['mcp-files'],
];

const TESTS = '\\.spec\\.ts$|/testing/';
/** The types of the operator's API, which the dashboard shares. */
const ADMIN_WIRE = '^apps/api/src/admin/wire\\.ts$';
const libs = (...names) => `^libs/(${names.join('|')})/`;
const packages = (...names) => `^node_modules/(${names.join('|')})/`;
const forbid = (name, from, to) => ({ name, severity: 'error', from: { path: from, pathNot: TESTS }, to });

export default {
  forbidden: [
    ...LAYERS.map((row, index) =>
      forbid('imports-point-down', libs(...row), {
        path: '^libs/',
        pathNot: libs('$1', ...LAYERS.slice(index + 1).flat()),
      }),
    ),
    forbid('libs-import-no-app', '^libs/', { path: '^apps/' }),
    forbid('apps-import-no-other-app', '^apps/([^/]+)/', { path: '^apps/', pathNot: ['^apps/$1/', ADMIN_WIRE] }),
    forbid('only-through-the-index', '^(apps|libs)/([^/]+)/', { path: '^libs/', pathNot: '^$1/$2/|/src/index\\.ts$' }),
    forbid('api-runs-no-ffmpeg', '^apps/api/', { path: libs('render', 'ffmpeg'), reachable: true }),
    forbid('jobs-knows-no-media', libs('jobs'), { path: libs('timeline', 'ffmpeg', 'assets') }),
    forbid('no-nest', libs('ffmpeg', 'timeline', 'mcp-files', 'errors'), {
      path: packages('@nestjs', 'nestjs-pino'),
      reachable: true,
    }),
    forbid('timeline-does-no-io', libs('timeline'), {
      pathNot: [
        libs('timeline', 'errors'),
        packages('zod', 'colord', 'fastest-levenshtein', 'marked', 'html-entities', 'csv-parse'),
      ],
    }),
    forbid('only-the-runner-spawns', '^(libs/(?!ffmpeg/)|apps/(?!cli/))', { path: '^child_process$' }),
    forbid('no-test-code', '^(apps|libs)/', { path: `${TESTS}|^test/` }),
    // The pages are bundled with all that they import.
    forbid('only-production-packages', '^(apps/(?!web/)|libs/)', {
      dependencyTypes: ['npm-dev', 'npm-no-pkg'],
      dependencyTypesNot: ['type-only'],
    }),
    forbid('no-cycles', '^(apps|libs)/', { circular: true, viaOnly: { dependencyTypesNot: ['type-only'] } }),
    forbid('no-unresolved', '^(apps|libs)/', { couldNotResolve: true }),
  ],
  options: {
    doNotFollow: { path: 'node_modules|/generated/' },
    tsConfig: { fileName: 'tsconfig.json' },
    tsPreCompilationDeps: true,
    combinedDependencies: true,
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'node', 'default'] },
  },
};
