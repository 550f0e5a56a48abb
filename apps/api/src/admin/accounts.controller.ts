import { Controller, Delete, Get, HttpCode, Param, Patch, Post, Req, UseGuards } from '@nestjs/common';
import { Accounts, Keys, LimitChanges, Name } from '@renderhall/accounts';
import type { FastifyRequest } from 'fastify';
import { z } from 'zod';
import { AsId, readBody } from './input.js';
import { OperatorGuard } from './operator-access.js';
import type { Account, AccountDetail } from './wire.js';

const Naming = z.strictObject({ name: Name });

@Controller('admin/api')
@UseGuards(OperatorGuard)
export class AccountsController {
  constructor(
    private readonly accounts: Accounts,
    private readonly keys: Keys,
  ) {}

  @Get('accounts')
  list(): Promise<Account[]> {
    return this.accounts.list();
  }

  @Post('accounts')
  async create(@Req() request: FastifyRequest): Promise<{ id: string }> {
    return { id: await this.accounts.create((await readBody(request, Naming)).name) };
  }

  @Get('accounts/:account')
  async get(@Param('account', AsId) account: string): Promise<AccountDetail> {
    const { id } = await this.accounts.find(account);
    const [accounts, keys] = await Promise.all([this.list(), this.keys.list(id)]);
    return {
      ...accounts.find((each) => each.id === id)!,
      keys: keys.map(({ createdAt, usedAt, revokedAt, ...key }) => ({
        id: key.id,
        name: key.name,
        createdAt: createdAt.toISOString(),
        usedAt: usedAt?.toISOString(),
        revokedAt: revokedAt?.toISOString(),
      })),
    };
  }

  @Patch('accounts/:account')
  @HttpCode(204)
  async setLimits(@Param('account', AsId) account: string, @Req() request: FastifyRequest): Promise<void> {
    await this.accounts.setLimits(account, await readBody(request, LimitChanges));
  }

  @Post('accounts/:account/keys')
  async createKey(@Param('account', AsId) account: string, @Req() request: FastifyRequest) {
    return this.keys.create(account, (await readBody(request, Naming)).name);
  }

  @Get('accounts/:account/webhook-secret')
  async webhookSecret(@Param('account', AsId) account: string): Promise<{ secret: string }> {
    return { secret: await this.accounts.webhookSecret(account) };
  }

  @Delete('keys/:id')
  @HttpCode(204)
  revokeKey(@Param('id', AsId) id: string): Promise<void> {
    return this.keys.revoke(id);
  }
}
