import { createRedactor } from '../../../service/redaction.ts';
import { emptyRepo, put, scratch } from '../../support/repo.ts';

export const TOKEN = `ghp_${'Qw7Er2Ty9Ui4Op1As6Df3Gh8Jk5Lz0XcVbNm'}`;

const redact = createRedactor([]);

/** A checkout with these files, and a way to call a tool in it. */
export function checkout(files = {}, root = emptyRepo()) {
  put(root, files);
  const temp = scratch('temp');
  const use = (tool, input, signal = new AbortController().signal) =>
    tool.run(tool.input.parse(input), { root, temp, redact, signal });
  return { root, temp, use };
}

export const linesUpTo = (count, line = (n) => `line ${n}`) =>
  Array.from({ length: count }, (_, at) => `${line(at + 1)}\n`).join('');

export const utf16 = (text) => Buffer.from(`\ufeff${text}`, 'utf16le');

/** As Jupyter writes it, with a picture below each cell. */
export function notebook(...sources) {
  const outputs = [
    { output_type: 'stream', name: 'stdout', text: linesUpTo(30).split(/(?<=\n)/) },
    { output_type: 'display_data', data: { 'image/png': 'iVBOR'.repeat(10_000) } },
  ];
  const cells = sources.map((source) => ({
    cell_type: 'code',
    metadata: {},
    outputs,
    source: source.split(/(?<=\n)/),
  }));
  return `${JSON.stringify({ cells, metadata: { kernel: 'python3' }, nbformat: 4 }, null, 1)}\n`;
}
