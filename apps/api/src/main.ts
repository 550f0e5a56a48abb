import { Keys } from '@renderhall/accounts';
import { Config, setShutdownDeadline } from '@renderhall/config';
import { ApiModule } from './api.module.js';
import { createApp } from './app.js';

const app = await createApp(ApiModule);
app.enableShutdownHooks();
setShutdownDeadline();

const { port, bind, firstKey } = app.get(Config).api;
if (firstKey) await app.get(Keys).setFirstKey(firstKey);
// A busy Node accepts one connection a turn. Past its default of 511, a burst of clients would time out rather than wait.
await app.listen({ port, host: bind, backlog: 4096 });
