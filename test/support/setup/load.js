import { tsImport } from 'tsx/esm/api';

/** Jest's module mapper does not reach its global set-up, so tsx loads it, once for all projects. */
export const loadSetup = () => (globalThis.renderhallSetup ??= tsImport('./shared.ts', import.meta.url));
