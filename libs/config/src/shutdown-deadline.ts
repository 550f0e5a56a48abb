/** Longer than the API gives transfers, and shorter than the local stack and compose wait before they kill. */
const DEADLINE_MS = 12_000;

/** An orderly shutdown waits on Valkey and Postgres, which may be gone. Nothing is lost by leaving without it. */
export function setShutdownDeadline(): void {
  for (const signal of ['SIGTERM', 'SIGINT']) {
    process.once(signal, () => setTimeout(() => process.exit(1), DEADLINE_MS).unref());
  }
}
