// Builds dist/: the compiled source with its text files, and the workflow bundle that spares each start a webpack run.
import { execFileSync } from 'node:child_process';
import { chmodSync, cpSync, rmSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { bundleWorkflowCode, DefaultLogger } from '@temporalio/worker';
import { build } from 'esbuild';

rmSync('dist', { recursive: true, force: true });
execFileSync('node_modules/.bin/tsc', ['-p', 'tsconfig.build.json'], { stdio: 'inherit' });
await build({
  entryPoints: ['clients/web/main.tsx', 'clients/web/style.css', 'clients/web/index.html', 'clients/web/icon.svg'],
  loader: { '.html': 'copy', '.svg': 'copy' },
  outdir: 'dist/web',
  format: 'esm',
  bundle: true,
  splitting: true,
  // index.html preloads the one chunk that main.js shares with the syntax colours, so it needs a fixed name.
  chunkNames: '[name]',
  minify: true,
});
cpSync('agent/prompts', 'dist/agent/prompts', { recursive: true, filter: (path) => !path.endsWith('.ts') });
chmodSync('dist/clients/cli/main.js', 0o755);

const { code } = await bundleWorkflowCode({
  workflowsPath: resolve('dist/workflows/index.js'),
  payloadConverterPath: resolve('dist/workflows/payload-converter.js'),
  logger: new DefaultLogger('WARN'),
});
writeFileSync('dist/workflows/bundle.js', code);
