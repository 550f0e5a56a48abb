// Nest is ESM. Loading it first lets CommonJS packages require() it without hitting an import cycle.
await import('@nestjs/common');
await import('@nestjs/core');
await import('content-disposition');
