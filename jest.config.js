const shared = {
  extensionsToTreatAsEsm: ['.ts'],
  setupFiles: ['<rootDir>/jest.setup.js'],
  transform: {
    '\\.ts$': [
      '@swc/jest',
      {
        jsc: {
          target: 'es2023',
          parser: { syntax: 'typescript', decorators: true },
          transform: { legacyDecorator: true, decoratorMetadata: true },
          experimental: { keepImportAttributes: true },
        },
      },
    ],
  },
  moduleNameMapper: { '^@renderhall/([^/]+)$': '<rootDir>/libs/$1/src/index.ts', '^(\\.{1,2}/.*)\\.js$': '$1' },
  testMatch: ['**/*.spec.ts'],
};

// Jest runs a project's set-up only if one of its specs was selected, so each run starts just what it needs.
const withServers = (name) => ({
  ...shared,
  displayName: name,
  roots: [`<rootDir>/test/${name}`],
  globalSetup: `<rootDir>/test/support/setup/${name}.js`,
  globalTeardown: '<rootDir>/test/support/setup/teardown.js',
});

export default {
  testTimeout: 120_000,
  // Most specs wait on a worker more than they compute, so even two cores have room for two at a time.
  maxWorkers: 2,
  projects: [
    { ...shared, displayName: 'unit', roots: ['<rootDir>/apps', '<rootDir>/libs'] },
    withServers('integration'),
    withServers('e2e'),
    withServers('crash'),
  ],
};
