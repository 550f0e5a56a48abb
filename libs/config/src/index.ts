export { Config } from './config.js';
export { ConfigModule } from './config.module.js';
export { Settings } from './settings.js';
export { GenerationSettings } from './generation-settings.js';
export { setShutdownDeadline } from './shutdown-deadline.js';
