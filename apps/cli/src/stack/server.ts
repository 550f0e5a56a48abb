import type { Program } from './supervised.js';

/** A program that the apps depend on, and the settings that point them at it. */
export type Server = Program & { settings: Record<string, string> };
