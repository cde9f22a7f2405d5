/** A cause or limitation that version 0.1.0 stored as a finished sentence. Nothing makes new ones. */
export interface Recorded {
  kind: 'recorded';
  text: string;
}
