// What a step costs when an agent from outside sends it through `POST /play`, beside the same step from a model.
import { clear, read, report } from '../../../demo/replies.ts';
import { joinAs } from '../../../test/support/outside-agent.ts';
import { type Figures, gapsOf, percentile, Rig, timesOf } from './rig.ts';

const STEPS = 60;

export function play(): Promise<Figures> {
  return Rig.measure(async (rig) => {
    const { client } = rig.service;
    const steps = Array.from({ length: STEPS }, (_, at) => read('a.txt', { limit: at + 1 }));
    const { script } = await rig.play({ worker: [...steps, report()], reviewer: [clear()] });

    const { id } = await client.start({ repo: rig.repo(), task: 'Read it.', engines: { author: 'external' } });
    const worker = await joinAs(client, id, 'author');
    await worker.move();
    return {
      'a read step from a model, median ms': percentile(gapsOf({ requests: script.of('worker') })),
      'a read step through POST /play, median ms': percentile(
        await timesOf(STEPS, (at) => worker.play(steps[at] ?? {})),
      ),
    };
  });
}
