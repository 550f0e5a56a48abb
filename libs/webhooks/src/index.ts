export { Webhooks, WebhooksModule } from './webhooks.js';
