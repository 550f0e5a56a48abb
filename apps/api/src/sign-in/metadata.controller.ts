import { Controller, Get, Header, HttpException } from '@nestjs/common';
import { Config } from '@renderhall/config';
import { METADATA_PATH } from './sign-in.js';

/** Tells a client where to sign in (RFC 9728). */
@Controller()
export class MetadataController {
  constructor(private readonly config: Config) {}

  @Get([METADATA_PATH, `${METADATA_PATH}/*`])
  @Header('access-control-allow-origin', '*')
  metadata() {
    const { oauth } = this.config;
    if (!oauth) throw new HttpException('This server has no OAuth issuer. Use an API key.', 404);
    return {
      resource: oauth.resource,
      resource_name: 'Renderhall',
      authorization_servers: [oauth.issuer],
      bearer_methods_supported: ['header'],
      scopes_supported: oauth.scope && [oauth.scope],
    };
  }
}
