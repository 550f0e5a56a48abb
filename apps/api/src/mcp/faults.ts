import { Logger } from '@nestjs/common';
import { ProtocolError, ProtocolErrorCode } from '@modelcontextprotocol/server';
import { explain } from '../http/outage.js';

const log = new Logger('Mcp');

/** For a failure outside a tool. The SDK would send the caller its own message, which can name our servers, and log nothing. */
export function throwAsProtocolError(error: unknown): never {
  if (error instanceof ProtocolError) throw error;
  const err = explain(error);
  log.error({ err }, 'request failed');
  throw new ProtocolError(ProtocolErrorCode.InternalError, err.message, { code: err.code });
}
