import { setTimeout as sleep } from 'node:timers/promises';
import { CLIENT_CAPABILITIES_META_KEY, MissingRequiredClientCapabilityError } from '@modelcontextprotocol/server';
import { declaresTasksExtension, InMemoryTaskStore } from '@modelcontextprotocol/server/ext/tasks';
import { Database, newId } from '@renderhall/database';
import { JobStore } from '@renderhall/jobs';
import { z } from 'zod';
import { ApiModule } from '../../apps/api/src/api.module.js';
import { Shutdown } from '../../apps/api/src/http/shutdown.js';
import { JobResults } from '../../apps/api/src/jobs/job-results.js';
import { ServerFactory } from '../../apps/api/src/mcp/server-factory.js';
import { JobTasks } from '../../apps/api/src/mcp/tasks.js';
import { TOOLS } from '../../apps/api/src/mcp/toolbox.js';
import { tools } from '../../apps/api/src/tools/index.js';

const memory = new InMemoryTaskStore();

/** No job asks for input or ends in a protocol error, so only the fixtures that do are kept in the SDK's own store. */
class FixtureTasks extends JobTasks {
  create(params) {
    return params.context?.jobId ? super.create(params) : memory.create(params);
  }
  async get(...args) {
    return (await super.get(...args)) ?? memory.get(...args);
  }
  async update(...args) {
    return (await super.update(...args)) || memory.update(...args);
  }
  async cancel(...args) {
    return (await super.cancel(...args)) || memory.cancel(...args);
  }
}

/** The caching scenario lists prompts, of which the product has none. */
class FixtureServers extends ServerFactory {
  create() {
    const mcp = super.create();
    mcp.server.registerCapabilities({ prompts: {} });
    mcp.server.setRequestHandler('prompts/list', () => ({ prompts: [] }));
    return mcp;
  }
}

const text = (words) => ({ content: [{ type: 'text', text: words }] });
const question = (field) => ({
  method: 'elicitation/create',
  params: {
    mode: 'form',
    message: `Give ${field}.`,
    requestedSchema: { type: 'object', properties: { [field]: { type: 'string' } } },
  },
});

/** The tools that the conformance suite calls. */
function fixtures(db, jobs, tasks, results, shutdown) {
  /** A real job row, which this process ends in place of a worker. */
  async function job({ accountId, ctx, signal }, seconds, outcome) {
    const jobId = newId('job');
    await db.job.create({
      data: { id: jobId, accountId, tool: 'fixture', request: {}, rootStepId: '', checkedAt: null },
    });
    sleep(seconds * 1000, undefined, { signal: shutdown.signal })
      .then(() => jobs.end({ id: jobId }, outcome))
      .catch(() => {});
    if (declaresTasksExtension(ctx)) return tasks.extension.create(ctx, { context: { jobId } });
    return results.of(await jobs.wait(accountId, jobId, 50_000, signal), { targets: false });
  }
  async function inMemory({ ctx }, work) {
    const task = await tasks.extension.create(ctx);
    work(memory.handle(task.taskId)).catch(() => {});
    return task;
  }
  const asking = (requests) => async (task) => task.complete(text(JSON.stringify(await task.requireInput(requests))));

  const runs = {
    greet: ({ name }) => text(`Hello, ${name}!`),
    slow_compute: ({ seconds = 0, label }, call) => job(call, seconds, { state: 'succeeded', label }),
    failing_job: (_, call) =>
      declaresTasksExtension(call.ctx)
        ? job(call, 1, { state: 'failed', error: { code: 'MEDIA_UNREADABLE', message: 'It failed.' } })
        : tasks.extension.create(call.ctx),
    test_tool_with_task(_, call) {
      const label = call.ctx.mcpReq.inputResponses?.who?.content?.name;
      if (label) return job(call, 0, { state: 'succeeded', warnings: [{ code: 'NAME', message: label }] });
      return { resultType: 'input_required', inputRequests: { who: question('name') } };
    },
    protocol_error_job: (_, call) => inMemory(call, (task) => task.fail({ code: -32603, message: 'It broke.' })),
    confirm_delete: (_, call) => inMemory(call, asking({ sure: question('confirm') })),
    multi_input: (_, call) => inMemory(call, asking({ first: question('name'), second: question('confirm') })),
    test_missing_capability(_, { ctx }) {
      if (ctx.mcpReq.envelope[CLIENT_CAPABILITIES_META_KEY].sampling) return text('Done.');
      throw new MissingRequiredClientCapabilityError({ requiredCapabilities: { sampling: {} } });
    },
    test_streaming_elicitation: () => ({ resultType: 'input_required', inputRequests: { who: question('name') } }),
    test_logging_tool: () => text('Done.'),
  };
  const [input, output] = [z.looseObject({}), z.looseObject({})];
  return Object.entries(runs).map(([name, run]) => ({
    name,
    title: name,
    description: name,
    annotations: {},
    input,
    output,
    run,
  }));
}

/** The real API with its real tools, and the fixtures after them. */
export const apiWithFixtures = {
  module: ApiModule,
  providers: [
    { provide: JobTasks, useClass: FixtureTasks },
    { provide: ServerFactory, useClass: FixtureServers },
    {
      provide: TOOLS,
      inject: [Database, JobStore, JobTasks, JobResults, Shutdown, ...tools],
      useFactory: (db, jobs, tasks, results, shutdown, ...real) => [
        ...real,
        ...fixtures(db, jobs, tasks, results, shutdown),
      ],
    },
  ],
};
