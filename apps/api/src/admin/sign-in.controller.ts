import { Controller, Delete, Get, HttpCode, HttpException, Post, Res, UseGuards } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import { sendWebFile } from '../web/web-files.js';
import { readBody } from './input.js';
import { OperatorGuard } from './operator-access.js';
import { OperatorKey } from './operator-key.js';
import { Sessions } from './sessions.js';

const Credentials = z.strictObject({ key: z.string().trim() });

@Controller('admin')
export class SignInController {
  constructor(
    private readonly guard: OperatorGuard,
    private readonly key: OperatorKey,
    private readonly sessions: Sessions,
  ) {}

  /** The page holds no data. It asks for the key or shows the dashboard, which loads even while Postgres is down. */
  @Get()
  async page(@Res() reply: FastifyReply): Promise<void> {
    const isOperator = await this.guard.isOperator(reply.request).catch(() => false);
    if (!isOperator) reply.status(401).header('www-authenticate', 'Bearer');
    await sendWebFile(reply, 'dashboard.html');
  }

  @Post('api/session')
  @HttpCode(204)
  async signIn(@Res({ passthrough: true }) reply: FastifyReply): Promise<void> {
    const { key } = await readBody(reply.request, Credentials);
    if (!(await this.key.is(key))) throw new HttpException('That is not the operator key.', 401);
    await this.sessions.open(reply);
  }

  @Get('api/session')
  @UseGuards(OperatorGuard)
  @HttpCode(204)
  check(): void {}

  @Delete('api/session')
  @UseGuards(OperatorGuard)
  @HttpCode(204)
  signOut(@Res({ passthrough: true }) reply: FastifyReply): Promise<void> {
    return this.sessions.close(reply);
  }
}
