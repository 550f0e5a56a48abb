/** One thing to look at. `run` says what it found, or throws. */
export type Check = {
  name: string;
  run: () => Promise<string>;
  /** What to do when `run` throws anything but a `Fault`. */
  fix: string;
  /** The name of an earlier check, without which this one would only repeat its fault. */
  needs?: string;
};

/** A finding that has a fix of its own. A warning leaves the service working. */
export class Fault extends Error {
  constructor(
    message: string,
    readonly fix: string,
    readonly status: 'failed' | 'warning' = 'failed',
  ) {
    super(message);
  }
}

export type Finding = { name: string; status: 'ok' | 'skipped' | Fault['status']; found: string; fix?: string };

export async function* examine(checks: Check[]): AsyncGenerator<Finding> {
  const broken = new Set<string>();
  for (const { name, run, fix, needs } of checks) {
    const finding: Finding =
      needs && broken.has(needs)
        ? { name, status: 'skipped', found: `It needs ${needs}.` }
        : await run().then(
            (found) => ({ name, status: 'ok', found }),
            (error: Error) =>
              error instanceof Fault
                ? { name, status: error.status, found: error.message, fix: error.fix }
                : { name, status: 'failed', found: rootOf(error), fix },
          );
    if (finding.status === 'failed' || finding.status === 'skipped') broken.add(name);
    yield finding;
  }
}

/** The innermost cause is the one that names the refusal or the address. */
function rootOf(error: NodeJS.ErrnoException & { $metadata?: { httpStatusCode?: number } }): string {
  const { name, code, message, cause, $metadata } = error;
  if (cause instanceof Error) return rootOf(cause);
  if ($metadata?.httpStatusCode) return `It answered HTTP ${$metadata.httpStatusCode} (${name}).`;
  return message.trim().split('\n').at(-1) || code || name;
}
