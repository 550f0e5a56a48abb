import { buildApps } from '../../../scripts/checkout.js';
import startServers from './integration.js';

export default async function buildAndStartServers() {
  buildApps();
  await startServers();
}
