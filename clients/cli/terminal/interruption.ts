/** Until `release`, SIGINT and SIGTERM abort the signal in place of ending the process. */
export function catchInterruption(): { signal: AbortSignal; release(): void } {
  const controller = new AbortController();
  const abort = (): void => controller.abort();
  process.on('SIGINT', abort).on('SIGTERM', abort);
  return { signal: controller.signal, release: () => void process.off('SIGINT', abort).off('SIGTERM', abort) };
}
