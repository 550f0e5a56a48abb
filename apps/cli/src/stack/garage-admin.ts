import { z } from 'zod';
import type { Secrets } from './secrets.js';

const ClusterStatus = z.object({ layoutVersion: z.number(), nodes: z.array(z.object({ id: z.string() })) });
const BucketInfo = z.object({ id: z.string() });
const ALREADY_EXISTS = 409;

/** Garage's admin API. A bucket made through its S3 API would ignore CORS rules. */
export class GarageAdmin {
  constructor(
    private readonly url: string,
    private readonly secrets: Secrets,
  ) {}

  /** Makes whichever is missing of the one-node layout, our key and the bucket. */
  async provide(bucket: string): Promise<void> {
    const { layoutVersion, nodes } = ClusterStatus.parse(await this.call('GetClusterStatus'));
    if (layoutVersion === 0) {
      // Capacity only weighs nodes against each other. It is not a quota.
      const roles = nodes.map(({ id }) => ({ id, zone: 'local', capacity: 1e12, tags: [] }));
      await this.call('UpdateClusterLayout', { roles });
      await this.call('ApplyClusterLayout', { version: 1 });
    }

    const [accessKeyId, secretAccessKey] = [this.secrets.get('s3-key-id'), this.secrets.get('s3-key-secret')];
    await this.call('ImportKey', { name: 'renderhall', accessKeyId, secretAccessKey });
    await this.call('CreateBucket', { globalAlias: bucket });
    const { id } = BucketInfo.parse(await this.call(`GetBucketInfo?globalAlias=${bucket}`));
    const permissions = { read: true, write: true, owner: true };
    await this.call('AllowBucketKey', { bucketId: id, accessKeyId, permissions });
  }

  private async call(operation: string, body?: object): Promise<unknown> {
    const response = await fetch(`${this.url}/v2/${operation}`, {
      ...(body && { method: 'POST', body: JSON.stringify(body) }),
      headers: { authorization: `Bearer ${this.secrets.get('s3-admin-token')}` },
      signal: AbortSignal.timeout(30_000),
    });
    if (response.ok || response.status === ALREADY_EXISTS) return response.json();
    throw new Error(`Garage answered ${operation} with ${response.status}: ${await response.text()}`);
  }
}
