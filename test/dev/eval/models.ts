// Scripted models for any case whose solution is a set of files. They check the harness, and say nothing of quality.
import { clear, critique, finding, object, raise, report, respond, together, write } from '../../../demo/replies.ts';

const solve = ({ solution }) => together(...Object.entries(solution).map(([path, text]) => write(path, text)));
const dither = () => write('NOTES.md', 'Done.\n');
const stray = (one) => finding('Imagined.', { location: { path: Object.keys(one.files)[0], line: 1 } });
const real = ({ defects }) =>
  defects.map(({ what, places: [{ path, from }] }) => finding(what, { location: { path, line: from } }));

export const right = (one) =>
  one.mode === 'implement'
    ? { worker: [solve(one), report()], reviewer: [clear()] }
    : { reviewer: [report({ findings: real(one) })], critic: [clear()] };

export const wrong = (one) =>
  one.mode === 'implement'
    ? { worker: [dither(), report()], reviewer: [clear()] }
    : { reviewer: [report({ findings: [stray(one)] })], critic: [clear()] };

/** Wrong at first, and right once it is challenged. */
export const corrected = (one) =>
  one.mode === 'implement'
    ? {
        worker: [dither(), report(), solve(one), respond({ 'R1.1': 'FIXED' })],
        reviewer: [raise(stray(one)), clear({ 'R1.1': 'CLOSED' })],
      }
    : {
        reviewer: [
          report({ findings: [stray(one)] }),
          respond({ 'C1.1': 'WITHDRAWN' }, { withdrawn: ['F1'], findings: real(one) }),
        ],
        critic: [object({}, { critiques: [critique('F1', 'Look again.')] }), clear({ 'C1.1': 'CLOSED' })],
      };
