export const EXIT = { failed: 1, badInput: 2, noServer: 3, cancelled: 130 } as const;

/** Ends a command with a message for the user and a code for scripts. */
export class CliError extends Error {
  constructor(
    readonly exit: keyof typeof EXIT,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** Aborts when the user or the system asks the command to stop. npm repeats signals, so later ones change nothing. */
export function stopSignal(): AbortSignal {
  const stop = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.on(signal, () => stop.abort(new CliError('cancelled', 'Cancelled.')));
  }
  return stop.signal;
}
