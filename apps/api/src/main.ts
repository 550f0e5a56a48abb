import { setFlagsFromString } from 'node:v8';
import { Keys } from '@renderhall/accounts';
import { Config } from '@renderhall/config';
import { ApiModule } from './api.module.js';
import { createApp } from './app.js';

// On a large machine V8 lets garbage reach several times the live heap, which doubles the size of a busy API.
setFlagsFromString('--heap-growing-percent=20');

const app = await createApp(ApiModule);
app.enableShutdownHooks();

const { port, bind, firstKey } = app.get(Config).api;
if (firstKey) await app.get(Keys).setFirstKey(firstKey);
await app.listen(port, bind);
