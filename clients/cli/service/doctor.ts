// `hubo doctor`. It starts no service, since it is for the times when none will start.
import { asPlainText } from '../../../protocol/text/formats/transcript.ts';
import { loadConfig } from '../../../service/settings/config.ts';
import type { Environment } from '../../../service/settings/environment.ts';
import { type Diagnosis, diagnose } from '../../../worker/doctor.ts';
import { EXIT } from '../exit.ts';
import { paint } from '../terminal/style.ts';
import { offerToAllowSandbox } from './allow-sandbox.ts';
import { clientOf, isLocal } from './connect.ts';
import { healthOf } from './http.ts';
import { serviceProcesses } from './processes.ts';

export async function doctor(environment: Environment): Promise<void> {
  if (isLocal() && (await offerToAllowSandbox(environment)) && serviceProcesses(environment.home).length) {
    console.error('The service may use another copy of bubblewrap. Run `hubo stop`, and then answer its sessions.');
  }
  // Sessions on a service elsewhere need nothing of this machine.
  const machine = isLocal() ? await diagnose(environment, loadConfig(environment)) : [];
  const diagnoses = [...machine, await diagnoseService(environment)];
  const width = Math.max(...diagnoses.map(({ name }) => name.length));
  for (const { name, ok, detail, remedy } of diagnoses) {
    const mark = paint(process.stdout, ok ? 'green' : 'red', ok ? 'ok  ' : 'FAIL');
    console.log(`${mark}  ${asPlainText(`${name.padEnd(width)}  ${detail}${remedy ? `\n      ${remedy}` : ''}`)}`);
  }
  if (diagnoses.some(({ ok }) => !ok)) process.exitCode = EXIT.failed;
}

async function diagnoseService({ url }: Environment): Promise<Diagnosis> {
  const name = 'service';
  try {
    const health = await healthOf(url);
    if (health === 'absent' && isLocal()) return { name, ok: true, detail: 'not running; any command starts it' };
    await clientOf().list({ limit: 1 });
    if (health === 'healthy') return { name, ok: true, detail: `running at ${url}` };
    return { name, ok: false, detail: `${url} answers, but cannot run a session`, remedy: 'Read its log.' };
  } catch (error) {
    return { name, ok: false, detail: (error as Error).message };
  }
}
