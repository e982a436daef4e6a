const SIGNALS = ["SIGTERM", "SIGINT"] as const;

/**
 * Resolves on the first SIGTERM or SIGINT. Later ones are ignored: under `npm start`, one Ctrl-C arrives twice, from
 * the terminal and from npm.
 */
export function stopSignal(): Promise<NodeJS.Signals> {
  return new Promise((resolve) => {
    for (const signal of SIGNALS) process.on(signal, resolve);
  });
}
