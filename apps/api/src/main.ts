import { Keys } from '@renderhall/accounts';
import { Config, setShutdownDeadline } from '@renderhall/config';
import { ApiModule } from './api.module.js';
import { createApp } from './app.js';

const app = await createApp(ApiModule);
app.enableShutdownHooks();
setShutdownDeadline();

const { port, bind, firstKey } = app.get(Config).api;
if (firstKey) await app.get(Keys).setFirstKey(firstKey);
await app.listen(port, bind);
