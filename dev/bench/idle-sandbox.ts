// Stands in for the sandbox in benchmarks that time only the work on files.
import type { Sandbox } from '../../sandbox/sandbox.ts';

export const idleSandbox: Sandbox = {
  describe: () => ({ toolchains: [], hosts: [], localPorts: [] }),
  stopServices: async () => {},
  withServicesPaused: (_, work) => work(),
  run: () => Promise.reject(new Error('These sessions have no set-up, so they run no command.')),
  close: async () => {},
};
