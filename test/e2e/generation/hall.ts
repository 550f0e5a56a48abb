import { afterAll, beforeAll } from '@jest/globals';
import { connectTo, startPrivateStack } from '../../support/index.js';
import { make, lavfi, BT709, flat, H264, sine } from '../media/support/make.js';
import { startStandIn } from './stand-in.js';

/** A stack for one spec, whose providers are all the stand-in. Its voice is a tone that lasts 0.05 s a character. */
export function hallWith(settings: () => Record<string, string>) {
  const hall: any = {};
  const clients = [];
  beforeAll(async () => {
    const clip = make('generated.mp4', lavfi(flat('lime', 1, 10, '160x90'), BT709), H264);
    hall.standIn = await startStandIn({ clip, voice: (text) => sine(400, text.length / 20) });
    hall.stack = await startPrivateStack({ settings: { ...hall.standIn.settings, ...settings() } });
  });
  afterAll(async () => {
    await Promise.all(clients.map((client) => client.close()));
    hall.standIn.close();
    await hall.stack?.stop();
  });

  /** A new account with this monthly cap, and a client of it that gets jobs instead of tasks. */
  hall.account = async (monthlyCapUsd = 100) => {
    const { database } = hall.stack;
    const account = await hall.stack.newAccount();
    const { accountId } = account;
    await database.account.update({ where: { id: accountId }, data: { monthlyCapUsd } });
    const client = await connectTo(account, { tasks: false });
    clients.push(client);
    const call = async (tool, args) => (await client.call(tool, args)).job;
    return {
      ...account,
      call,
      run: (tool, args) => client.run(tool, { ...(tool.includes('_') ? {} : { waitSeconds: 50 }), ...args }),
      ended: (jobId) => call('get_job', { jobId, waitSeconds: 50 }),
      spent: async () =>
        Number((await database.charge.aggregate({ where: { accountId }, _sum: { usd: true } }))._sum.usd),
    };
  };
  return hall;
}
