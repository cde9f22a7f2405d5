import yoctoSpinner, { type Spinner } from 'yocto-spinner';
import { columnsOf, truncate } from './layout.ts';

const SPINNER_COLUMNS = 3;

/** One line at the foot of the terminal that says what is going on. Where it cannot be redrawn, it shows nothing. */
export class StatusLine {
  /** The same test as the spinner makes. Where it fails, the spinner would print a line for each change. */
  readonly isLive = process.stderr.isTTY === true && process.env.TERM !== 'dumb' && !('CI' in process.env);
  private readonly spinner: Spinner;

  /** Unless the caller `handlesSignals`, Ctrl-C restores the cursor and ends the process. */
  constructor({ handlesSignals = false } = {}) {
    this.spinner = yoctoSpinner({ handleSignals: !handlesSignals });
  }

  show(text: string): void {
    if (!this.isLive) return;
    const line = truncate(text, columnsOf(process.stderr) - SPINNER_COLUMNS);
    if (this.spinner.isSpinning) this.spinner.text = line;
    else this.spinner.start(line);
  }

  hide(): void {
    this.spinner.stop();
  }
}
