// What people and roles are told of a service that does not get ready.
import type { ServiceFailure } from '../../api/surroundings.ts';

export function serviceFailureText({ command, ready, ending, seconds, output, readyOutput }: ServiceFailure): string {
  const what = ending ? `ended (${ending}) and is not ready` : `was not ready after ${seconds} s`;
  const printed = (text: string): string => (text.trim() ? `printed:\n${text.trimEnd()}` : 'printed nothing.');
  return `The service \`${command}\` ${what}. It ${printed(output)}\nIts test \`${ready}\` ${printed(readyOutput)}`;
}
