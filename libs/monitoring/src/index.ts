export { Dependencies } from './dependencies.js';
export { Metrics, METRICS } from './metrics.js';
export { MonitoringModule } from './monitoring.module.js';
export { Vitals, type QueueVitals } from './vitals.js';
