export { MonitoringModule, Vitals, type QueueVitals } from './vitals.js';
