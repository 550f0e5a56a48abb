import { ProtocolError } from '@modelcontextprotocol/client';
import type { FilesClient } from '@renderhall/mcp-files';
import { connectToServer } from '../client/connection.js';
import { joinStack } from '../stack/background.js';

/** The server behind the bridge: the one that the environment names, or else the local stack. */
export class Upstream {
  readonly name = URL.parse(process.env.RENDERHALL_URL ?? '')?.origin ?? 'the Renderhall on this machine';
  private connection?: Promise<FilesClient>;

  /** A failed attempt is forgotten, so the next request makes another. */
  connect(): Promise<FilesClient> {
    return (this.connection ??= (process.env.RENDERHALL_URL ? connectToServer() : joinStack()).catch(
      (error: unknown) => {
        this.connection = undefined;
        throw error;
      },
    ));
  }

  /** For requests that are safe to repeat. If the server has gone, it connects again, which restarts a local stack. */
  async read<Result>(request: (files: FilesClient) => Promise<Result>): Promise<Result> {
    const connection = this.connect();
    return request(await connection).catch(async (error: unknown) => {
      if (error instanceof ProtocolError) throw error;
      if (this.connection === connection) this.connection = undefined;
      return request(await this.connect());
    });
  }
}

export const isRenderhall = ({ client }: FilesClient) => client.getServerVersion()?.name === 'renderhall';
